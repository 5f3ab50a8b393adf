// The tabs above the editor. Each has a query, its undo steps and its last runs.

import { byId, element, toast } from './dom.js';
import { changeDraft, dropDraft, loadDrafts, saveWindow } from './drafts.js';
import { rememberClosed } from './history.js';
import { is, significant, tokenize } from './lexer.js';
import { newID } from './storage.js';
import { UndoStack } from './undo.js';

/** @import { Draft } from './drafts.js' */
/** @import { Editor } from './editor.js' */
/** @import { Run } from './run.js' */

/**
 * @typedef {object} Tab
 * @property {Draft} draft
 * @property {UndoStack} undo
 * @property {Run} [answer] the last run
 * @property {Run} [latest] the last run or explanation
 */

/** @type {(draft: Draft) => Tab} */
const tabOf = (draft) => ({ draft, undo: new UndoStack(draft.text) });

/**
 * A tab is named by the comment that starts its query, the example that it still is, or the members that it asks.
 * @param {Draft} draft
 */
function titleOf({ title, text }) {
  const comment = /^\s*#+ *(\S.*)/.exec(text)?.[1];
  const words = significant(tokenize(text.slice(0, 3000)));
  const members = words.filter((word, i) => is(words[i - 1], 'SERVICE', 'SILENT') && /iri|name/.test(word.type));
  const asked = [...new Set(members.map((word) => word.text.replace(/^.*[:/#](?=[^>])|>$/g, '')))].join(', ');
  return comment || title || asked || (text.trim() ? 'Query' : 'New query');
}

/** Sends "change" when another tab is chosen. */
export class Tabs extends EventTarget {
  #editor;
  #strip = byId('query-tabs', HTMLElement);
  #tabs;

  /** @param {Editor} editor */
  constructor(editor) {
    super();
    this.#editor = editor;
    const { drafts, chosen } = loadDrafts();
    /** Whether the user has never had a query here. */
    this.isFirstVisit = drafts.length === 0;
    this.#tabs = drafts.map(tabOf);
    this.current = this.#tabs.find(({ draft }) => draft.id === chosen) ?? this.#tabs[0] ?? this.#add();
    editor.load(this.current.undo);
    editor.addEventListener('change', () => {
      if (editor.text !== this.current.draft.text) this.#change({ text: editor.text, title: '' });
    });
    byId('new-tab', HTMLElement).onclick = () => {
      this.#choose(this.#add());
      editor.select(0, 0);
    };
    if (!this.isFirstVisit) this.#save();
    this.draw();
  }

  /**
   * Shows a query without touching any other: in the tab that has it, in the current one if that is empty, or in a
   * new one.
   * @param {string} text
   * @param {string} [title]
   */
  open(text, title = '') {
    const same = this.#tabs.find(({ draft }) => draft.text === text);
    this.#choose(same ?? (this.current.draft.text.trim() ? this.#add() : this.current));
    if (!same) {
      this.#editor.replace(0, this.#editor.text.length, text);
      this.#change({ title });
    }
    this.#editor.select(0, 0);
  }

  draw() {
    const hadFocus = this.#strip.contains(document.activeElement);
    this.#strip.replaceChildren(...this.#tabs.map((tab, i) => this.#drawTab(tab, i)));
    if (hadFocus) this.#chosenButton()?.focus();
    const [frame, chosen] = [this.#strip.getBoundingClientRect(), this.#chosenButton()?.parentElement?.getBoundingClientRect()];
    if (chosen) this.#strip.scrollLeft += Math.min(chosen.left - frame.left, 0) + Math.max(chosen.right - frame.right, 0);
  }

  #chosenButton() {
    return this.#strip.querySelectorAll('.query-tab')[this.#tabs.indexOf(this.current)]?.querySelector('button');
  }

  /**
   * @param {Tab} tab
   * @param {number} i
   */
  #drawTab(tab, i) {
    const [title, isCurrent] = [titleOf(tab.draft), tab === this.current];
    const tabindex = isCurrent ? 0 : -1;
    const button = element('button', { title, tabindex, 'aria-current': String(isCurrent) }, title);
    button.classList.toggle('busy', tab.latest?.isActive ?? false);
    button.onclick = () => this.#choose(tab);
    button.onkeydown = ({ key }) => {
      const next = { ArrowLeft: this.#tabs.at(i - 1), ArrowRight: this.#tabs[(i + 1) % this.#tabs.length] }[key];
      if (next) this.#choose(next);
      else if (key === 'Delete') this.#close(tab);
    };
    const close = element('button', { class: 'close', tabindex, 'aria-label': `Close ${title}` }, '×');
    close.onclick = () => this.#close(tab);
    return element('div', { class: 'query-tab' }, button, close);
  }

  #add() {
    const tab = tabOf({ id: newID(), title: '', text: '' });
    this.#tabs.push(tab);
    return tab;
  }

  /** @param {Partial<Draft>} change */
  #change(change) {
    if (!changeDraft(this.current.draft, change)) toast('The browser does not keep this query.');
    this.isFirstVisit = false;
    this.#save();
    this.draw();
  }

  #save() {
    saveWindow(this.#tabs.map(({ draft }) => draft), this.current.draft.id);
  }

  /** @param {Tab} tab */
  #choose(tab) {
    this.current = tab;
    this.#editor.load(tab.undo);
    this.#save();
    this.draw();
    this.dispatchEvent(new Event('change'));
  }

  /** @param {Tab} tab */
  #close(tab) {
    const at = this.#tabs.indexOf(tab);
    void tab.latest?.cancel();
    if (tab.draft.text.trim()) {
      rememberClosed(tab.draft.text);
      toast('The query is in the history.');
    }
    dropDraft(tab.draft);
    this.#tabs.splice(at, 1);
    this.#choose(tab === this.current ? (this.#tabs[at] ?? this.#tabs.at(-1) ?? this.#add()) : this.current);
  }
}
