// The small behaviours of dialogs, filters, rows and times.
import { showFields } from './fields.js';
import { on, toast, toastBox } from './page.js';

on('click', '[data-open]', button => {
  const dialog = document.getElementById(button.dataset.open);
  showFields(dialog.querySelector('form'));
  dialog.showModal();
});
on('click', '[data-close]', button => button.closest('dialog').close());

on('click', '[data-copy]', async button => {
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(button.dataset.copy);
    toast(toastBox.dataset.copied);
  } else { // there is no clipboard over plain HTTP
    getSelection().selectAllChildren(button.closest('.copyable, .card').querySelector('pre, .code'));
  }
});

on('change', 'form.filters', (form, { target }) => target.type !== 'datetime-local' && form.requestSubmit());
on('focusout', 'form.filters [type=datetime-local]', input => input.value !== input.defaultValue && input.form.requestSubmit());
on('formdata', 'form.filters', (_, { formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});
on('click', '.unfold', button => { button.ariaExpanded = String(button.ariaExpanded !== 'true'); });

on('change', '[data-all]', all => {
  for (const box of all.closest('table').querySelectorAll('td.pick input')) box.checked = all.checked;
});
on('click', 'tr[data-href]', (row, { target }) => {
  if (!target.closest('a, button, input, time') && getSelection().isCollapsed) location.assign(row.dataset.href);
});

// A finger cannot hover.
on('click', 'time[title]', time => toast(time.title));

// A phone folds the filters away, but must not hide one that is in use.
for (const button of document.querySelectorAll('.unfold')) {
  button.ariaExpanded = String([...button.form.querySelectorAll('.unfold ~ [name], .unfold ~ * [name]')].some(input => input.value));
}

// A flow may be larger than its box.
for (const node of document.querySelectorAll('.graph [aria-current]')) {
  const graph = node.closest('.graph');
  const [box, place] = [graph.getBoundingClientRect(), node.getBoundingClientRect()];
  graph.scrollTo(place.x - box.x - (box.width - place.width) / 2, place.y - box.y - (box.height - place.height) / 2);
}
