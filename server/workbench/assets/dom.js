// Helpers for the document. Strings only ever become text nodes and attribute values, never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} [attributes]
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes, ...children) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} with the id ${id}`);
  return found;
}

/**
 * What a view shows in place of content.
 * @param {string} title
 * @param {string} [hint]
 */
export function placeholder(title, hint = '') {
  return element('div', { class: 'placeholder' }, element('strong', {}, title), element('span', {}, hint));
}

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/**
 * Calls move with the pointer's events until it is released.
 * @param {PointerEvent} start
 * @param {(event: PointerEvent) => void} move
 */
export function drag(start, move) {
  start.preventDefault();
  const released = new AbortController();
  const options = { signal: released.signal };
  addEventListener('pointermove', move, options);
  for (const type of ['pointerup', 'pointercancel']) addEventListener(type, () => released.abort(), options);
}

let toastTimer = 0;

/** @param {string} message */
export function toast(message) {
  const box = byId('toast', HTMLElement);
  box.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), 3000);
}

/** Browsers take seconds to lay out a megabyte. */
const longestShown = 20_000;

/**
 * Shows a text in a dialog, with a button that copies all of it.
 * @param {string} title
 * @param {string} note
 * @param {string} text
 */
export function showText(title, note, text) {
  const [field, button] = [byId('text-value', HTMLTextAreaElement), byId('copy-text', HTMLElement)];
  const cut = `. These are the first ${longestShown.toLocaleString('en')} of ${text.length.toLocaleString('en')} characters; Copy takes all.`;
  byId('text-title', HTMLElement).textContent = title;
  byId('text-note', HTMLElement).textContent = text.length > longestShown ? note + cut : note;
  field.value = text.slice(0, longestShown);
  button.textContent = 'Copy';
  button.onclick = async () => (button.textContent = (await toClipboard(text)) ? 'Copied' : 'The browser refused');
  byId('text-dialog', HTMLDialogElement).showModal();
  field.scrollTo(0, 0);
}

/**
 * Pages that are neither HTTPS nor local have no navigator.clipboard, and must use the old command.
 * @param {string} text
 */
async function toClipboard(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    document.oncopy = (event) => {
      event.clipboardData?.setData('text/plain', text);
      event.preventDefault();
    };
    const copied = document.execCommand('copy');
    document.oncopy = null;
    return copied;
  }
}

/**
 * @param {string} what
 * @param {string} text
 */
export async function copy(what, text) {
  if (await toClipboard(text)) toast(`${what} copied`);
  else showText(what, 'Copy it from here', text);
}
