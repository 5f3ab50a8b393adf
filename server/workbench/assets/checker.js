// Has the server check the query whenever typing pauses, and shows what it found.

import * as api from './api.js';
import { byId, element } from './dom.js';
import { significant } from './lexer.js';
import { locate, offsetOf } from './locate.js';

/** @import { Editor } from './editor.js' */
/** @import { Mark } from './highlight.js' */
/** @import { Prefixes, Verdict } from './types.js' */

const pause = 400;

export class Checker {
  #editor;
  #prefixes;
  #box = byId('verdict', HTMLElement);
  #timer = 0;
  #request = new AbortController();
  /** @type {Mark[]} */
  #marks = [];

  /**
   * @param {Editor} editor
   * @param {() => Prefixes} prefixes
   */
  constructor(editor, prefixes) {
    this.#editor = editor;
    this.#prefixes = prefixes;
    editor.addEventListener('change', () => {
      this.#stop();
      this.#marks = [];
      this.#box.classList.add('stale');
      // Its buttons are for places in the text as it was.
      for (const button of this.#box.querySelectorAll('button')) button.disabled = true;
      this.#timer = setTimeout(() => this.check(), pause);
    });
  }

  async check() {
    this.#stop();
    const { signal } = this.#request;
    const blank = significant(this.#editor.tokens).length === 0;
    try {
      const verdict = blank ? {} : await api.check(this.#editor.text, signal);
      if (!signal.aborted) this.#show(verdict, blank ? '' : 'No problems found');
    } catch (error) {
      if (!signal.aborted) this.#show({ warnings: [`The query is not checked: ${api.causeOf(error)}`] }, '');
    }
  }

  /** Selects the next underlined word. */
  goToFault() {
    const mark = this.#marks.find(({ start }) => start > this.#editor.field.selectionStart) ?? this.#marks[0];
    if (mark) this.#editor.select(mark.start, mark.end);
  }

  #stop() {
    clearTimeout(this.#timer);
    this.#request.abort();
    this.#request = new AbortController();
  }

  /**
   * @param {Verdict} verdict
   * @param {string} otherwise what to say if there is nothing else
   */
  #show({ problem, warnings = [], unknown = [] }, otherwise) {
    const editor = this.#editor;
    const fault = problem && locate(editor.text, editor.tokens, problem, this.#prefixes());
    this.#marks = [];
    const lines = [
      ...(problem ? [this.#line(problem.message, fault && { ...fault, kind: 'fault' })] : []),
      ...unknown.map(({ message, line, column, length, nearest }) => {
        if (line === 0) return this.#line(message);
        const [start, end] = [offsetOf(editor.text, line, column), offsetOf(editor.text, line, column + length)];
        return this.#line(message, { start, end, kind: 'unknown' }, nearest.map(({ text }) => text));
      }),
      ...warnings.map((warning) => this.#line(warning)),
    ];
    editor.mark(this.#marks);
    editor.field.ariaInvalid = String(Boolean(problem));
    this.#box.className = problem ? 'error' : lines.length > 0 ? 'warning' : 'fine';
    this.#box.replaceChildren(...(lines.length > 0 ? lines : otherwise ? [otherwise] : []));
  }

  /**
   * @param {string} message
   * @param {Mark} [mark] is added to those that are underlined
   * @param {string[]} [replacements]
   */
  #line(message, mark, replacements = []) {
    if (!mark) return element('div', {}, message);
    this.#marks.push(mark);
    const place = element('button', { class: 'link', title: 'Go there (F8)' }, `Line ${this.#editor.lineAt(mark.start).index + 1}`);
    place.onclick = () => this.#editor.select(mark.start, mark.end);
    return element('div', {}, place, `: ${message}`, ...replacements.map((text) => {
      const button = element('button', { class: 'small mend' }, `Use ${text}`);
      button.onclick = () => this.#editor.replace(mark.start, mark.end, text);
      return button;
    }));
  }
}
