// Loads what every page needs, and what this one needs besides.
import './actions.js';
import './controls.js';
import './fields.js';
import './live.js';
import './zone.js';

const extras = { '.editor': './editor.js', '#log': './log.js', '#job-form': './job-form.js', '[data-from-link]': './link.js' };
await Promise.all(Object.entries(extras).filter(([part]) => document.querySelector(part)).map(([, file]) => import(file)));
document.documentElement.dataset.ready = '';
