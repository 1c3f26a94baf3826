// What the other scripts share.

export const base = document.documentElement.dataset.base;

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), className && { className });
  made.append(...children);
  return made;
}

// on handles an event for every element that matches, including those that come later.
export function on(type, selector, handle) {
  document.addEventListener(type, event => {
    const target = event.target.closest?.(selector);
    if (target) handle(target, event);
  }, type === 'close' || type === 'invalid'); // these do not bubble
}

export function debounced(milliseconds, act) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(act, milliseconds);
  };
}

// post gives an action's outcome or refusal, or nothing if the scheduler did not answer.
export async function post(url, fields, multipart = false) {
  try {
    const response = await fetch(url, { method: 'POST', body: multipart ? fields : new URLSearchParams(fields) });
    return { ok: response.ok, ...await response.json() };
  } catch {
    return undefined;
  }
}

export const toastBox = document.getElementById('toast');
let toastTimer;

export function toast(text, bad = false) {
  toastBox.textContent = text;
  toastBox.classList.toggle('bad', bad);
  toastBox.togglePopover(false); // so that it comes out above an open dialog
  toastBox.showPopover();
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toastBox.togglePopover(false), bad ? 10_000 : 3500);
}
