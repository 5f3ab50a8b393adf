// The editor is a transparent text area over a coloured copy of its text. So selection, input methods and screen
// readers are the browser's own.

import { byId, clamp } from './dom.js';
import { highlight } from './highlight.js';
import { declaredPrefixes, tokenize } from './lexer.js';
import { UndoStack } from './undo.js';

/** @import { Mark } from './highlight.js' */

const indent = '  ';
/** As in editor.css. */
const [lineHeight, gutter] = [20, 56];

/** Sends "change" when the text has changed. */
export class Editor extends EventTarget {
  field = byId('text', HTMLTextAreaElement);
  tokens = tokenize('');
  /** Those that the query declares. */
  prefixes = declaredPrefixes([]);
  #view = byId('highlighted', HTMLElement);
  #scroller = byId('editor', HTMLElement);
  #undo = new UndoStack('');
  /** After Esc, Tab leaves the editor. */
  #escaped = false;

  constructor() {
    super();
    this.field.addEventListener('beforeinput', (event) => {
      if (!event.inputType.startsWith('history')) return;
      event.preventDefault();
      this.#step(event.inputType === 'historyUndo' ? 'undo' : 'redo');
    });
    this.field.addEventListener('input', (event) => this.#edited(event instanceof InputEvent && !/Paste|Drop|Cut/.test(event.inputType) ? event.inputType : ''));
    this.field.addEventListener('keydown', (event) => this.#key(event));
    // The text area is as large as its text, but scrolls for a moment when a line is added.
    this.field.addEventListener('scroll', () => this.field.scrollTo(0, 0));
    document.addEventListener('selectionchange', () => this.#showCaret());
  }

  get text() {
    return this.field.value;
  }

  /** @param {UndoStack} undo the text to edit from now on */
  load(undo) {
    this.#undo = undo;
    const { text, start, end } = undo.present;
    this.field.value = text;
    this.field.setSelectionRange(start, end);
    this.#changed();
  }

  /**
   * Replaces part of the text, as one step for undo.
   * @param {number} start
   * @param {number} end
   * @param {string} text
   */
  replace(start, end, text) {
    this.#focus();
    this.field.setRangeText(text, start, end, 'end');
    this.#edited('');
  }

  /**
   * @param {number} start
   * @param {number} end
   */
  select(start, end) {
    this.#focus();
    this.field.setSelectionRange(start, end);
    this.#reveal(start);
  }

  /** @param {Mark[]} marks stay until the next change */
  mark(marks) {
    highlight(this.#view, this.tokens, marks);
  }

  /** On a phone the editor may be off the screen. */
  #focus() {
    this.field.focus({ preventScroll: true });
    const { top, bottom } = this.#scroller.getBoundingClientRect();
    if (top < 0 || bottom > innerHeight) scrollTo(0, 0);
  }

  /** @param {string} kind */
  #edited(kind) {
    this.#undo.record({ text: this.text, start: this.field.selectionStart, end: this.field.selectionEnd }, kind);
    this.#changed();
  }

  /** @param {'undo' | 'redo'} direction */
  #step(direction) {
    this.#undo.step(direction);
    this.load(this.#undo);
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
    this.prefixes = declaredPrefixes(this.tokens);
    this.mark([]);
    this.#reveal(this.field.selectionEnd);
    this.#showCaret();
    this.dispatchEvent(new Event('change'));
  }

  /** @param {number} offset */
  #reveal(offset) {
    const margin = 12;
    const scroller = this.#scroller;
    const [frame, place] = [scroller.getBoundingClientRect(), this.rectAt(offset)];
    scroller.scrollTop += Math.min(place.top - margin - frame.top, 0) + Math.max(place.bottom + margin - frame.bottom, 0);
    scroller.scrollLeft += Math.min(place.left - gutter - frame.left, 0) + Math.max(place.left + 2 * margin - frame.right, 0);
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
      const key = event.key.toLowerCase();
      if (key === '/') this.#changeLines(toggleComments);
      else if (key === 'z' || key === 'y') this.#step(key === 'y' || event.shiftKey ? 'redo' : 'undo');
      else return;
    } else if (event.key === 'PageUp' || event.key === 'PageDown') {
      this.#page(event.key === 'PageUp' ? -1 : 1, event.shiftKey);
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

  /**
   * The browser's own page is the whole text area.
   * @param {number} direction
   * @param {boolean} extend whether the selection grows
   */
  #page(direction, extend) {
    const { selectionStart, selectionEnd, selectionDirection } = this.field;
    const [anchor, head] = selectionDirection === 'backward' ? [selectionEnd, selectionStart] : [selectionStart, selectionEnd];
    const [{ index, before }, lines] = [this.lineAt(head), this.text.split('\n')];
    const page = Math.max(Math.floor(this.#scroller.clientHeight / lineHeight) - 1, 1);
    const target = clamp(index + direction * page, 0, lines.length - 1);
    const caret = [...lines.slice(0, target), lines[target]?.slice(0, before.length)].join('\n').length;
    const from = extend ? anchor : caret;
    this.field.setSelectionRange(Math.min(from, caret), Math.max(from, caret), caret < from ? 'backward' : 'forward');
    this.#scroller.scrollTop += (target - index) * lineHeight;
    this.#reveal(caret);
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
