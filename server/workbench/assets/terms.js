// Suggests the classes, predicates and values that members hold.

import { count } from './format.js';
import { expanded, inQuery, localName, memberName, prefixedName, variableFor } from './names.js';

/** @import { Outline, Place } from './outline.js' */
/** @import { Suggestion } from './suggest.js' */
/** @import { Holdings, Knowledge, Prefixes } from './types.js' */

const rdfType = 'http://www.w3.org/1999/02/22-rdf-syntax-ns#type';

/**
 * The members that a pattern can match: that of its SERVICE, or else all that need no PARAMS.
 * @param {Place} place
 * @param {Knowledge} known
 * @param {Prefixes} prefixes
 */
function holdingsAt({ service }, { info, catalog }, prefixes) {
  if (!service) return catalog.members.filter(({ parameters }) => parameters.every((p) => !p.required || p.filled));
  if (service.type === 'variable') return catalog.members;
  const iris = info.members.find(({ iris }) => iris.includes(expanded(service.text, prefixes)))?.iris;
  return catalog.members.filter(({ iri }) => iris?.includes(iri));
}

/**
 * @param {Place} place
 * @param {Outline} query
 * @param {Knowledge} known
 * @param {Prefixes} prefixes
 * @returns {Suggestion[]}
 */
export function termsAt(place, { triples }, known, prefixes) {
  /** @type {(token: {text: string}) => string} */
  const iriOf = ({ text }) => (text === 'a' ? rdfType : expanded(text, prefixes));
  /** @type {(iri: string, member: Holdings, facts: (string | false)[]) => Suggestion} */
  const term = (iri, member, facts) => {
    const note = [...facts, !place.service && memberName(member.iri, prefixes)].filter(Boolean).join(' · ');
    const undeclared = Object.entries(known.info.wellKnown).filter(([prefix]) => !Object.hasOwn(prefixes, prefix));
    const name = prefixedName(iri, prefixes) ? undefined : prefixedName(iri, Object.fromEntries(undeclared));
    const prefix = name?.split(':')[0] ?? '';
    const declaration = name && `PREFIX ${prefix}: <${known.info.wellKnown[prefix]}>\n`;
    return { label: name ?? inQuery(iri, prefixes), type: 'name', note, iri, declaration };
  };
  const members = holdingsAt(place, known, prefixes);

  if (place.role === 'predicate') {
    const stated = triples.filter((t) => t.subject === place.subject && iriOf(t.predicate) === rdfType);
    const pointing = triples.filter((t) => t.object.text === place.subject).map((t) => iriOf(t.predicate));
    const classes = stated.length > 0 ? stated.map((t) => iriOf(t.object))
      : known.catalog.members.flatMap((m) => m.predicates.flatMap((p) => (pointing.includes(p.iri) ? p.targets : [])));
    const all = members.flatMap((member) => {
      const fitting = new Set(member.classes.flatMap((c) => (classes.includes(c.iri) ? c.predicates : [])));
      return member.predicates.filter(({ iri }) => iri !== rdfType).map(({ iri, datatypes, targets, triples }) => ({
        ...term(iri, member, [[...datatypes, ...targets].slice(0, 2).map(localName).join(', '),
          triples !== undefined && count(triples, 'triple')]),
        fits: fitting.has(iri),
      }));
    });
    const someFit = all.some(({ fits }) => fits);
    const type = members.some((member) => member.classes.length > 0) ? [{ label: 'a', type: 'keyword', note: 'has the class' }] : [];
    return [...all.map((suggestion) => ({ ...suggestion, spare: someFit && !suggestion.fits })), ...type];
  }
  if (place.role !== 'object' || !place.predicate || place.predicate.type === 'variable') return [];
  const predicate = iriOf(place.predicate);
  if (predicate === rdfType) {
    return members.flatMap((member) => member.classes.map(({ iri, instances }) =>
      term(iri, member, [instances === undefined ? 'class' : count(instances, 'instance')])));
  }
  const samples = members.flatMap((member) => member.predicates.find(({ iri }) => iri === predicate)?.samples ?? []);
  return [
    { label: variableFor(localName(predicate)), type: 'variable', note: 'variable' },
    ...samples.map((sample) => (/^<[^<]/.test(sample)
      ? { label: inQuery(sample.slice(1, -1), prefixes), type: 'name', note: 'sample value' }
      : { label: sample, type: 'string', note: 'sample value' })),
  ];
}
