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

/**
 * Shows a text in a dialog, selected for copying.
 * @param {string} title
 * @param {string} note
 * @param {string} text
 */
export function showText(title, note, text) {
  const field = byId('text-value', HTMLTextAreaElement);
  byId('text-title', HTMLElement).textContent = title;
  byId('text-note', HTMLElement).textContent = note;
  field.value = text;
  byId('text-dialog', HTMLDialogElement).showModal();
  field.select();
  field.scrollTo(0, 0);
}

/**
 * Browsers keep the clipboard from pages that are neither HTTPS nor local. There the user copies from a dialog.
 * @param {string} what
 * @param {string} text
 */
export async function copy(what, text) {
  try {
    await navigator.clipboard.writeText(text);
    toast(`${what} copied`);
  } catch {
    showText(what, 'Copy it from here.', text);
  }
}
