// The editor is a transparent text area over a coloured copy of its text. So undo, selection, input methods and screen
// readers are the browser's own.

import { byId } from './dom.js';
import { highlight } from './highlight.js';
import { tokenize } from './lexer.js';

/** @import { Span } from './highlight.js' */

const indent = '  ';

/** Sends "change" when the text has changed. */
export class Editor extends EventTarget {
  field = byId('text', HTMLTextAreaElement);
  tokens = tokenize('');
  #view = byId('highlighted', HTMLElement);
  /** After Esc, Tab leaves the editor. */
  #escaped = false;
  /** An insertion sends an input event for each of its lines. */
  #replacing = false;

  constructor() {
    super();
    this.field.addEventListener('input', (event) => (this.#replacing ? event.stopImmediatePropagation() : this.#changed()));
    this.field.addEventListener('keydown', (event) => this.#key(event));
    // The text area is as large as its text, but scrolls for a moment when a line is added.
    this.field.addEventListener('scroll', () => this.field.scrollTo(0, 0));
    document.addEventListener('selectionchange', () => this.#showCaret());
  }

  get text() {
    return this.field.value;
  }

  /** @param {string} text what the editor starts with, which undo does not remove */
  load(text) {
    this.field.value = text;
    this.field.setSelectionRange(0, 0);
    this.#changed();
  }

  /**
   * Replaces part of the text as if the user had typed it, so that undo works.
   * @param {number} start
   * @param {number} end
   * @param {string} text
   */
  replace(start, end, text) {
    this.field.focus({ preventScroll: true });
    this.field.setSelectionRange(start, end);
    this.#replacing = true;
    // Behind a dialog the editor cannot have the focus, and the command would type into the dialog.
    if (document.activeElement === this.field) {
      document.execCommand(text ? 'insertText' : 'delete', false, text);
    } else {
      this.field.setRangeText(text, start, end, 'end');
    }
    this.#replacing = false;
    this.#changed();
  }

  /** @param {string} text */
  replaceAll(text) {
    this.replace(0, this.text.length, text);
    this.select(0, 0);
  }

  /**
   * @param {number} start
   * @param {number} end
   */
  select(start, end) {
    this.field.focus({ preventScroll: true });
    this.field.setSelectionRange(start, end);
    this.#reveal(start);
  }

  /** @param {Span} [fault] the text to underline until the next change */
  mark(fault) {
    highlight(this.#view, this.tokens, fault);
  }

  /**
   * @param {number} offset
   * @returns {{index: number, start: number, before: string, indentation: string}} the line at an offset
   */
  lineAt(offset) {
    const lines = this.text.slice(0, offset).split('\n');
    const before = lines.at(-1) ?? '';
    return { index: lines.length - 1, start: offset - before.length, before, indentation: /^\s*/.exec(before)?.[0] ?? '' };
  }

  /**
   * @param {number} offset
   * @returns {DOMRect} where the offset is on the screen
   */
  rectAt(offset) {
    const { index, before } = this.lineAt(offset);
    const line = this.#view.children[index] ?? this.#view;
    let rest = before.length;
    for (const { firstChild } of line.children) {
      if (!(firstChild instanceof Text)) continue;
      if (rest <= firstChild.length) {
        const range = new Range();
        range.setStart(firstChild, rest);
        return range.getBoundingClientRect();
      }
      rest -= firstChild.length;
    }
    return line.getBoundingClientRect();
  }

  #changed() {
    this.tokens = tokenize(this.text);
    this.mark();
    this.#reveal(this.field.selectionEnd);
    this.#showCaret();
    this.dispatchEvent(new Event('change'));
  }

  /** @param {number} offset */
  #reveal(offset) {
    const margin = 12;
    const scroller = byId('editor', HTMLElement);
    const [frame, place] = [scroller.getBoundingClientRect(), this.rectAt(offset)];
    scroller.scrollTop += Math.min(place.top - margin - frame.top, 0) + Math.max(place.bottom + margin - frame.bottom, 0);
  }

  #showCaret() {
    const { index, before } = this.lineAt(this.field.selectionEnd);
    byId('caret', HTMLElement).textContent = `Line ${index + 1}, column ${[...before].length + 1}`;
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (event.defaultPrevented || event.isComposing || event.key === 'Shift') return;
    const leaving = this.#escaped;
    this.#escaped = event.key === 'Escape';
    const { selectionStart: start, selectionEnd: end } = this.field;
    const { before, indentation } = this.lineAt(start);
    if (event.ctrlKey || event.metaKey) {
      if (event.key !== '/') return;
      this.#changeLines(toggleComments);
    } else if (event.key === 'Tab' && !leaving) {
      if (event.shiftKey) this.#changeLines((lines) => lines.map((line) => line.replace(/^(?: {1,2}|\t)/, '')));
      else if (start < end) this.#changeLines((lines) => lines.map((line) => indent + line));
      else this.replace(start, end, indent);
    } else if (event.key === 'Enter') {
      this.replace(start, end, `\n${indentation}${before.trimEnd().endsWith('{') ? indent : ''}`);
    } else if (event.key === '}' && before === indentation && before.endsWith(indent)) {
      this.replace(start - indent.length, end, '}');
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {(lines: string[]) => string[]} change is given the lines that the selection touches */
  #changeLines(change) {
    const { selectionStart, selectionEnd } = this.field;
    const { start } = this.lineAt(selectionStart);
    const end = `${this.text}\n`.indexOf('\n', Math.max(selectionStart, selectionEnd - 1));
    const old = this.text.slice(start, end);
    const changed = change(old.split('\n')).join('\n');
    if (changed === old) return;
    this.replace(start, end, changed);
    const caret = Math.max(start, selectionStart + changed.length - old.length);
    if (selectionStart === selectionEnd) this.select(caret, caret);
    else this.select(start, start + changed.length);
  }
}

/** @param {string[]} lines */
function toggleComments(lines) {
  if (lines.every((line) => /^\s*(?:#|$)/.test(line))) return lines.map((line) => line.replace(/# ?/, ''));
  return lines.map((line) => line.replace(/\S/, '# $&'));
}
