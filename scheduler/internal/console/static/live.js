// Keeps a live page up to date: it fetches the page again, and changes only what differs.

const main = document.querySelector('main');
const offline = document.getElementById('offline');
const pause = 2000;
let latest = 0;
let timer;

export async function refresh() {
  clearTimeout(timer);
  if (!('live' in main.dataset)) return;
  const turn = ++latest;
  const began = performance.now();
  if (!document.hidden) await fetchAndShow(() => turn === latest);
  // A scheduler that is slow to answer is asked less often.
  if (turn === latest) timer = setTimeout(refresh, Math.min(Math.max(pause, 10 * (performance.now() - began)), 15_000));
}

async function fetchAndShow(isLatest) {
  let fresh;
  try {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(15_000) });
    if (response.redirected && !document.querySelector('dialog[open]')) return location.reload(); // to sign in
    if (response.status < 500 && !response.redirected) fresh = new DOMParser().parseFromString(await response.text(), 'text/html');
  } catch { /* it is tried again */ }
  if (!isLatest()) return;
  const next = fresh?.querySelector('main');
  offline.hidden = Boolean(next);
  if (!next || document.querySelector('dialog[open]')) return;
  if (main.querySelector('.empty.tall')) return location.reload(); // the real page may need other scripts
  document.title = fresh.title;
  morph(main, next);
}

// A form's fields hide its properties of the same name, so attributes are read by method.
const keyOf = node => node.nodeName + (node.getAttribute?.('id') ?? '');

function morph(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== fresh.data) node.data = fresh.data;
    return;
  }
  if (node.matches('[data-keep]')) return;
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === 'open' || name === 'aria-busy' || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  morphChildren(node, [...fresh.childNodes]);
}

// Elements are never moved, because that would take their focus and their scroll position.
function morphChildren(parent, wanted) {
  const keys = new Set(wanted.map(keyOf));
  for (const child of [...parent.childNodes]) if (!keys.has(keyOf(child))) child.remove();
  let place = parent.firstChild;
  for (const fresh of wanted) {
    const match = findFrom(place, fresh);
    if (!match) {
      parent.insertBefore(fresh, place);
      continue;
    }
    while (place !== match) place = removeAndAdvance(place);
    place = match.nextSibling;
    morph(match, fresh);
  }
  while (place) place = removeAndAdvance(place);
}

// Only an element with an id is looked for further on.
function findFrom(place, fresh) {
  const skips = node => fresh.getAttribute?.('id') || fresh.nodeType === Node.ELEMENT_NODE && node.nodeType !== Node.ELEMENT_NODE;
  while (place && keyOf(place) !== keyOf(fresh)) place = skips(place) ? place.nextSibling : null;
  return place;
}

function removeAndAdvance(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

document.addEventListener('visibilitychange', refresh);
timer = setTimeout(refresh, pause / 2);
