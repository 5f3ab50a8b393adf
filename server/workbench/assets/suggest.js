// Works out what could be typed at the caret.

import { declaredPrefixes, functions, is, keywords, variablesOf } from './lexer.js';
import { inQuery, kindName, localName, serviceHead } from './names.js';
import { outline, takesTriples } from './outline.js';
import { termsAt } from './terms.js';

/** @import { Token } from './lexer.js' */
/** @import { Info, Knowledge, Prefixes } from './types.js' */

/**
 * @typedef {object} Suggestion
 * @property {string} label
 * @property {string} type the type of token that it is
 * @property {string} note
 * @property {string} [text] what is inserted, if not the label
 * @property {string} [closing] what is inserted after the caret
 * @property {string} [declaration] a line that the query needs with it
 * @property {string} [iri] lets it match by any part of its name
 * @property {boolean} [spare] It is shown only if nothing else matches.
 */

/** @type {Suggestion} */
const skeleton = {
  label: 'SELECT * WHERE { }', type: 'keyword', note: 'a new query', text: 'SELECT * WHERE {\n  ', closing: '\n}\n',
};

/**
 * What fits anywhere: the query's own words, prefixes, keywords and functions.
 * @param {Token[]} words
 * @param {Prefixes} prefixes
 * @param {Info} info
 * @returns {Suggestion[]}
 */
function commonWords(words, prefixes, info) {
  const names = words.filter(({ type, text }) => type === 'name' && !text.endsWith(':'));
  const known = Object.entries(info.wellKnown).filter(([prefix]) => !Object.hasOwn(prefixes, prefix));
  return [
    ...variablesOf(words).map((label) => ({ label, type: 'variable', note: 'in this query' })),
    ...names.map(({ text }) => ({ label: text, type: 'name', note: 'in this query' })),
    ...Object.entries(prefixes).map(([prefix, iri]) => ({ label: `${prefix}:`, type: 'name', note: iri })),
    ...keywords.map((label) => ({ label, type: 'keyword', note: 'keyword' })),
    ...known.map(([prefix, iri]) => ({ label: `${prefix}:`, type: 'name', note: iri, declaration: `PREFIX ${prefix}: <${iri}>\n` })),
    ...functions.map((label) => ({ label, type: 'function', note: 'function', text: `${label}(` })),
  ];
}

/**
 * @param {Suggestion[]} all
 * @param {string} typed
 * @returns {Suggestion[]} those that match, each once, and the ones that start so first
 */
function matching(all, typed) {
  const wanted = typed.toLowerCase();
  /** @type {(suggestion: Suggestion) => boolean} */
  const starts = ({ label }) => label.toLowerCase().startsWith(wanted);
  /** @type {(suggestion: Suggestion) => boolean} */
  const contains = ({ label, iri }) => {
    if (iri === undefined) return false;
    if (wanted.startsWith('<')) return iri.toLowerCase().includes(wanted.slice(1));
    const colon = wanted.indexOf(':') + 1;
    return label.toLowerCase().startsWith(wanted.slice(0, colon)) && localName(iri).toLowerCase().includes(wanted.slice(colon));
  };
  const seen = new Set();
  const found = [...all.filter(starts), ...all.filter(contains)];
  const preferred = found.filter(({ spare }) => !spare);
  return (preferred.length > 0 ? preferred : found).filter(({ label }) => !seen.has(label) && seen.add(label));
}

/**
 * @param {string} query
 * @param {Token[]} tokens
 * @param {number} caret
 * @param {Knowledge} known
 * @param {boolean} asked whether the user asked, rather than just typed
 * @returns {{start: number, end: number, suggestions: Suggestion[]}} the suggestions and the text that they replace
 */
export function suggest(query, tokens, caret, known, asked) {
  const { info } = known;
  const current = tokens.find((token) => token.start < caret && caret <= token.end);
  if (['comment', 'string', 'language'].includes(current?.type ?? '')) return { start: caret, end: caret, suggestions: [] };
  const declared = declaredPrefixes(tokens);
  const prefixes = { ...info.prefixes, ...declared };
  const line = query.slice(query.lastIndexOf('\n', caret - 1) + 1, caret).slice(-500);
  // An unfinished IRI is not one token yet.
  const typed = /(?:<(?![?$=\d])[^\s<>]*|[?$]?[\p{L}\p{N}_:-]*)$/u.exec(line)?.[0] ?? '';
  const start = caret - typed.length;
  const end = typed && current && current.type !== 'space' ? current.end : caret;
  const structure = outline(tokens.filter((token) => token.end <= start || token.start >= end));
  const place = structure.at(start);

  /** @type {Suggestion[]} */
  let all = [];
  if (is(place.previous, 'SERVICE', 'SILENT')) {
    all = info.members.flatMap((member) => member.iris.map((iri) => {
      const label = inQuery(iri, prefixes);
      const text = is(place.next, 'PARAMS') ? label : serviceHead(member, iri, prefixes, variablesOf(structure.words));
      return { label, type: 'iri', note: kindName(member), text, iri };
    }));
    // Members are often told apart by their hosts.
    const wanted = typed.replace(/^</, '').toLowerCase();
    const named = matching(all, typed);
    all = named.length > 0 ? named : all.filter(({ iri }) => iri?.toLowerCase().includes(wanted));
  } else if (is(place.previous, 'PREFIX')) {
    all = matching(Object.entries({ ...info.wellKnown, ...info.prefixes })
      .filter(([prefix]) => !Object.hasOwn(declared, prefix))
      .map(([prefix, iri]) => ({ label: `${prefix}:`, type: 'name', note: iri, text: `${prefix}: <${iri}>` })), typed);
  } else {
    const terms = takesTriples(place) ? termsAt(place, structure, known, prefixes) : [];
    const common = asked || typed.length > 1 || typed === '?' || typed === ':' ? commonWords(structure.words, prefixes, info) : [];
    const fresh = !structure.words.some((word) => is(word, 'SELECT', 'ASK', 'CONSTRUCT', 'DESCRIBE', '{'));
    all = matching([
      ...(fresh && common.length > 0 ? [skeleton] : []),
      ...terms,
      ...common.map((word) => ({ ...word, spare: place.role === 'predicate' && terms.length > 0 })),
    ], typed);
  }
  // What has been typed in full needs no list, unless a suggestion adds to it.
  const finished = all.some(({ label, text = label, declaration }) => text === typed && !declaration && !typed.endsWith(':'));
  return { start, end, suggestions: finished && !asked ? [] : all };
}
