// Lists what a designer would object to in the page as it stands, and in each of its dialogs.
(() => {
  const faults = new Set();
  const blame = (element, fault) => faults.add(`${element.cloneNode().outerHTML.slice(0, 100)} ${fault}`);
  const phone = innerWidth < 720;

  // A canvas reads any notation of a colour, and lays one over another.
  const canvas = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  function luminance(layers) {
    for (const colour of layers) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(n => n / 255).map(n => n <= 0.04045 ? n / 12.92 : ((n + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  }
  const backgrounds = element => element ? [...backgrounds(element.parentElement), getComputedStyle(element).backgroundColor] : [];
  function contrast(element) {
    const behind = backgrounds(element);
    const both = [luminance(behind), luminance([...behind, getComputedStyle(element).color])].map(n => n + 0.05);
    return Math.max(...both) / Math.min(...both);
  }

  function inspect(root) {
    for (const element of root.querySelectorAll(':not(svg *, .skip, option)')) {
      if (!element.checkVisibility()) continue;
      const hasText = [...element.childNodes].some(node => node.nodeType === Node.TEXT_NODE && node.data.trim());
      if (hasText && !element.matches('.editor textarea') && contrast(element) < 4.5) blame(element, 'is too faint');
      if (element.matches('a[href], button, input, select, textarea') && !(element.ariaLabel || element.title || element.labels?.length || element.innerText.trim())) {
        blame(element, 'has no name');
      }
      const edge = (element.parentElement.closest('.card, dialog') ?? document.documentElement).getBoundingClientRect().right;
      if (element.getBoundingClientRect().right > edge + 1 && !element.parentElement.closest('.editor, .listing, .graph')) blame(element, 'sticks out');
      if (phone && element.matches('input:not([type=checkbox], [type=radio]), select, textarea') && parseFloat(getComputedStyle(element).fontSize) < 16) {
        blame(element, 'makes a phone zoom in');
      }
    }
  }

  for (const details of document.querySelectorAll('details')) details.open = true;
  if (document.documentElement.scrollWidth > document.documentElement.clientWidth) faults.add('the page scrolls sideways');
  inspect(document.body);
  for (const dialog of document.querySelectorAll('main dialog')) {
    dialog.showModal();
    inspect(dialog);
    dialog.close();
  }
  return [...faults].join('\n');
})()
