// The states of one query's text. The browser's own undo cannot follow a change of tab, and the only edits by a script
// that it records take seconds for a thousand lines.

/** @typedef {{text: string, start: number, end: number}} Snapshot */

const mostSteps = 300;
/** Typing without a pause of so many milliseconds is one step. */
const pause = 1000;

export class UndoStack {
  /** @type {Snapshot[]} */
  #past = [];
  /** @type {Snapshot[]} */
  #future = [];
  #last = { kind: '', at: 0 };

  /** @param {string} text */
  constructor(text) {
    /** @type {Snapshot} */
    this.present = { text, start: 0, end: 0 };
  }

  /**
   * @param {Snapshot} next
   * @param {string} [kind] joins edits of the same kind into one step
   */
  record(next, kind = '') {
    if (next.text === this.present.text) return;
    const at = performance.now();
    if (!kind || kind !== this.#last.kind || at - this.#last.at > pause) {
      this.#past = [...this.#past.slice(1 - mostSteps), this.present];
    }
    [this.present, this.#future, this.#last] = [next, [], { kind, at }];
  }

  /** @param {'undo' | 'redo'} direction */
  step(direction) {
    const [from, to] = direction === 'undo' ? [this.#past, this.#future] : [this.#future, this.#past];
    const next = from.pop();
    if (!next) return;
    to.push(this.present);
    [this.present, this.#last.kind] = [next, ''];
  }
}
