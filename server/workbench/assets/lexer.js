// Cuts a query into tokens, for colours and suggestions. It takes any text; the server is what finds errors.

/** @import { Prefixes } from './types.js' */

/** @typedef {{type: string, text: string, start: number, end: number}} Token */

export const keywords = `SELECT CONSTRUCT DESCRIBE ASK WHERE SERVICE PARAMS SILENT PREFIX BASE VERSION DISTINCT REDUCED FROM
  NAMED GRAPH OPTIONAL UNION MINUS FILTER BIND VALUES UNDEF UNFOLD AS IN NOT EXISTS GROUP ORDER BY HAVING ASC DESC LIMIT
  OFFSET SEPARATOR`.split(/\s+/);

export const functions = `ABS ADJUST AVG BNODE BOUND CEIL COALESCE CONCAT CONTAINS COUNT DATATYPE DAY ENCODE_FOR_URI FLOOR
  FOLD GROUP_CONCAT hasLANG hasLANGDIR HOURS IF IRI isBLANK isIRI isLITERAL isNUMERIC isTRIPLE isURI LANG LANGDIR
  LANGMATCHES LCASE MAX MD5 MIN MINUTES MONTH NOW OBJECT PREDICATE RAND REGEX REPLACE ROUND sameTerm SAMPLE SECONDS SHA1
  SHA256 SHA384 SHA512 STR STRAFTER STRBEFORE STRDT STRENDS STRLANG STRLANGDIR STRLEN STRSTARTS STRUUID SUBJECT SUBSTR SUM
  TIMEZONE TRIPLE TZ UCASE URI UUID YEAR`.split(/\s+/);

/** @type {Map<string, string>} */
const wordTypes = new Map([['A', 'keyword'], ['TRUE', 'number'], ['FALSE', 'number']]);
for (const word of keywords) wordTypes.set(word, 'keyword');
for (const word of functions) wordTypes.set(word.toUpperCase(), 'function');

/** The first rule that matches wins. Strings may be unfinished. */
const rules = Object.entries({
  space: /[ \t\r\n]+/y,
  comment: /#[^\n]*/y,
  string: /("""|''')(?:\\[^]|[^])*?(?:\1|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?/y,
  iri: /<[^\s<>"{}|^`]*>/y,
  variable: /[?$][\p{L}\p{N}\p{M}_]+/uy,
  name: /(?:[\p{L}_][\p{L}\p{N}\p{M}_.-]{0,99})?:(?:\.*(?:[\p{L}\p{N}\p{M}_:%-]|\\.))*/uy,
  language: /@[a-z][a-z0-9-]*/iy,
  number: /\d*\.?\d+(?:e[+-]?\d+)?/iy,
  word: /[\p{L}_][\p{L}\p{N}_]*/uy,
  symbol: /[^]/uy,
});

const sqlKeywords = `SELECT DISTINCT FROM WHERE LEFT CROSS JOIN ON UNION ALL GROUP ORDER BY HAVING ASC DESC LIMIT OFFSET AS AND
  OR NOT IN IS NULL EXISTS ANY LIKE GLOB CASE WHEN THEN ELSE END CAST COLLATE VALUES WITH`.split(/\s+/);

/** For the statements in a plan. Double quotes hold a name, and a backslash is a plain character. */
const sqlRules = Object.entries({
  space: /\s+/y,
  comment: /--[^\n]*/y,
  string: /'[^']*'?/y,
  name: /"[^"]*"?|`[^`]*`?/y,
  variable: /\?\d*|\$\d+/y,
  number: /\d*\.?\d+(?:e[+-]?\d+)?/iy,
  word: /[\p{L}_][\p{L}\p{N}_]*/uy,
  symbol: /[^]/uy,
});

/** @type {(query: string) => Token[]} */
export const tokenize = (query) => cut(query, rules, wordTypes);

/** @type {(statement: string) => Token[]} */
export const tokenizeSQL = (statement) => cut(statement, sqlRules, new Map(sqlKeywords.map((word) => [word, 'keyword'])));

/**
 * @param {string} query
 * @param {[string, RegExp][]} syntax
 * @param {Map<string, string>} words the types of known words, in capitals
 * @returns {Token[]} tokens that cover the whole query
 */
function cut(query, syntax, words) {
  const tokens = [];
  for (let start = 0; start < query.length; ) {
    for (const [type, rule] of syntax) {
      rule.lastIndex = start;
      const text = rule.exec(query)?.[0];
      if (!text) continue;
      const known = type === 'word' ? words.get(text.toUpperCase()) : undefined;
      tokens.push({ type: known ?? type, text, start, end: start + text.length });
      start += text.length;
      break;
    }
  }
  return tokens;
}

/** @type {(tokens: Token[]) => Token[]} */
export const significant = (tokens) => tokens.filter(({ type }) => type !== 'space' && type !== 'comment');

/** @type {(token: Token | undefined, ...words: string[]) => boolean} */
export const is = (token, ...words) => words.includes(token?.text.toUpperCase() ?? '');

/** @type {(tokens: Token[]) => string[]} */
export const variablesOf = (tokens) => [...new Set(tokens.filter(({ type }) => type === 'variable').map(({ text }) => text))];

/**
 * @param {Token[]} tokens
 * @returns {Prefixes} what the query declares
 */
export function declaredPrefixes(tokens) {
  const words = significant(tokens);
  return Object.fromEntries(words.flatMap((token, i) => {
    const [name, iri] = [words[i + 1], words[i + 2]];
    return is(token, 'PREFIX') && name?.type === 'name' && iri?.type === 'iri' ? [[name.text.slice(0, -1), iri.text.slice(1, -1)]] : [];
  }));
}
