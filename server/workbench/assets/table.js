// The table of results. Only the rows in sight exist in the document, so its size makes no difference to scrolling.

import { matcher, sorted } from './arrange.js';
import { describe, drawCell, isNumber, label, valueOf } from './cells.js';
import { clamp, copy, drag, element, showText } from './dom.js';
import { count, number } from './format.js';

/** @import { Cell, Prefixes } from './types.js' */

/** As --row in views.css. */
const rowHeight = 28;
const spareRows = 6;
/** Columns get their widths from this many rows. */
const sampleRows = 200;

/** Sends "change" when it is sorted or filtered. */
export class Table extends EventTarget {
  /** @type {Cell[][]} */
  rows = [];
  /** The rows that the filter leaves, in the chosen order. */
  shown = this.rows;
  /** A direction of 0 is the query's own order. */
  arrangement = { filter: '', column: 0, direction: 0 };
  /** Whether no more rows will come. */
  isWhole = false;
  #grid;
  #tally = element('span', { class: 'note', role: 'status' });
  #rearranging = 0;
  /** @type {Map<number, number>} the widths that the user has given to columns */
  #dragged = new Map();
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
    super();
    this.columns = columns;
    this.prefixes = prefixes;
    this.#headers = columns.map((name, i) => this.#header(name, i));
    this.#grid = element('div', { role: 'grid', class: 'grid', tabindex: 0, 'aria-label': 'Results', 'aria-readonly': 'true' },
      element('div', { role: 'row', class: 'head', 'aria-rowindex': 1 }, element('div', { role: 'columnheader', class: 'index', 'aria-label': 'Row' }), ...this.#headers),
      this.#body);
    this.#grid.addEventListener('scroll', () => this.#draw(), { passive: true });
    this.#grid.addEventListener('keydown', (event) => this.#key(event));
    new ResizeObserver(() => this.#draw()).observe(this.#grid);
    const filter = element('input', { type: 'search', placeholder: 'Filter rows', 'aria-label': 'Filter rows' });
    filter.oninput = () => this.#arrange({ filter: filter.value });
    this.view = element('div', { class: 'table' }, element('div', { class: 'controls' }, filter, this.#tally), this.#grid);
  }

  /** @param {Cell[][]} rows */
  add(rows) {
    const measured = this.rows.length >= sampleRows;
    this.rows.push(...rows);
    if (!measured) this.#measure();
    this.#frame ||= requestAnimationFrame(() => this.#draw());
    // Sorting takes the longer the more rows there are, so it is done the less often.
    if (this.shown !== this.rows) this.#rearranging ||= setTimeout(() => this.#arrange(), 200 + this.rows.length / 50);
  }

  finish() {
    this.isWhole = true;
    if (this.#rearranging) this.#arrange();
  }

  /** @param {Partial<Table['arrangement']>} [change] */
  #arrange(change) {
    clearTimeout(this.#rearranging);
    this.#rearranging = 0;
    const { filter, column, direction } = Object.assign(this.arrangement, change);
    const kept = filter.trim() ? this.rows.filter(matcher(filter, this.prefixes)) : this.rows;
    this.shown = direction ? sorted(kept, column, direction) : kept;
    this.#tally.textContent = kept === this.rows ? '' : `${number(kept.length)} of ${count(this.rows.length, 'row')}`;
    for (const [i, header] of this.#headers.entries()) {
      header.ariaSort = i !== column || !direction ? null : direction > 0 ? 'ascending' : 'descending';
    }
    this.#drawn.clear();
    this.#body.replaceChildren();
    if (change) this.#grid.scrollTop = this.#active.row = 0;
    this.#draw();
    this.dispatchEvent(new Event('change'));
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
        this.#dragged.set(i, (this.#widths[i] = Math.max(60, width + event.clientX - start.clientX)));
        this.#layOut();
      });
    };
    const button = element('button', { title: `Sort by ${name}` }, name);
    button.onclick = () => {
      const { column, direction } = this.arrangement;
      this.#arrange({ column: i, direction: column !== i || direction === 0 ? 1 : direction > 0 ? -1 : 0 });
    };
    return element('div', { role: 'columnheader' }, button, grip);
  }

  #measure() {
    const sample = this.rows.slice(0, sampleRows);
    const [character, padding] = [7.6, 32];
    const widest = Math.max(360, (innerWidth - 400) / this.columns.length);
    this.#widths = this.columns.map((name, i) => {
      const cells = sample.map((row) => row[i] ?? null).filter((cell) => cell !== null);
      this.#headers[i]?.classList.toggle('term-number', cells.length > 0 && cells.every(isNumber));
      const length = Math.max(name.length + 2, ...cells.map((cell) => label(cell, this.prefixes).join(' ').length));
      return this.#dragged.get(i) ?? clamp(length * character + padding, Math.min(140, innerWidth / 4), widest);
    });
    this.#layOut();
  }

  #layOut() {
    this.#grid.style.setProperty('--columns', this.#widths.map((width) => `${width}px`).join(' '));
    this.#grid.style.setProperty('--width', `${this.#widths.reduce((sum, width) => sum + width, 0)}px`);
  }

  #draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    this.#body.style.height = `${this.shown.length * rowHeight}px`;
    this.#grid.ariaRowCount = String(this.shown.length + 1);
    const { scrollTop, clientHeight } = this.#grid;
    const first = Math.max(Math.floor(scrollTop / rowHeight) - spareRows, 0);
    const end = Math.min(Math.ceil((scrollTop + clientHeight) / rowHeight) + spareRows, this.shown.length);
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
    this.#grid.setAttribute('aria-activedescendant', this.#activeCell() ? 'active-cell' : '');
  }

  /** @param {number} index */
  #row(index) {
    const row = element('div', { role: 'row', 'aria-rowindex': index + 2 }, element('div', { role: 'rowheader', class: 'index' }, number(index + 1)));
    row.style.top = `${index * rowHeight}px`;
    for (const [column, cell] of (this.shown[index] ?? []).entries()) {
      const box = drawCell(cell, this.prefixes);
      box.onpointerdown = () => {
        this.#active = { row: index, column };
        this.#draw();
      };
      box.ondblclick = ({ target }) => target instanceof HTMLAnchorElement || this.#inspect();
      row.append(box);
    }
    return row;
  }

  #activeCell() {
    return this.#drawn.get(this.#active.row)?.children[this.#active.column + 1];
  }

  #activeValue() {
    return this.shown[this.#active.row]?.[this.#active.column] ?? null;
  }

  #hasSelection() {
    const selection = getSelection();
    return selection?.isCollapsed === false && this.#grid.contains(selection.anchorNode);
  }

  #inspect() {
    const cell = this.#activeValue();
    showText(`${this.columns[this.#active.column] ?? ''} in row ${number(this.#active.row + 1)}`, describe(cell), valueOf(cell));
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (event.target !== this.#grid) return;
    const command = event.ctrlKey || event.metaKey;
    const page = Math.floor(this.#grid.clientHeight / rowHeight) - 2;
    /** @type {Record<string, [number, number]>} */
    const moves = {
      ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], PageUp: [-page, 0], PageDown: [page, 0],
      Home: [-Infinity, 0], End: [Infinity, 0],
    };
    const move = moves[event.key];
    if (move && !event.altKey) this.#move(...move);
    else if (event.key === 'Enter' && !command) this.#inspect();
    else if (event.key === 'c' && command && !this.#hasSelection()) void copy('Value', valueOf(this.#activeValue()));
    else return;
    event.preventDefault();
  }

  /**
   * @param {number} down
   * @param {number} right
   */
  #move(down, right) {
    const row = clamp(this.#active.row + down, 0, this.shown.length - 1);
    this.#active = { row, column: clamp(this.#active.column + right, 0, this.columns.length - 1) };
    // The header covers one row.
    this.#grid.scrollTop = clamp(this.#grid.scrollTop, (row + 2) * rowHeight - this.#grid.clientHeight, row * rowHeight);
    this.#draw();
    this.#activeCell()?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }
}
