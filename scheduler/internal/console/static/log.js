// Shows a window of a run's log. At the log's end it follows, and resumes after any break.
import { debounced, element } from './page.js';

const log = document.getElementById('log');
const [screen, list, search] = ['.screen', '.lines', 'input'].map(part => log.querySelector(part));
const button = name => log.querySelector(`[data-go=${name}]`);
const sign = name => log.querySelector(`[data-show=${name}]`);
const clock = new Intl.DateTimeFormat('en-GB', { hour: '2-digit', minute: '2-digit', second: '2-digit', fractionalSecondDigits: 3 });
const maxLines = 2000;

let lines = [];
let reading = new AbortController();
// A browser has only six connections to a server, so a tab that is out of sight gives its own back.
let inSight = new AbortController();
document.addEventListener('visibilitychange', () => {
  if (document.hidden) inSight.abort();
  else inSight = new AbortController();
});

const after = line => `${line.attempt}-${line.line + 1}`;

// open replaces the window. With no place, it is the one at the log's end.
async function open(place = {}) {
  reading.abort();
  const { signal } = reading = new AbortController();
  lines = [];
  list.replaceChildren();
  for (const part of [sign('empty'), sign('problem'), button('earlier'), button('later')]) part.hidden = true;
  const following = !place.from && !place.before;
  while (!signal.aborted) {
    const resume = following && lines.length > 0 && { resume: after(lines.at(-1)) };
    const whole = await read(resume || place, following, AbortSignal.any([signal, inSight.signal])).catch(() => false) || !following && lines.length > 0;
    if (signal.aborted) return;
    sign('live').hidden = true;
    sign('retrying').hidden = whole;
    if (whole) return;
    await new Promise(resolve => setTimeout(resolve, 1000));
  }
}

// read reports whether there is nothing more to ask for.
async function read(place, following, signal) {
  const response = await fetch(`${log.dataset.url}&${new URLSearchParams({ ...place, q: search.value })}`, { signal });
  if (response.redirected) return true;
  if (response.status >= 500) return false;
  if (!response.ok) {
    Object.assign(sign('problem'), { hidden: false, textContent: (await response.json()).detail });
    return true;
  }
  sign('retrying').hidden = true;
  sign('live').hidden = !following;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ''; ;) {
    const { value, done } = await reader.read();
    if (done || signal.aborted) return false;
    const texts = (rest + value).split('\n');
    rest = texts.pop();
    const records = texts.map(text => JSON.parse(text));
    if (records.some(record => record.earlier)) button('earlier').hidden = false;
    if (records.some(record => record.later)) button('later').hidden = false;
    if (records.length > 0) add(records.flatMap(record => record.lines ?? []), !place.from);
    if (records.at(-1)?.end) return true;
  }
}

function add(more, toEnd) {
  const atEnd = screen.scrollHeight - screen.scrollTop - screen.clientHeight < 40;
  for (const line of more.slice(-maxLines)) {
    list.append(draw(line, lines.at(-1)));
    lines.push(line);
  }
  const excess = Math.max(lines.length - maxLines, 0);
  if (excess > 0 || more.length > maxLines) button('earlier').hidden = false;
  lines.splice(0, excess);
  for (let i = 0; i < excess; i++) list.firstChild.remove();
  sign('empty').hidden = lines.length > 0;
  if (atEnd && toEnd) screen.scrollTop = screen.scrollHeight; // whoever has scrolled up is left to read
}

function draw(line, previous) {
  const row = element('div', 'line', ...marked(line.text));
  Object.assign(row.dataset, { at: clock.format(new Date(line.at)), level: line.level });
  const sharded = log.dataset.sharded === 'true' || line.shard > 0; // a run that waits may not know its shards yet
  if (line.attempt === previous?.attempt || !sharded && line.number === 1) return row;
  const names = [sharded && log.dataset.shard.replace('%', line.shard), log.dataset.attempt.replace('%', line.number)];
  return element('div', '', element('div', 'divider', names.filter(Boolean).join(' · ')), row);
}

function marked(text) {
  if (!search.value) return [text];
  const pattern = new RegExp(`(${search.value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')})`, 'i');
  return text.split(pattern).map((part, i) => i % 2 ? element('mark', '', part) : part);
}

button('start').onclick = () => open({ from: '0-0' });
button('end').onclick = () => open();
button('earlier').onclick = () => open({ before: `${lines[0].attempt}-${lines[0].line}` });
button('later').onclick = () => open({ from: after(lines.at(-1)) });
search.addEventListener('input', debounced(300, open));
open();
