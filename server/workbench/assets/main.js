// Wires the parts of the page together.

import * as api from './api.js';
import { Checker } from './checker.js';
import { Completion } from './completion.js';
import { byId, copy, element } from './dom.js';
import { Editor } from './editor.js';
import { rememberRun, setUpHistory } from './history.js';
import { setUpLayout } from './layout.js';
import { showLinks } from './links.js';
import { MemberPanel } from './members.js';
import { Output } from './output.js';
import { Run } from './run.js';
import { Tabs } from './tabs.js';

/** @import { Knowledge } from './types.js' */

/** @type {Knowledge} */
const known = {
  info: { members: [], prefixes: {}, wellKnown: {}, examples: [], warnings: [] },
  catalog: { members: [], links: [] },
};
/** Whether the server has not said what the federation is, as when it wants a token. */
let infoIsMissing = false;

const editor = new Editor();
const prefixes = () => ({ ...known.info.prefixes, ...editor.prefixes });
const checker = new Checker(editor, prefixes);
const members = new MemberPanel(editor, prefixes);
const tabs = new Tabs(editor);
const output = new Output(() => tabs.current);
const [runButton, cancelButton] = [byId('run', HTMLButtonElement), byId('cancel', HTMLButtonElement)];
const linksButton = byId('show-links', HTMLButtonElement);
new Completion(editor, known);
setUpLayout();
setUpHistory((query) => tabs.open(query));

function showRuns() {
  const isActive = tabs.current.latest?.isActive;
  if (!isActive && document.activeElement === cancelButton) runButton.focus();
  cancelButton.disabled = !isActive;
  output.draw();
}

/** @param {'run' | 'explain'} mode */
async function start(mode) {
  const tab = tabs.current;
  const run = (tab.latest = new Run(editor.text, prefixes(), mode, tab.latest));
  run.addEventListener('change', () => tab === tabs.current && showRuns());
  if (mode === 'run') {
    tab.answer = run;
    void rememberRun(run);
  } else {
    output.open('plan');
  }
  showRuns();
  tabs.draw();
  await run.ended;
  tabs.draw();
  if (run.state === 'failed') await checker.check();
  if (run.report && infoIsMissing) await loadFederation();
}

async function loadCatalog() {
  try {
    known.catalog = await api.catalog();
  } catch (error) {
    members.showCatalog(api.causeOf(error));
    return;
  }
  members.showCatalog(known.catalog);
  linksButton.disabled = false;
  // Only now does the server know which terms no member has.
  await checker.check();
}

/** Reads the federation, which the server may have reloaded, and checks its members' health. */
async function loadFederation() {
  infoIsMissing = false;
  try {
    known.info = await api.info();
  } catch (error) {
    infoIsMissing = true;
    members.showFailure(error);
    return;
  }
  const { examples } = known.info;
  members.show(known.info);
  byId('examples-section', HTMLElement).hidden = examples.length === 0;
  byId('examples', HTMLElement).replaceChildren(...examples.map(({ title, query }) => {
    const button = element('button', { class: 'example' }, title);
    button.onclick = () => tabs.open(query, title);
    return element('li', {}, button);
  }));
  if (tabs.isFirstVisit && examples[0]) tabs.open(examples[0].query, examples[0].title);
  await Promise.all([checker.check(), members.checkHealth(), loadCatalog()]);
}

/** Takes the query of a shared link out of the address, so that reloading keeps later edits. */
function takeSharedQuery() {
  const query = new URLSearchParams(location.hash.slice(1)).get('query');
  if (query === null) return;
  history.replaceState(null, '', location.pathname + location.search);
  if (query.trim()) tabs.open(query);
}

runButton.onclick = () => start('run');
cancelButton.onclick = () => tabs.current.latest?.cancel();
linksButton.onclick = () => showLinks(known.catalog, prefixes(), (query) => tabs.open(query));
byId('explain', HTMLElement).onclick = () => start('explain');
byId('share', HTMLElement).onclick = () => copy('Link', new URL(`#${new URLSearchParams({ query: editor.text })}`, location.href).href);
byId('recheck', HTMLElement).onclick = loadFederation;
api.tokens.addEventListener('change', () => infoIsMissing && loadFederation());
tabs.addEventListener('change', showRuns);
addEventListener('hashchange', takeSharedQuery);
addEventListener('keydown', (event) => {
  const command = event.ctrlKey || event.metaKey;
  if (document.querySelector('dialog[open]')) return;
  if (command && event.key === 'Enter') void start(event.shiftKey ? 'explain' : 'run');
  else if (command && event.key === '.') void tabs.current.latest?.cancel();
  else if (event.key === 'F8') checker.goToFault();
  else return;
  event.preventDefault();
});

editor.field.placeholder = 'Type a SPARQL query, or choose a member.\nCtrl+Space suggests what comes next.';
takeSharedQuery();
await loadFederation();
