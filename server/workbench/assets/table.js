// The table of results. Only the rows in sight exist in the document, so its size makes no difference to scrolling.

import { describe, drawCell, isNumber, label, valueOf } from './cells.js';
import { clamp, copy, drag, element, showText } from './dom.js';
import { number } from './format.js';

/** @import { Cell, Prefixes } from './types.js' */

/** As --row in views.css. */
const rowHeight = 28;
const spareRows = 6;
/** Columns get their widths from this many rows. */
const sampleRows = 200;

export class Table {
  /** @type {Cell[][]} */
  rows = [];
  #columns;
  #prefixes;
  /** @type {number[]} */
  #widths = [];
  /** @type {Map<number, HTMLElement>} */
  #drawn = new Map();
  #active = { row: 0, column: 0 };
  #frame = 0;
  #headers;
  #body = element('div', { role: 'rowgroup', class: 'body' });

  /**
   * @param {string[]} columns
   * @param {Prefixes} prefixes
   */
  constructor(columns, prefixes) {
    this.#columns = columns;
    this.#prefixes = prefixes;
    this.#headers = columns.map((name, i) => this.#header(name, i));
    this.view = element('div', { role: 'grid', class: 'grid', tabindex: 0, 'aria-label': 'Results', 'aria-readonly': 'true' },
      element('div', { role: 'row', class: 'head', 'aria-rowindex': 1 }, element('div', { role: 'columnheader', class: 'index', 'aria-label': 'Row' }), ...this.#headers),
      this.#body);
    this.view.addEventListener('scroll', () => this.#draw(), { passive: true });
    this.view.addEventListener('keydown', (event) => this.#key(event));
    new ResizeObserver(() => this.#draw()).observe(this.view);
  }

  /** @param {Cell[][]} rows */
  add(rows) {
    const measured = this.rows.length >= sampleRows;
    this.rows.push(...rows);
    if (!measured) this.#measure();
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  /**
   * @param {string} name
   * @param {number} i
   */
  #header(name, i) {
    const grip = element('span', { class: 'grip' });
    grip.onpointerdown = (start) => {
      const width = this.#widths[i] ?? 0;
      drag(start, (event) => {
        this.#widths[i] = Math.max(60, width + event.clientX - start.clientX);
        this.#layOut();
      });
    };
    return element('div', { role: 'columnheader' }, name, grip);
  }

  #measure() {
    const sample = this.rows.slice(0, sampleRows);
    const [character, padding] = [7.6, 32];
    const widest = Math.max(360, (innerWidth - 400) / this.#columns.length);
    this.#widths = this.#columns.map((name, i) => {
      const cells = sample.map((row) => row[i] ?? null).filter((cell) => cell !== null);
      this.#headers[i]?.classList.toggle('term-number', cells.length > 0 && cells.every(isNumber));
      const length = Math.max(name.length + 1, ...cells.map((cell) => label(cell, this.#prefixes).join(' ').length));
      return clamp(length * character + padding, 140, widest);
    });
    this.#layOut();
  }

  #layOut() {
    this.view.style.setProperty('--columns', this.#widths.map((width) => `${width}px`).join(' '));
    this.view.style.setProperty('--width', `${this.#widths.reduce((sum, width) => sum + width, 0)}px`);
  }

  #draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    this.#body.style.height = `${this.rows.length * rowHeight}px`;
    this.view.ariaRowCount = String(this.rows.length + 1);
    const { scrollTop, clientHeight } = this.view;
    const first = Math.max(Math.floor(scrollTop / rowHeight) - spareRows, 0);
    const end = Math.min(Math.ceil((scrollTop + clientHeight) / rowHeight) + spareRows, this.rows.length);
    for (const [index, row] of this.#drawn) {
      if (index >= first && index < end) continue;
      row.remove();
      this.#drawn.delete(index);
    }
    // Backwards, so that each row finds the one that it goes before.
    for (let index = end - 1; index >= first; index--) {
      if (!this.#drawn.has(index)) this.#drawn.set(index, this.#body.insertBefore(this.#row(index), this.#drawn.get(index + 1) ?? null));
    }
    this.#body.querySelector('#active-cell')?.removeAttribute('id');
    this.#activeCell()?.setAttribute('id', 'active-cell');
    this.view.setAttribute('aria-activedescendant', this.#activeCell() ? 'active-cell' : '');
  }

  /** @param {number} index */
  #row(index) {
    const row = element('div', { role: 'row', 'aria-rowindex': index + 2 }, element('div', { role: 'rowheader', class: 'index' }, number(index + 1)));
    row.style.top = `${index * rowHeight}px`;
    for (const [column, cell] of (this.rows[index] ?? []).entries()) {
      const box = drawCell(cell, this.#prefixes);
      box.onpointerdown = () => {
        this.#active = { row: index, column };
        this.#draw();
      };
      box.ondblclick = () => this.#inspect();
      row.append(box);
    }
    return row;
  }

  #activeCell() {
    return this.#drawn.get(this.#active.row)?.children[this.#active.column + 1];
  }

  #activeValue() {
    return this.rows[this.#active.row]?.[this.#active.column] ?? null;
  }

  #inspect() {
    const cell = this.#activeValue();
    showText(`${this.#columns[this.#active.column] ?? ''} in row ${number(this.#active.row + 1)}`, describe(cell), valueOf(cell));
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const command = event.ctrlKey || event.metaKey;
    const page = Math.floor(this.view.clientHeight / rowHeight) - 2;
    /** @type {Record<string, [number, number]>} */
    const moves = {
      ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], PageUp: [-page, 0], PageDown: [page, 0],
      Home: [-Infinity, 0], End: [Infinity, 0],
    };
    const move = moves[event.key];
    if (move && !event.altKey) this.#move(...move);
    else if (event.key === 'Enter' && !command) this.#inspect();
    else if (event.key === 'c' && command && !String(getSelection())) void copy('Value', valueOf(this.#activeValue()));
    else return;
    event.preventDefault();
  }

  /**
   * @param {number} down
   * @param {number} right
   */
  #move(down, right) {
    const row = clamp(this.#active.row + down, 0, this.rows.length - 1);
    this.#active = { row, column: clamp(this.#active.column + right, 0, this.#columns.length - 1) };
    // The header covers one row.
    this.view.scrollTop = clamp(this.view.scrollTop, (row + 2) * rowHeight - this.view.clientHeight, row * rowHeight);
    this.#draw();
    this.#activeCell()?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }
}
