// How a value looks in the table.

import { element } from './dom.js';
import { prefixedName } from './names.js';

/** @import { Cell, Prefixes } from './types.js' */

const xsd = 'http://www.w3.org/2001/XMLSchema#';
const numeric = /^(?:decimal|double|float|long|int|short|byte|\w*[iI]nteger|unsigned\w+)$/;
/** No column is wide enough for more, and laying out a long text is slow. */
const longest = 500;

/** @type {(cell: Cell) => string} */
export const valueOf = (cell) => (typeof cell === 'string' ? cell : (cell?.value ?? ''));

/** @type {(cell: Cell) => boolean} */
export const isNumber = (cell) => typeof cell === 'object' && Boolean(cell?.datatype?.startsWith(xsd) && numeric.test(cell.datatype.slice(xsd.length)));

/** @type {(cell: Cell) => boolean} */
export const isNode = (cell) => typeof cell === 'object' && (cell?.kind === 'iri' || cell?.kind === 'blank');

/** @type {(cell: Cell) => number} NaN if it is no number */
export const numberOf = (cell) => (isNumber(cell) ? Number(valueOf(cell).replace('INF', 'Infinity') || NaN) : NaN);

/**
 * @param {Cell} cell
 * @returns {number} milliseconds, or NaN if it is no date. One without a zone counts as UTC.
 */
export function timeOf(cell) {
  if (typeof cell === 'string' || !/#(?:date|dateTime|dateTimeStamp|gYear|gYearMonth)$/.test(cell?.datatype ?? '')) return NaN;
  const [, day, time = 'T00:00', zone = 'Z'] = /^(.+?)(T[\d:.]+)?(Z|[+-]\d\d:\d\d)?$/.exec(valueOf(cell)) ?? [];
  return Date.parse(`${day}${time}${zone}`);
}

/** @param {Cell} cell */
export function describe(cell) {
  if (cell === null) return 'No value';
  if (typeof cell === 'string') return 'String';
  if (cell.language) return `String in the language ${cell.language}`;
  return { iri: 'IRI', blank: 'Blank node', triple: 'Triple term', literal: `Literal of the type ${cell.datatype}` }[cell.kind];
}

/**
 * @param {Cell} cell
 * @param {Prefixes} prefixes
 * @returns {[text: string, tag: string]} the value, and its language or datatype
 */
export function label(cell, prefixes) {
  const text = valueOf(cell).slice(0, longest).replace(/\r\n?|\n/g, '↵');
  if (cell === null || typeof cell === 'string') return [cell === '' ? '""' : text, ''];
  if (cell.kind === 'iri') return [prefixedName(cell.value, prefixes) ?? text, ''];
  if (cell.language) return [text, `@${cell.language}${cell.direction ? `--${cell.direction}` : ''}`];
  if (!cell.datatype || isNumber(cell)) return [text, ''];
  return [text, prefixedName(cell.datatype, { xsd, ...prefixes }) ?? cell.datatype];
}

/**
 * @param {Cell} cell
 * @param {Prefixes} prefixes
 */
export function drawCell(cell, prefixes) {
  const [text, tag] = label(cell, prefixes);
  const value = valueOf(cell);
  const kind = cell === null ? 'unbound' : cell === '' ? 'empty' : typeof cell === 'string' ? 'literal' : isNumber(cell) ? 'number' : cell.kind;
  // Any other scheme could run a script or open a program.
  const content = kind === 'iri' && /^https?:\/\//i.test(value)
    ? element('a', { href: value, target: '_blank', rel: 'noopener noreferrer', tabindex: -1 }, text)
    : element('bdi', {}, text);
  // The second click of a double click would open the link again.
  content.onclick = (event) => event.detail < 2;
  const box = element('div', { role: 'gridcell', class: `term-${kind}`, title: `${value.slice(0, longest)}\n${describe(cell)}`.trim() }, content);
  if (tag) box.append(element('small', {}, tag));
  return box;
}
