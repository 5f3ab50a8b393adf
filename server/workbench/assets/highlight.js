// Draws a query in colours, one element for each line.

import { element } from './dom.js';

/** @import { Token } from './lexer.js' */
/** @typedef {{start: number, end: number, kind: 'fault' | 'unknown'}} Mark Text to underline. */

/**
 * @param {Token[]} tokens
 * @param {Mark[]} marks
 * @returns {[className: string, text: string][][]} the pieces of each line
 */
function piecesByLine(tokens, marks) {
  /** @type {[string, string][][]} */
  const lines = [[]];
  for (const token of tokens) {
    const mark = marks.find(({ start, end }) => token.start < end && token.end > start);
    for (const [i, text] of token.text.split('\n').entries()) {
      if (i > 0) lines.push([]);
      if (text) lines.at(-1)?.push([`syntax-${token.type}${mark ? ` ${mark.kind}` : ''}`, text]);
    }
  }
  return lines;
}

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/**
 * Brings a view up to date. It keeps the lines before and after a change, so that typing stays quick in a long query.
 * @param {HTMLElement} view
 * @param {Token[]} tokens
 * @param {Mark[]} [marks]
 */
export function highlight(view, tokens, marks = []) {
  const lines = piecesByLine(tokens, marks).map((pieces) => ({ pieces, key: JSON.stringify(pieces) }));
  const old = [...view.children];
  /** @type {(i: number) => boolean} */
  const unchanged = (i) => drawn.get(old.at(i) ?? view) === lines.at(i)?.key;
  const shared = Math.min(old.length, lines.length);
  let [before, after] = [0, 0];
  while (before < shared && unchanged(before)) before++;
  while (before + after < shared && unchanged(-1 - after)) after++;

  for (const line of old.slice(before, old.length - after)) line.remove();
  for (const { pieces, key } of lines.slice(before, lines.length - after)) {
    const line = element('div', { class: 'line' });
    for (const [className, text] of pieces) line.append(element('span', { class: className }, text));
    drawn.set(line, key);
    view.insertBefore(line, old[old.length - after] ?? null);
  }
}
