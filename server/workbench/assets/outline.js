// Follows a query's structure far enough to say what belongs at a place in it. It takes unfinished queries.

import { is, significant } from './lexer.js';

/** @import { Token } from './lexer.js' */

/**
 * @typedef {object} Place
 * @property {'query' | 'group' | 'template' | 'values' | 'brackets' | 'node'} within "node" is [ … ]
 * @property {'subject' | 'predicate' | 'object' | 'end' | 'clause'} role what comes next. "end" follows an object, and
 *   "clause" a keyword such as SERVICE or FILTER.
 * @property {number} depth how many braces are open
 * @property {Token} [service] the name in the enclosing SERVICE
 * @property {string} [subject]
 * @property {Token} [predicate]
 * @property {Token} [keyword] the last one that starts a clause
 * @property {Token} [target] the name after that keyword
 */
/** @typedef {{subject: string, predicate: Token, object: Token}} Triple */

const clauseWords = 'SERVICE GRAPH FILTER BIND VALUES OPTIONAL MINUS UNION UNFOLD CONSTRUCT WHERE EXISTS'.split(' ');

/** @type {(token: Token) => boolean} */
const isTerm = ({ type, text }) => ['iri', 'name', 'variable', 'string', 'number'].includes(type) || text === 'a';

/**
 * The place inside an opening bracket, and the one after its closing bracket.
 * @param {Place} place
 * @param {Token} token
 * @returns {[inside: Place, after: Place]}
 */
function enter(place, token) {
  const { depth, service, keyword, role } = place;
  const between = /** @type {Place} */ ({ within: place.within, role: 'subject', depth, service });
  const subject = `[${token.start}`;
  if (token.text === '{') {
    const within = is(keyword, 'VALUES') ? 'values' : is(keyword, 'CONSTRUCT') ? 'template' : 'group';
    return [{ within, role: 'subject', depth: depth + 1, service: is(keyword, 'SERVICE') ? place.target : service }, between];
  }
  /** @type {Place} */
  const after = role === 'clause' ? (is(keyword, 'SERVICE', 'VALUES') ? place : between)
    : role === 'subject' ? { ...place, role: 'predicate', subject }
      : { ...place, role: role === 'predicate' ? 'object' : 'end' };
  return [{ within: token.text === '[' ? 'node' : 'brackets', role: 'predicate', depth, service, subject }, after];
}

/**
 * The place after a token that is no bracket.
 * @param {Place} place
 * @param {Token} token
 * @param {Token} [previous]
 * @returns {Place}
 */
function advance(place, token, previous) {
  const { role, within } = place;
  if (within === 'values' || within === 'brackets') return place;
  if (is(token, 'SELECT')) return { ...place, within: 'query' };
  if (is(token, ...clauseWords)) return { ...place, role: 'clause', keyword: token, target: undefined };
  if (role === 'clause') return isTerm(token) && !place.target ? { ...place, target: token } : place;
  if (is(token, '.')) return { ...place, role: 'subject' };
  if (is(token, ';')) return { ...place, role: 'predicate' };
  if (is(token, ',')) return { ...place, role: 'object' };
  if (is(token, '/', '|') && role === 'object') return { ...place, role: 'predicate', subject: undefined };
  if (!isTerm(token) || (is(previous, '^') && role === 'end')) return place;
  if (role === 'subject') return { ...place, role: 'predicate', subject: token.text };
  return role === 'predicate' ? { ...place, role: 'object', predicate: token } : { ...place, role: 'end' };
}

/** @param {Token[]} tokens */
export function outline(tokens) {
  const words = significant(tokens);
  /** @type {Place} */
  let place = { within: 'query', role: 'subject', depth: 0 };
  /** @type {Place[]} */
  const afterClosing = [];
  /** @type {Triple[]} */
  const triples = [];
  /** The place before each word. */
  const places = words.map((word, i) => {
    const before = place;
    const { role, subject, predicate } = place;
    if (role === 'object' && subject && predicate && isTerm(word)) triples.push({ subject, predicate, object: word });
    if (is(word, '{', '(', '[')) {
      const [inside, after] = enter(place, word);
      afterClosing.push(after);
      place = inside;
    } else if (is(word, '}', ')', ']')) {
      // A brace also closes the brackets that were left open in it.
      do place = afterClosing.pop() ?? place;
      while (word.text === '}' && place.depth === before.depth && afterClosing.length > 0);
    } else {
      place = advance(place, word, words[i - 1]);
    }
    return before;
  });
  return {
    words,
    places,
    triples,
    /** @param {number} offset */
    at(offset) {
      const found = words.findIndex((word) => word.end > offset);
      const i = found < 0 ? words.length : found;
      return { ...(places[i] ?? place), previous: words[i - 1], next: words[i] };
    },
  };
}

/** @typedef {ReturnType<typeof outline>} Outline */

/** @type {(place: Place) => boolean} whether triple patterns are written there */
export const takesTriples = ({ within, role }) => ['group', 'template', 'node'].includes(within) && role !== 'clause';
