// The list of suggestions under the caret.

import { byId, clamp, element } from './dom.js';
import { suggest } from './suggest.js';

/** @import { Editor } from './editor.js' */
/** @import { Suggestion } from './suggest.js' */
/** @import { Info } from './types.js' */

const mostShown = 200;

export class Completion {
  #editor;
  #info;
  #list = byId('suggestions', HTMLElement);
  #offer = { start: 0, end: 0, suggestions: /** @type {Suggestion[]} */ ([]) };
  #chosen = 0;
  /** Whether the list was open at the last key. */
  #wasOpen = false;

  /**
   * @param {Editor} editor
   * @param {() => Info} info
   */
  constructor(editor, info) {
    this.#editor = editor;
    this.#info = info;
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
    // The editor keeps the focus.
    this.#list.addEventListener('mousedown', (event) => event.preventDefault());
  }

  /** @param {boolean} asked */
  #open(asked) {
    const editor = this.#editor;
    this.#offer = suggest(editor.text, editor.tokens, editor.field.selectionEnd, this.#info(), asked);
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
    this.#choose(0);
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
  #accept({ label, text = label, declaration = '' }) {
    const { start, end } = this.#offer;
    this.#editor.replace(start, end, text);
    if (declaration) {
      const caret = declaration.length + start + text.length;
      this.#editor.replace(0, 0, declaration);
      this.#editor.select(caret, caret);
    }
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const suggestion = this.#offer.suggestions[this.#chosen];
    this.#wasOpen = !this.#list.hidden;
    if (event.ctrlKey && event.key === ' ') {
      this.#open(true);
    } else if (this.#list.hidden || event.isComposing) {
      return;
    } else if (event.key === 'ArrowDown' || event.key === 'ArrowUp') {
      this.#choose(this.#chosen + (event.key === 'ArrowDown' ? 1 : -1));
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
