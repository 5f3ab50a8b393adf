// How IRIs and members are written.

/** @import { Member, Prefixes } from './types.js' */

const plainLocalName = /^(?:[\p{L}\p{N}_](?:[\p{L}\p{N}_.-]*[\p{L}\p{N}_-])?)?$/u;

/**
 * @param {string} iri
 * @param {Prefixes} prefixes
 * @returns {string | undefined} the shortest prefixed name for the IRI
 */
export function prefixedName(iri, prefixes) {
  let best;
  for (const [prefix, namespace] of Object.entries(prefixes)) {
    if (!iri.startsWith(namespace) || !plainLocalName.test(iri.slice(namespace.length))) continue;
    const name = `${prefix}:${iri.slice(namespace.length)}`;
    if (!best || name.length < best.length) best = name;
  }
  return best;
}

/** @type {(iri: string, prefixes: Prefixes) => string} */
export const inQuery = (iri, prefixes) => prefixedName(iri, prefixes) ?? `<${iri}>`;

/**
 * The inverse of inQuery.
 * @param {string} text
 * @param {Prefixes} prefixes
 */
export function expanded(text, prefixes) {
  if (text.startsWith('<')) return text.slice(1, -1);
  const colon = text.indexOf(':');
  return (prefixes[text.slice(0, colon)] ?? '') + text.slice(colon + 1);
}

/** @type {(iri: string, prefixes: Prefixes) => string} */
export const memberName = (iri, prefixes) => prefixedName(iri, prefixes) ?? iri.replace(/^https?:\/\//, '');

/** @type {(iri: string) => string} */
export const localName = (iri) => iri.slice(Math.max(...[...'#/:'].map((mark) => iri.lastIndexOf(mark, iri.length - 2))) + 1);

/** @type {(name: string) => string} */
export const variableFor = (name) => `?${name.replace(/[^\p{L}\p{N}_]/gu, '_')}`;

const kinds = new Map(Object.entries({
  sparql: 'SPARQL', tpf: 'TPF', brtpf: 'brTPF', webapi: 'Web API', bolt: 'Neo4j', graphql: 'GraphQL', file: 'File',
  sql: 'SQL',
}));

/** @type {(member: Member) => string} */
export const kindName = ({ kind }) => kinds.get(kind) ?? kind;

/**
 * The start of a SERVICE clause, after the keyword. It binds the required parameters, or all if none is required.
 * @param {Member} member
 * @param {string} iri
 * @param {Prefixes} prefixes
 * @param {string[]} variables those of the query. A parameter takes one that ends in its name, as ?countryCode for "code".
 */
export function serviceHead(member, iri, prefixes, variables) {
  const required = member.parameters.filter((parameter) => parameter.required);
  const bindings = (required.length > 0 ? required : member.parameters).map(({ name }) => {
    const own = variableFor(name);
    const ending = new RegExp(`(?:_${own.slice(1)}|${own.charAt(1).toUpperCase()}${own.slice(2)})$`);
    const similar = variables.includes(own) ? [] : variables.filter((variable) => ending.test(variable));
    return `${similar.length === 1 ? similar[0] : own} AS ${JSON.stringify(name)}`;
  });
  return inQuery(iri, prefixes) + (bindings.length > 0 ? ` PARAMS(${bindings.join(', ')})` : '');
}

/** @type {Map<string, number>} */
const hues = new Map();

/**
 * The class that gives a member the same colour in every view.
 * @param {string} iri
 */
export function hue(iri) {
  if (!hues.has(iri)) hues.set(iri, hues.size % 6);
  return `hue-${hues.get(iri)}`;
}
