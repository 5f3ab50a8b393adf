// The queries that were run or closed, in all windows.

import { byId, element } from './dom.js';
import { count, duration } from './format.js';
import { stateNames } from './run.js';
import { newID, stored } from './storage.js';

/** @import { Run } from './run.js' */
/** @typedef {{id: string, query: string, at: number, state: string, took?: number, rows?: number}} Entry */

const [mostEntries, mostCharacters] = [100, 1e6];
const kept = stored('localStorage', '2.history');
const time = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
/** @type {Record<string, string>} A run that never ended here may have lost its window. */
const names = { ...stateNames, running: 'Unfinished', closed: 'Closed tab' };

/** @returns {Entry[]} the newest first */
function entries() {
  const all = kept.parsed();
  return Array.isArray(all) ? all.filter((entry) => typeof entry?.query === 'string' && entry.at > 0) : [];
}

/** @param {Entry} entry replaces the one with its id */
function keep(entry) {
  let characters = 0;
  const all = [entry, ...entries().filter(({ id }) => id !== entry.id)].sort((a, b) => b.at - a.at);
  const fitting = all.filter(({ query }, i) => (characters += query.length) <= mostCharacters || i === 0);
  kept.set(JSON.stringify(fitting.slice(0, mostEntries)));
}

/** @type {(query: string) => void} */
export const rememberClosed = (query) => keep({ id: newID(), query, at: Date.now(), state: 'closed' });

/** @param {Run} run */
export async function rememberRun(run) {
  const entry = { id: newID(), query: run.query, at: Date.now(), state: 'running' };
  keep(entry);
  await run.ended;
  keep({ ...entry, state: run.state, took: run.elapsed, rows: run.table?.rows.length });
}

/** @param {(query: string) => void} open */
export function setUpHistory(open) {
  const [dialog, filter] = [byId('history-dialog', HTMLDialogElement), byId('history-filter', HTMLInputElement)];
  /** @param {Entry} entry */
  const drawEntry = ({ query, at, state, took, rows }) => {
    const facts = [time.format(at), took !== undefined && duration(took), rows !== undefined && count(rows, 'row')];
    const gist = query.slice(0, 5000).replace(/^\s*PREFIX\s.*>\s*$/gim, '').replace(/\s+/g, ' ').trim().slice(0, 300);
    const button = element('button', { type: 'button' }, element('span', { class: `state ${state}` }, names[state] ?? state),
      element('span', { class: 'note' }, facts.filter(Boolean).join(' · ')), element('code', {}, gist));
    button.onclick = () => {
      dialog.close();
      open(query);
    };
    return element('li', {}, button);
  };
  const draw = () => {
    const found = entries().filter(({ query }) => query.toLowerCase().includes(filter.value.toLowerCase()));
    const none = element('li', { class: 'note' }, filter.value ? 'No query matches.' : 'No query has been run yet.');
    byId('history', HTMLElement).replaceChildren(...(found.length > 0 ? found.map(drawEntry) : [none]));
  };
  filter.oninput = draw;
  byId('clear-history', HTMLElement).onclick = () => {
    if (confirm('Forget all queries in the history?')) kept.remove();
    draw();
  };
  byId('show-history', HTMLElement).onclick = () => {
    filter.value = '';
    draw();
    dialog.showModal();
  };
}
