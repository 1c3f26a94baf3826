// The job form's suggestions, its cron builder, and the preview of its schedule.
import { base, debounced, post } from './page.js';

const form = document.getElementById('job-form');
const { app, handler, 'schedule.cron': cron } = form.elements;

document.getElementById('zones').append(...['UTC', ...Intl.supportedValuesOf('timeZone')].map(zone => new Option(zone)));

const suggestHandlers = () => handler.setAttribute('list', `handlers-${app.value}`);
app.addEventListener('input', suggestHandlers);
suggestHandlers();

const builder = form.querySelector('.cron-builder');
const { pattern, ...parts } = Object.fromEntries([...builder.children].map(part => [part.dataset.part, part]));

function build() {
  for (const [name, part] of Object.entries(parts)) part.hidden = !pattern.value.includes(`{${name}}`);
  const text = name => name === 'time' ? parts.time.value.split(':').reverse().map(Number).join(' ') : parts[name].value;
  if (pattern.value) cron.value = pattern.value.replace(/{(\w+)}/g, (_, name) => text(name));
}

builder.addEventListener('input', build);
cron.addEventListener('input', () => {
  pattern.value = '';
  build();
});

let latest = 0;

async function preview() {
  const turn = ++latest;
  const answer = await post(`${base}/jobs/preview`, [...new FormData(form)].filter(([name]) => name === '_when' || name.startsWith('schedule.')));
  if (turn === latest && answer?.ok) document.getElementById('schedule-preview').innerHTML = answer.html?.trim() ?? '';
}

const previewSoon = debounced(150, preview);
form.addEventListener('input', ({ target }) => (target.dataset.part || /^(_when|schedule\.)/.test(target.name)) && previewSoon());
preview();
