// Works out what could be typed at the caret.

import { declaredPrefixes, functions, is, keywords, significant } from './lexer.js';
import { inQuery, kindName, serviceHead } from './names.js';

/** @import { Token } from './lexer.js' */
/** @import { Info } from './types.js' */

/**
 * @typedef {object} Suggestion
 * @property {string} label
 * @property {string} type the type of token that it is
 * @property {string} note
 * @property {string} [text] what is inserted, if not the label
 * @property {string} [declaration] a line that the query needs with it
 */

/**
 * @param {string} query
 * @param {Token[]} tokens
 * @param {number} caret
 * @param {Info} info
 * @param {boolean} asked whether the user asked, rather than just typed
 * @returns {{start: number, end: number, suggestions: Suggestion[]}} the suggestions and the text that they replace
 */
export function suggest(query, tokens, caret, info, asked) {
  const current = tokens.find((token) => token.start < caret && caret <= token.end);
  if (['comment', 'string', 'language'].includes(current?.type ?? '')) return { start: caret, end: caret, suggestions: [] };
  const words = significant(tokens);
  /** @type {(offset: number) => Token | undefined} */
  const tokenBefore = (offset) => words.findLast((token) => token.end <= offset);
  const declared = declaredPrefixes(tokens);
  const prefixes = { ...info.prefixes, ...declared };
  const line = query.slice(query.lastIndexOf('\n', caret - 1) + 1, caret).slice(-500);

  // An unfinished IRI is not one token yet.
  const service = /(?:<[^\s<>]*|[^\s<>{}()]*)$/.exec(line)?.[0] ?? '';
  if (is(tokenBefore(caret - service.length), 'SERVICE', 'SILENT')) {
    const end = current?.type === 'iri' || current?.type === 'name' ? current.end : caret;
    const bound = /^\s*PARAMS/i.test(query.slice(end));
    const wanted = service.replace(/^</, '').toLowerCase();
    const suggestions = info.members.flatMap((member) => member.iris.map((iri) => {
      const label = inQuery(iri, prefixes);
      return { label, type: 'iri', note: kindName(member), text: bound ? label : serviceHead(member, iri, prefixes), iri };
    })).filter(({ label, iri }) => label !== service && `${label} ${iri}`.toLowerCase().includes(wanted));
    return { start: caret - service.length, end, suggestions };
  }

  const typed = /[?$]?[\p{L}\p{N}_:-]*$/u.exec(line)?.[0] ?? '';
  const start = caret - typed.length;
  /** @type {Suggestion[]} */
  let all = [];
  if (is(tokenBefore(start), 'PREFIX')) {
    all = Object.entries({ ...info.wellKnown, ...info.prefixes })
      .filter(([prefix]) => !Object.hasOwn(declared, prefix))
      .map(([prefix, iri]) => ({ label: `${prefix}:`, type: 'name', note: iri, text: `${prefix}: <${iri}>` }));
    // The colon may have been typed, and the IRI is still to come.
    return { start, end: caret, suggestions: all.filter(({ label }) => label.startsWith(typed)) };
  }
  const inIRI = current?.type === 'iri' || /<[a-z]+:[^\s<>]*$/i.test(line);
  if (!inIRI && (asked || typed.length > 1 || typed === '?' || typed === ':')) {
    const used = new Set(words.filter((token) => token !== current && (token.type === 'variable' || token.type === 'name')).map((token) => token.text));
    const known = Object.entries(info.wellKnown).filter(([prefix]) => !Object.hasOwn(prefixes, prefix));
    all = [
      ...[...used].filter((text) => !text.endsWith(':')).map((label) => ({ label, type: /^[?$]/.test(label) ? 'variable' : 'name', note: 'in this query' })),
      ...Object.entries(prefixes).map(([prefix, iri]) => ({ label: `${prefix}:`, type: 'name', note: iri })),
      ...keywords.map((label) => ({ label, type: 'keyword', note: 'keyword' })),
      ...known.map(([prefix, iri]) => ({ label: `${prefix}:`, type: 'name', note: iri, declaration: `PREFIX ${prefix}: <${iri}>\n` })),
      ...functions.map((label) => ({ label, type: 'function', note: 'function', text: `${label}(` })),
    ];
  }
  const wanted = typed.toLowerCase();
  const suggestions = all.filter(({ label }) => label.toLowerCase().startsWith(wanted));
  // After a whole word, Enter must start a new line.
  const whole = suggestions.some(({ label, type, declaration }) => label.toLowerCase() === wanted && (type !== 'name' || !wanted.endsWith(':')) && !declaration);
  return { start, end: caret, suggestions: whole && !asked ? [] : suggestions.filter(({ label, declaration }) => label !== typed || declaration) };
}
