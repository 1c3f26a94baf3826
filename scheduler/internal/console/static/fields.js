// Shows a field only while it applies. One that is hidden is not sent.
import { on } from './page.js';

export function showFields(form) {
  for (const field of form.querySelectorAll('[data-when]')) {
    const [name, values] = field.dataset.when.split('=');
    field.hidden = !values.split(' ').includes(form.elements[name].value);
    for (const input of field.querySelectorAll('[name]')) input.disabled = field.hidden;
  }
}

on('change', 'form[method=post]', showFields);
for (const form of document.forms) showFields(form);
