// Sorts and filters rows.

import { label, numberOf, timeOf, valueOf } from './cells.js';

/** @import { Cell, Prefixes } from './types.js' */

const { compare } = new Intl.Collator(undefined, { numeric: true });

/**
 * @param {string} filter
 * @param {Prefixes} prefixes
 * @returns {(row: Cell[]) => boolean} whether a row has each word of the filter, in any letter case
 */
export function matcher(filter, prefixes) {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  // A namespace that the table does not show would match nearly every row.
  /** @type {(cell: Cell, word: string) => boolean} */
  const has = (cell, word) => (typeof cell === 'object' && cell?.kind === 'iri' && !word.includes('/')
    ? label(cell, prefixes)[0] : valueOf(cell)).toLowerCase().includes(word);
  return (row) => words.every((word) => row.some((cell) => has(cell, word)));
}

/**
 * Numbers go by value, then dates by time, then the rest by text. Rows without a value come last either way.
 * @param {Cell[][]} rows
 * @param {number} column
 * @param {number} direction 1 or -1
 */
export function sorted(rows, column, direction) {
  const keyed = rows.map((row) => {
    const cell = row[column] ?? null;
    const [number, time] = [numberOf(cell), timeOf(cell)];
    const rank = !Number.isNaN(number) ? 0 : !Number.isNaN(time) ? 1 : cell === null ? 3 : 2;
    return { row, rank, size: [number, time][rank] ?? 0, text: valueOf(cell) };
  });
  // Text also tells apart integers that are too long for a double.
  keyed.sort((a, b) => a.rank - b.rank
    || direction * (a.size - b.size || (a.text === b.text ? 0 : compare(a.text, b.text) * (a.size < 0 ? -1 : 1))));
  return keyed.map(({ row }) => row);
}
