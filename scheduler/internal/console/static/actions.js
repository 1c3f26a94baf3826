// Sends forms without leaving the page, so that a refusal loses no input.
import { refresh } from './live.js';
import { base, element, on, post, toast, toastBox } from './page.js';

// A form keeps its key until it has had an answer, so sending it again cannot make a second run.
const keys = new WeakMap();
const unsaved = new Set();

on('submit', 'form[method=post]', async (form, event) => {
  event.preventDefault();
  if (form.ariaBusy) return;
  const button = event.submitter;
  // A live page may change while the question is open. What was asked about is what is sent.
  const url = button?.getAttribute('formaction') ?? form.getAttribute('action');
  const fields = new FormData(form, button);
  if (button?.dataset.confirm && !await confirmed(button)) return;

  form.ariaBusy = 'true';
  if (!keys.has(form)) keys.set(form, crypto.getRandomValues(new Uint32Array(4)).join('-'));
  fields.set('key', keys.get(form));
  const answer = await attachFiles(form, fields) ?? await post(url, fields, form.hasAttribute('enctype')) ?? { title: toastBox.dataset.unreachable, lost: true };
  if (!answer.lost) keys.delete(form);
  clear(form);
  if (!answer.ok) refuse(form, answer);
  else if (await accept(form, answer)) return;
  form.ariaBusy = null;
});

// attachFiles takes one byte more of a file than the scheduler does, which then refuses it.
// A browser will not read a file that has changed since it was chosen, and that gives a refusal.
async function attachFiles(form, fields) {
  for (const input of form.querySelectorAll('[type=file]')) {
    const [file] = input.files;
    const most = Number(input.dataset.maxBytes) + 1;
    try {
      fields.set(input.name, new File([await (file.size > most ? file.slice(0, most) : file).arrayBuffer()], file.name));
    } catch {
      input.value = '';
      return { field: input.name, detail: input.dataset.unreadable };
    }
  }
  return undefined;
}

// accept reports whether the page is being left.
async function accept(form, { go, notice, html }) {
  if (html) {
    Object.assign(form.querySelector('.answer'), { innerHTML: html }).scrollIntoView({ block: 'nearest' });
    return false;
  }
  unsaved.delete(form);
  if (go || 'reload' in form.dataset || !document.querySelector('[data-live]')) {
    if (notice) sessionStorage.setItem('notice', notice);
    if (go) location.assign(go);
    else location.reload();
    return true;
  }
  form.closest('dialog')?.close();
  if (form.matches('.bulk')) for (const box of document.querySelectorAll('.pick input')) box.checked = false;
  if (notice) toast(notice);
  await refresh();
  return false;
}

function refuse(form, { title, detail = '', field, html, sign_in: signIn }) {
  const input = field && inputFor(form, field);
  const box = form.querySelector('.answer');
  if (input) {
    const complaint = Object.assign(element('p', 'complaint', detail), { id: 'complaint', role: 'alert' });
    (input.closest('.editor, label') ?? input).after(complaint);
    input.ariaInvalid = 'true';
    input.setAttribute('aria-describedby', complaint.id);
    input.closest('details')?.setAttribute('open', '');
    input.focus();
    input.scrollIntoView({ block: 'center' });
  } else if (box) {
    const text = element('div', '', element('p', '', element('b', '', title)), element('p', '', `${field ?? ''} ${detail}`));
    if (signIn) text.lastChild.replaceChildren(Object.assign(element('a', '', toastBox.dataset.signIn), { href: `${base}/signin`, target: '_blank' }));
    box.innerHTML = html ?? '';
    box.prepend(element('div', 'notice bad', text));
    box.scrollIntoView({ block: 'nearest' });
  } else {
    toast(`${title} · ${field ?? ''} ${detail}`, true);
    refresh();
  }
}

// inputFor finds the field of a path such as tags[2], or else the nearest one around it or within it.
function inputFor(form, path) {
  const inputs = [...form.querySelectorAll('.field [name]:enabled')];
  const name = input => input.getAttribute('name');
  return inputs.find(input => name(input) === path)
    ?? inputs.find(input => path.startsWith(`${name(input)}.`) || path.startsWith(`${name(input)}[`))
    ?? inputs.find(input => name(input).startsWith(`${path}.`));
}

function clear(form) {
  form.querySelector('.answer')?.replaceChildren();
  document.getElementById('complaint')?.remove();
  for (const input of form.querySelectorAll('[aria-invalid]')) input.ariaInvalid = null;
}

function confirmed(button) {
  const dialog = document.getElementById('confirm');
  dialog.querySelector('p').textContent = button.dataset.confirm;
  dialog.querySelector('[value=yes]').textContent = button.textContent;
  dialog.querySelector('[value=yes]').className = button.matches('.danger') ? 'danger solid' : 'primary';
  dialog.returnValue = '';
  dialog.showModal();
  return new Promise(resolve => dialog.addEventListener('close', () => resolve(dialog.returnValue === 'yes'), { once: true }));
}

on('close', 'main dialog', dialog => {
  const form = dialog.querySelector('form');
  form.reset();
  clear(form);
  refresh();
});
on('input', '[data-stale-answer]', clear);
on('input', '[data-guard]', form => unsaved.add(form));
addEventListener('beforeunload', event => unsaved.size && event.preventDefault());
addEventListener('pageshow', event => event.persisted && location.reload()); // its forms are still busy

if (sessionStorage.getItem('notice')) toast(sessionStorage.getItem('notice'));
sessionStorage.removeItem('notice');
