// Has the server check the query whenever typing pauses, and shows what it found.

import * as api from './api.js';
import { byId, element } from './dom.js';
import { is, significant } from './lexer.js';
import { expanded } from './names.js';

/** @import { Editor } from './editor.js' */
/** @import { Span } from './highlight.js' */
/** @import { Prefixes, Problem, Verdict } from './types.js' */

const pause = 400;

export class Checker {
  #editor;
  #prefixes;
  #box = byId('verdict', HTMLElement);
  #timer = 0;
  #request = new AbortController();
  /** @type {Span | undefined} */
  #fault;

  /**
   * @param {Editor} editor
   * @param {() => Prefixes} prefixes
   */
  constructor(editor, prefixes) {
    this.#editor = editor;
    this.#prefixes = prefixes;
    editor.addEventListener('change', () => {
      this.#stop();
      this.#fault = undefined;
      this.#box.classList.add('stale');
      this.#timer = setTimeout(() => this.check(), pause);
    });
  }

  /** @returns {Promise<Verdict>} which is empty if the server did not answer */
  async check() {
    this.#stop();
    const { signal } = this.#request;
    const blank = significant(this.#editor.tokens).length === 0;
    const verdict = blank ? undefined : await api.check(this.#editor.text, signal).catch(() => undefined);
    if (!signal.aborted) this.#show(verdict);
    return verdict ?? {};
  }

  goToFault() {
    if (this.#fault) this.#editor.select(this.#fault.start, this.#fault.end);
  }

  #stop() {
    clearTimeout(this.#timer);
    this.#request.abort();
    this.#request = new AbortController();
  }

  /** @param {Verdict} [verdict] */
  #show(verdict) {
    const { problem, warnings = [] } = verdict ?? {};
    this.#fault = problem && this.#locate(problem);
    this.#editor.mark(this.#fault);
    this.#editor.field.ariaInvalid = String(Boolean(problem));
    this.#box.className = problem ? 'error' : warnings.length > 0 ? 'warning' : 'fine';
    if (!problem) {
      this.#box.textContent = verdict ? warnings.join('\n') || 'No problems found' : '';
    } else if (this.#fault) {
      const place = element('button', { class: 'link', title: 'Go to the error (F8)' }, `Line ${this.#editor.lineAt(this.#fault.start).index + 1}`);
      place.onclick = () => this.goToFault();
      this.#box.replaceChildren(place, `: ${problem.message}`);
    } else {
      this.#box.textContent = problem.message;
    }
  }

  /**
   * The token that a problem is about. The planner sees no text, so its problems have no place; but they name the member.
   * @param {Problem} problem
   */
  #locate({ line, column, message }) {
    const tokens = significant(this.#editor.tokens);
    if (line === 0) {
      const [prefixes, named] = [this.#prefixes(), /<([^<>\s]+)>/.exec(message)?.[1]];
      return tokens.find((token, i) => is(tokens[i - 1], 'SERVICE', 'SILENT') && expanded(token.text, prefixes) === named);
    }
    // Columns count code points, and offsets UTF-16 units.
    const lines = this.#editor.text.split('\n').slice(0, line);
    const before = [...(lines.pop() ?? '')].slice(0, Math.max(column - 1, 0)).join('');
    const offset = [...lines, before].join('\n').length;
    return tokens.find((token) => token.end > offset) ?? tokens.at(-1);
  }
}
