// Wires the parts of the page together.

import * as api from './api.js';
import { Checker } from './checker.js';
import { Completion } from './completion.js';
import { byId, copy, element } from './dom.js';
import { Downloads } from './downloads.js';
import { Editor } from './editor.js';
import { setUpLayout } from './layout.js';
import { declaredPrefixes } from './lexer.js';
import { MemberPanel } from './members.js';
import { Output } from './output.js';
import { Run } from './run.js';
import { stored } from './storage.js';

/** @import { Info } from './types.js' */

/** @type {Info} */
let info = { members: [], prefixes: {}, wellKnown: {}, examples: [], warnings: [] };
let infoIsLoaded = false;
/** @type {Run | undefined} */
let current;

const editor = new Editor();
const prefixes = () => ({ ...info.prefixes, ...declaredPrefixes(editor.tokens) });
const checker = new Checker(editor, prefixes);
const members = new MemberPanel(editor, prefixes);
const output = new Output();
const downloads = new Downloads((notice) => output.addNotice(notice));
const draft = stored('localStorage', 'query');
const [runButton, cancelButton] = [byId('run', HTMLButtonElement), byId('cancel', HTMLButtonElement)];
new Completion(editor, () => info);
setUpLayout();

/** @param {'run' | 'explain'} mode */
async function start(mode) {
  current?.abandon();
  const query = editor.text;
  const run = (current = new Run(query, prefixes(), output));
  cancelButton.disabled = false;
  downloads.offer(query);
  if (mode === 'explain') output.open('plan');
  await run.perform(mode, () => checker.check());
  if (run !== current) return;
  current = undefined;
  if (document.activeElement === cancelButton) runButton.focus();
  cancelButton.disabled = true;
  downloads.offer(query, run.head?.form);
  if (run.head && !infoIsLoaded) await loadInfo();
}

/** Reads the federation, which the server may have reloaded, and checks its members' health. */
async function loadInfo() {
  try {
    info = await api.info();
  } catch (error) {
    members.showFailure(api.causeOf(error));
    return;
  }
  infoIsLoaded = true;
  members.show(info);
  byId('examples-section', HTMLElement).hidden = info.examples.length === 0;
  byId('examples', HTMLElement).replaceChildren(...info.examples.map(({ title, query }) => {
    const button = element('button', { class: 'example' }, title);
    button.onclick = () => editor.replaceAll(query);
    return element('li', {}, button);
  }));
  if (editor.text === '' && info.examples[0]) editor.load(info.examples[0].query);
  void checker.check();
  await members.checkHealth();
}

/** Takes the query of a shared link out of the address, so that reloading keeps later edits. */
function takeSharedQuery() {
  const query = new URLSearchParams(location.hash.slice(1)).get('query');
  if (query === null) return;
  history.replaceState(null, '', location.pathname + location.search);
  editor.replaceAll(query);
}

runButton.onclick = () => start('run');
cancelButton.onclick = () => current?.cancel();
byId('explain', HTMLElement).onclick = () => start('explain');
byId('share', HTMLElement).onclick = () => copy('Link', new URL(`#${new URLSearchParams({ query: editor.text })}`, location.href).href);
const recheck = byId('recheck', HTMLElement);
recheck.onclick = () => recheck.ariaDisabled === 'true' || loadInfo();
addEventListener('hashchange', takeSharedQuery);
addEventListener('keydown', (event) => {
  const command = event.ctrlKey || event.metaKey;
  if (document.querySelector('dialog[open]')) return;
  if (command && event.key === 'Enter') void start(event.shiftKey ? 'explain' : 'run');
  else if (command && event.key === '.') current?.cancel();
  else if (event.key === 'F8') checker.goToFault();
  else return;
  event.preventDefault();
});

editor.field.placeholder = 'Type a SPARQL query, or choose a member to start one.';
editor.load(draft.get());
editor.addEventListener('change', () => draft.set(editor.text));
takeSharedQuery();
await loadInfo();
