// Takes the secret of a link from its fragment, which no server or log has seen.

function useLink() {
  const input = document.querySelector('[data-from-link]');
  if (!location.hash) return;
  input.value = location.hash.slice(1);
  input.closest('details')?.setAttribute('open', '');
  if (!('selfSubmit' in input.form.dataset)) return;
  history.replaceState(null, '', location.pathname + location.search);
  // Elsewhere it takes a click, so that a stranger's link cannot sign someone in unawares.
  if (['127.0.0.1', 'localhost', '[::1]'].includes(location.hostname)) input.form.requestSubmit();
}

addEventListener('hashchange', useLink);
useLink();
