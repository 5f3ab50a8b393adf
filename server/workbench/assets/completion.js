// The list of suggestions under the caret.

import { byId, clamp, element } from './dom.js';
import { suggest } from './suggest.js';

/** @import { Editor } from './editor.js' */
/** @import { Suggestion } from './suggest.js' */
/** @import { Knowledge } from './types.js' */

const mostShown = 200;

export class Completion {
  #editor;
  #known;
  #list = byId('suggestions', HTMLElement);
  #offer = { start: 0, end: 0, suggestions: /** @type {Suggestion[]} */ ([]) };
  /** A list that opened unasked has no choice until an arrow key makes one, so that Enter starts a new line. */
  #chosen = -1;
  #asked = false;
  /** Whether the list was open at the last key. */
  #wasOpen = false;

  /**
   * @param {Editor} editor
   * @param {Knowledge} known
   */
  constructor(editor, known) {
    this.#editor = editor;
    this.#known = known;
    const { field } = editor;
    // Capturing puts this ahead of the editor's own use of Tab and Enter.
    field.addEventListener('keydown', (event) => this.#key(event), { capture: true });
    editor.addEventListener('change', () => this.#close());
    field.addEventListener('input', (event) => {
      const typed = event instanceof InputEvent && event.data?.length === 1 && event.data !== '\n';
      const erased = event instanceof InputEvent && event.inputType === 'deleteContentBackward';
      if (typed || (erased && this.#wasOpen)) this.#open(false);
    });
    for (const type of ['blur', 'pointerdown', 'wheel']) field.addEventListener(type, () => this.#close(), { passive: true });
    const button = byId('suggest', HTMLElement);
    button.onclick = () => {
      field.focus();
      this.#open(true);
    };
    // The editor keeps the focus.
    for (const part of [this.#list, button]) part.addEventListener('mousedown', (event) => event.preventDefault());
  }

  /** @param {boolean} asked */
  #open(asked) {
    const editor = this.#editor;
    this.#asked = asked;
    this.#offer = suggest(editor.text, editor.tokens, editor.field.selectionEnd, this.#known, asked);
    if (this.#offer.suggestions.length === 0) {
      this.#close();
      return;
    }
    this.#list.replaceChildren(...this.#offer.suggestions.slice(0, mostShown).map((suggestion, i) => {
      const option = element('div', { role: 'option', id: `suggestion-${i}` },
        element('code', { class: `syntax-${suggestion.type}` }, suggestion.label), element('span', {}, suggestion.note));
      option.onclick = () => this.#accept(suggestion);
      return option;
    }));
    this.#list.hidden = false;
    const place = editor.rectAt(this.#offer.start);
    const { offsetWidth: width, offsetHeight: height } = this.#list;
    this.#list.style.left = `${clamp(place.left - 12, 0, innerWidth - width)}px`;
    this.#list.style.top = `${place.bottom + height + 4 < innerHeight ? place.bottom + 4 : place.top - height - 4}px`;
    this.#list.scrollTop = 0;
    this.#chosen = -1;
    if (asked) this.#choose(0);
  }

  #close() {
    this.#list.hidden = true;
    this.#editor.field.removeAttribute('aria-activedescendant');
  }

  /** @param {number} index */
  #choose(index) {
    const options = [...this.#list.children];
    this.#chosen = (index + options.length) % options.length;
    for (const [i, option] of options.entries()) option.ariaSelected = String(i === this.#chosen);
    options[this.#chosen]?.scrollIntoView({ block: 'nearest' });
    this.#editor.field.setAttribute('aria-activedescendant', `suggestion-${this.#chosen}`);
  }

  /** @param {Suggestion} suggestion */
  #accept({ label, text = label, closing = '', declaration = '' }) {
    const { start } = this.#offer;
    const caret = this.#editor.field.selectionEnd;
    // One who is typing may be doing so in front of another word.
    const isOneWord = this.#asked || label.endsWith(this.#editor.text.slice(caret, this.#offer.end));
    const end = isOneWord ? this.#offer.end : caret;
    const before = declaration + this.#editor.text.slice(0, start) + text;
    this.#editor.replace(0, end, before + closing);
    this.#editor.select(before.length, before.length);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const suggestion = this.#offer.suggestions[event.key === 'Tab' ? Math.max(this.#chosen, 0) : this.#chosen];
    this.#wasOpen = !this.#list.hidden;
    if (event.ctrlKey && event.key === ' ') {
      this.#open(true);
    } else if (this.#list.hidden || event.isComposing) {
      return;
    } else if (event.key === 'ArrowDown' || event.key === 'ArrowUp') {
      this.#choose(event.key === 'ArrowDown' ? this.#chosen + 1 : Math.max(this.#chosen, 0) - 1);
    } else if (event.key === 'Escape') {
      this.#close();
    } else if (suggestion && /^(?:Tab|Enter)$/.test(event.key) && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
      this.#accept(suggestion);
    } else {
      if (/^(?:Arrow|Page|Home|End|Enter|Tab|F8)/.test(event.key)) this.#close();
      return;
    }
    event.preventDefault();
  }
}
