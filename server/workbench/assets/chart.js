// The picture of a table's rows, as they are sorted and filtered: a chart, or a graph of triples.

import { isNode, label, numberOf, timeOf } from './cells.js';
import { element, placeholder } from './dom.js';
import { count, number } from './format.js';
import { drawGraph } from './graph.js';
import { day, drawBars, drawPoints } from './plots.js';

/** @import { Table } from './table.js' */
/** @import { Cell } from './types.js' */

const [mostBars, mostPoints, mostSeries, sampleRows] = [200, 3000, 6, 1000];

/**
 * @param {Cell[]} cells
 * @returns {'number' | 'time' | 'label'} what most of a column's values are
 */
function kindOf(cells) {
  const values = cells.filter((cell) => cell !== null);
  if (2 * values.filter((cell) => Number.isFinite(numberOf(cell))).length > values.length) return 'number';
  return 2 * values.filter((cell) => Number.isFinite(timeOf(cell))).length > values.length ? 'time' : 'label';
}

export class Chart {
  view = element('div', { class: 'chart' });
  #table;
  #isGraph;
  /** @type {Record<string, string>} what the user has chosen in each list */
  #chosen = {};
  #drawn = '';

  /**
   * @param {Table} table
   * @param {boolean} isGraph
   */
  constructor(table, isGraph) {
    this.#table = table;
    this.#isGraph = isGraph;
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(this.view);
  }

  /** Brings the picture up to date, if it is in sight. */
  draw() {
    const { clientWidth, clientHeight } = this.view;
    const { shown, arrangement, prefixes } = this.#table;
    const size = this.#isGraph ? [] : [clientWidth, clientHeight];
    const state = JSON.stringify([size, Math.min(shown.length, mostPoints + 1), arrangement, this.#chosen, this.#table.isWhole]);
    if (clientWidth === 0 || state === this.#drawn) return;
    this.#drawn = state;
    const focused = this.view.querySelector('select:focus')?.id;
    if (shown.length === 0) this.view.replaceChildren(placeholder('Nothing to draw', 'The table shows no rows.'));
    else if (this.#isGraph) drawGraph(this.view, shown, prefixes);
    else this.#drawChart();
    if (focused) document.getElementById(focused)?.focus();
  }

  /**
   * @param {string} name
   * @param {[value: string | number, text: string][]} options
   * @param {string | number} usual
   * @returns {[HTMLElement, string]} the list and its value
   */
  #list(name, options, usual) {
    const list = element('select', { id: `chart-${name.toLowerCase()}` }, ...options.map(([value, text]) => element('option', { value }, text)));
    list.value = this.#chosen[name] ?? '';
    if (list.selectedIndex < 0) list.value = String(usual);
    list.onchange = () => {
      this.#chosen[name] = list.value;
      this.draw();
    };
    return [element('label', {}, name, list), list.value];
  }

  #drawChart() {
    const { shown, rows, prefixes } = this.#table;
    const columns = this.#table.columns.map((name, i) => {
      const cells = rows.slice(0, sampleRows).map((row) => row[i] ?? null);
      return { name, i, kind: kindOf(cells), isText: !cells.some(isNode) };
    });
    const numeric = columns.filter(({ kind }) => kind === 'number');
    const [firstNumeric] = numeric;
    if (!firstNumeric) {
      this.view.replaceChildren(placeholder('Nothing to chart', 'A chart needs a column of numbers, such as a COUNT. xsd:decimal(?x) turns text into one.'));
      return;
    }
    const time = columns.find(({ kind }) => kind === 'time');
    const text = columns.find(({ kind, isText }) => kind === 'label' && isText) ?? columns.find(({ kind }) => kind === 'label');
    const measure = numeric.length > 1 ? firstNumeric : undefined;
    const [typeList, type] = this.#list('Type', [['bar', 'Bar'], ['line', 'Line'], ['scatter', 'Scatter']],
      time ? 'line' : text || !measure ? 'bar' : 'scatter');
    /** @type {(some: typeof columns) => [number, string][]} */
    const optionsOf = (some) => some.map(({ i, name }) => [i, name]);
    const [byList, by] = this.#list('By', [...optionsOf(columns), [-1, 'Row number']],
      (type === 'bar' ? (text ?? time ?? measure) : (time ?? measure ?? text))?.i ?? -1);
    const x = columns[Number(by)];
    const others = numeric.some((column) => column !== x) ? numeric.filter((column) => column !== x) : numeric;
    const [valueList, value] = this.#list('Value', [...optionsOf(numeric), ['all', 'All numbers']], others[0]?.i ?? 'all');
    const series = value === 'all' ? others.slice(0, mostSeries) : numeric.filter(({ i }) => String(i) === value);

    const xKind = x?.kind ?? 'number';
    const data = shown.slice(0, type === 'bar' ? mostBars : mostPoints).map((row, n) => {
      const cell = x ? (row[x.i] ?? null) : String(n + 1);
      const position = !x || xKind === 'label' || type === 'bar' ? n + 1 : xKind === 'time' ? timeOf(cell) / day : numberOf(cell);
      return { label: label(cell, prefixes)[0], x: position, values: series.map(({ i }) => numberOf(row[i] ?? null)) };
    }).filter((datum) => Number.isFinite(datum.x) && datum.values.some(Number.isFinite));
    const reason = shown.length > (type === 'bar' ? mostBars : mostPoints) ? 'Sort or filter the table to see others.' : 'The others lack a value.';
    const note = data.length < shown.length ? `The chart has ${number(data.length)} of ${count(shown.length, 'row')}. ${reason}` : '';
    const area = element('div', { class: 'plot-area', tabindex: 0 });
    this.view.replaceChildren(element('div', { class: 'controls' }, typeList, byList, valueList, element('p', { class: 'note warning' }, note)), area);
    if (data.length === 0) return;
    const plot = { data, series: series.map(({ name }) => name), xName: x?.name ?? 'Row number', xKind };
    area.append(type === 'line' || type === 'scatter'
      ? drawPoints(plot, type, area.clientWidth, Math.max(area.clientHeight, 200)) : drawBars(plot, area.clientWidth));
  }
}
