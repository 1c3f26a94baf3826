// The script editor: a text area over a copy of its text, which the scheduler highlights.
import { base, debounced, element, post } from './page.js';

const area = document.querySelector('.editor textarea');
const copy = document.querySelector('.editor .code');
const lang = area.form.elements['script.lang'];
let shown = [];

// mirror redraws the lines that have changed at once, in plain text.
function mirror() {
  const lines = area.value.split('\n');
  const common = Math.min(lines.length, shown.length);
  let head = 0;
  let tail = 0;
  while (head < common && lines[head] === shown[head]) head++;
  while (head + tail < common && lines.at(-1 - tail) === shown.at(-1 - tail)) tail++;
  const changed = document.createRange();
  changed.setStart(copy, head);
  changed.setEnd(copy, shown.length - tail);
  changed.deleteContents();
  const fresh = new DocumentFragment();
  for (const line of lines.slice(head, lines.length - tail)) fresh.append(element('div', '', line));
  changed.insertNode(fresh);
  shown = lines;
  area.scrollTo(0, 0); // it has grown with the copy, and only the box around both may scroll
}

async function highlight() {
  const source = area.value;
  const answer = await post(`${base}/highlight`, { lang: lang.value, source });
  if (answer?.ok && source === area.value) copy.innerHTML = answer.html;
}

// type changes the text as typing does, so that it can be undone. Only execCommand does that.
const type = text => document.execCommand(text ? 'insertText' : 'delete', false, text);
const lineStart = () => area.value.slice(0, area.selectionStart).lastIndexOf('\n') + 1;
const indentUnit = () => area.value.match(/^(\t| {2,4})(?=\S)/m)?.[1] ?? '    ';

function indent(outwards) {
  const unit = indentUnit();
  if (!outwards && area.selectionStart === area.selectionEnd) return type(unit);
  const [start, collapsed] = [lineStart(), area.selectionStart === area.selectionEnd];
  const block = area.value.slice(start, area.selectionEnd);
  const moved = outwards ? block.replace(new RegExp(`^(\t| {1,${unit.length}})`, 'gm'), '') : block.replace(/^(?=.)/gm, unit);
  if (moved === block) return;
  area.selectionStart = start;
  type(moved);
  if (!collapsed) area.selectionStart = start;
}

function breakLine() {
  const before = area.value.slice(lineStart(), area.selectionStart);
  type(`\n${before.match(/^[ \t]*/)[0]}${/([:{([]|\b(do|then|else))\s*$/.test(before) ? indentUnit() : ''}`);
}

let escaped = false;

area.addEventListener('keydown', event => {
  const leaving = escaped;
  if (event.key !== 'Shift') escaped = event.key === 'Escape';
  if (area.readOnly || event.isComposing) return;
  if (event.key === 's' && (event.ctrlKey || event.metaKey)) area.form.requestSubmit();
  else if (event.key === 'Tab' && !leaving) indent(event.shiftKey);
  else return;
  event.preventDefault();
});
area.addEventListener('beforeinput', event => { // a phone's keyboard does not say which key it was
  if (event.inputType !== 'insertLineBreak') return;
  event.preventDefault();
  breakLine();
});
area.addEventListener('input', mirror);
area.addEventListener('input', debounced(120, highlight));
lang.addEventListener('change', highlight);
mirror();
highlight();
