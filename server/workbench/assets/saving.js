// Makes the files that Download saves.

import * as api from './api.js';
import { count } from './format.js';

/** @import { Run } from './run.js' */
/** @import { Cell, End } from './types.js' */
/** @typedef {{file: Blob, isWhole: boolean, notes: string[]}} Saved */

const rowsPerLine = 1000;

/** @type {(value: unknown) => Blob} */
const line = (value) => new Blob([JSON.stringify(value), '\n']);

/**
 * Runs the query again, and keeps its rows as blobs, which the browser can put on disk.
 * @param {Run} run
 * @param {AbortSignal} signal
 * @returns {Promise<{lines: Blob[], end: End, warnings: string[]}>}
 */
async function wholeAnswer({ query }, signal) {
  const lines = [];
  for await (const [{ rows, report, end }] of await api.follow('run', query, signal)) {
    if (rows) lines.push(line(rows));
    if (end?.cause) throw new Error(end.cause);
    if (end) return { lines, end, warnings: report?.warnings ?? [] };
  }
  throw new Error('The answer broke off.');
}

/** @param {Cell[][]} rows */
function linesOf(rows) {
  return Array.from({ length: Math.ceil(rows.length / rowsPerLine) }, (_, i) => line(rows.slice(i * rowsPerLine, (i + 1) * rowsPerLine)));
}

/**
 * Has the server write a run's rows in a format.
 * @param {Run} run
 * @param {{extension: string, isGraph: boolean, again: boolean}} choice
 * @param {AbortSignal} signal
 * @returns {Promise<Saved>}
 */
export async function saveRows(run, { extension, isGraph, again }, signal) {
  const { table, prefixes } = run;
  const whole = again ? await wholeAnswer(run, signal) : undefined;
  const vars = table?.columns.map((name) => name.replace(/^\?/, ''));
  const head = line({ format: extension, graph: isGraph, vars, boolean: run.end?.boolean, prefixes });
  const response = await api.save(new Blob([head, ...(whole?.lines ?? linesOf(table?.shown ?? []))]), signal);
  const defused = Number(response.headers.get('Fedquery-Defused'));
  const notes = [...(whole?.warnings ?? [])];
  if (!whole && table && table.shown.length < table.rows.length) notes.push(`It has the ${count(table.shown.length, 'row')} that the filter leaves.`);
  if (defused > 0) notes.push(`${count(defused, 'value')} got a leading apostrophe, so that no spreadsheet runs a formula. Excel and JSON files keep values as they are.`);
  const isWhole = whole ? whole.end.outcome === 'complete' : run.state === 'complete' || run.state === 'warned';
  return { file: await response.blob(), isWhole, notes };
}

/**
 * The picture of a run as a file of its own, in the colours that it has now.
 * @param {Run} run
 * @returns {Saved}
 */
export function savePicture({ chart, state }) {
  const picture = chart?.view.querySelector('svg');
  if (!picture) throw new Error('There is no picture.');
  const copy = /** @type {SVGElement} */ (picture.cloneNode(true));
  const copies = copy.querySelectorAll('*');
  const properties = ['fill', 'fill-opacity', 'stroke', 'stroke-width', 'font-family', 'font-size', 'text-anchor', 'dominant-baseline', 'paint-order'];
  for (const [i, part] of picture.querySelectorAll('*').entries()) {
    const style = getComputedStyle(part);
    for (const name of properties) copies[i]?.setAttribute(name, style.getPropertyValue(name));
  }
  copy.style.background = getComputedStyle(document.body).backgroundColor;
  const file = new Blob([new XMLSerializer().serializeToString(copy)], { type: 'image/svg+xml' });
  return { file, isWhole: state === 'complete' || state === 'warned', notes: [] };
}
