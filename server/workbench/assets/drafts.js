// Keeps the tabs' queries. A window has its own in session storage, so that reloading it brings back just those.
// Local storage has a copy of each, from which a new window starts.

import { newID, stored, storedNames } from './storage.js';

/**
 * @typedef {object} Draft
 * @property {string} id
 * @property {string} title is empty if the query gives the title
 * @property {string} text
 */

const own = stored('sessionStorage', '2.tabs');
const lastChosen = stored('localStorage', '2.chosen');
/** Version 1 had one query, as plain text. */
const single = stored('localStorage', '1.query');
/** @type {(id: string) => ReturnType<typeof stored>} */
const copyOf = (id) => stored('localStorage', `2.tab.${id}`);

/** @type {(value: any) => value is Draft} */
const isDraft = (value) => [value?.id, value?.title, value?.text].every((field) => typeof field === 'string');

/** @returns {{drafts: Draft[], chosen: string}} no drafts on a first visit */
export function loadDrafts() {
  const window = /** @type {{drafts?: unknown, chosen?: unknown} | undefined} */ (own.parsed());
  if (Array.isArray(window?.drafts)) return { drafts: window.drafts.filter(isDraft), chosen: String(window.chosen) };
  const drafts = storedNames('2.tab.').sort().map((name) => stored('localStorage', name).parsed()).filter(isDraft);
  const old = { id: newID(), title: '', text: single.get() };
  if (!old.text) return { drafts, chosen: lastChosen.get() };
  if (copyOf(old.id).set(JSON.stringify(old))) single.remove();
  return { drafts: [...drafts, old], chosen: old.id };
}

/** @type {(draft: Draft) => boolean} whether another window has changed the copy of a draft */
function hasDiverged({ id, text }) {
  const copy = copyOf(id).parsed();
  return isDraft(copy) && copy.text !== text;
}

/**
 * Changes a draft and its copy. Where another window has changed the copy, both versions stay.
 * @param {Draft} draft
 * @param {Partial<Draft>} change
 * @returns {boolean} whether the browser took it
 */
export function changeDraft(draft, change) {
  if (hasDiverged(draft)) draft.id = newID();
  Object.assign(draft, change);
  return copyOf(draft.id).set(JSON.stringify(draft));
}

/** @param {Draft} draft */
export function dropDraft(draft) {
  if (!hasDiverged(draft)) copyOf(draft.id).remove();
}

/**
 * @param {Draft[]} drafts
 * @param {string} chosen
 */
export function saveWindow(drafts, chosen) {
  // An older state would hide the copies, which may be newer.
  if (!own.set(JSON.stringify({ drafts, chosen }))) own.remove();
  lastChosen.set(chosen);
}
