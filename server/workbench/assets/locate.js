// Finds the word that a problem is about.

import { is, significant } from './lexer.js';
import { expanded } from './names.js';

/** @import { Token } from './lexer.js' */
/** @import { Prefixes, Problem } from './types.js' */

/**
 * The server's columns count code points, and offsets count UTF-16 units.
 * @param {string} text
 * @param {number} line
 * @param {number} column
 */
export function offsetOf(text, line, column) {
  const lines = text.split('\n', line);
  const before = [...(lines.pop() ?? '')].slice(0, Math.max(column - 1, 0)).join('');
  return [...lines, before].join('\n').length;
}

/**
 * @param {Token[]} words
 * @returns {{name: Token, params: Token[]}[]} each SERVICE clause's name, and the words from there to its brace
 */
function serviceHeads(words) {
  return words.flatMap((name, i) => {
    if (!is(words[i - 1], 'SERVICE', 'SILENT') || is(name, 'SILENT')) return [];
    let end = i + 1;
    while (end < words.length && !is(words[end], '{')) end++;
    return { name, params: words.slice(i + 1, end) };
  });
}

/**
 * The planner sees no text, so its problems have no place. But they name the member, the parameter or the variable.
 * @param {string} text
 * @param {Token[]} tokens
 * @param {Problem} problem
 * @param {Prefixes} prefixes
 * @returns {Token | undefined}
 */
export function locate(text, tokens, { line, column, message }, prefixes) {
  const words = significant(tokens);
  if (line > 0) {
    const offset = offsetOf(text, line, column);
    return words.find((word) => word.end > offset) ?? words.at(-1);
  }
  const heads = serviceHeads(words);
  const variable = /needs a value for \?([^\s,]+)/.exec(message)?.[1];
  if (variable) {
    return heads.flatMap(({ name, params }) => [name, ...params]).find((word) => word.type === 'variable' && word.text.slice(1) === variable);
  }
  const member = /<([^<>\s]+)>/.exec(message)?.[1];
  const own = heads.filter(({ name }) => expanded(name.text, prefixes) === member);
  const parameter = /parameter "([^"]*)"/.exec(message)?.[1];
  /** @type {(word: Token) => boolean} */
  const isParameter = (word) => word.type === 'string' && word.text.slice(1, -1) === parameter;
  const exact = /requires the parameter/.test(message) ? own.find(({ params }) => !params.some(isParameter))?.name
    : own.flatMap(({ params }) => params).find((word) => (/takes no parameters/.test(message) ? is(word, 'PARAMS') : isParameter(word)));
  return exact ?? own[0]?.name;
}
