// What the requests of a run carried, and which member the run waits for.

import { element } from './dom.js';
import { bytes, count, duration, number } from './format.js';
import { inQuery } from './names.js';

/** @import { Prefixes, Request } from './types.js' */

/** A member is called slow only after so many nanoseconds. */
const noticeable = 1e9;

/**
 * The member that has kept the run waiting: for the oldest open request, or else for over half of the run's time.
 * @param {Request[]} requests in the order in which they began
 * @param {number} now
 * @param {boolean} isActive
 * @returns {{member: string, time: number, open?: Request} | undefined}
 */
export function slowest(requests, now, isActive) {
  const open = requests.find(({ ended }) => !ended);
  if (isActive && open && now - open.queued > noticeable) return { member: open.member, time: now - open.queued, open };
  /** @type {Map<string, {member: string, time: number, until: number}>} */
  const waits = new Map();
  for (const { member, queued, ended = now } of requests) {
    const { time, until } = waits.get(member) ?? { time: 0, until: 0 };
    waits.set(member, { member, time: time + Math.max(ended - Math.max(queued, until), 0), until: Math.max(until, ended) });
  }
  const [most] = [...waits.values()].sort((a, b) => b.time - a.time);
  return most && most.time > Math.max(noticeable, now / 2) ? most : undefined;
}

/**
 * @param {Request} request
 * @param {Prefixes} prefixes
 * @returns {string} its keys or arguments
 */
export function cargoOf({ keys = 0, names = [], sample = [] }, prefixes) {
  if (keys === 0) return '';
  /** @type {(term: string) => string} */
  const short = (term) => term.replace(/<([^<>\s"]*)>$/, (_, iri) => inQuery(iri, prefixes));
  if (!names[0]?.startsWith('?')) return names.map((name, i) => `${name} = ${short(sample[0]?.[i] ?? '')}`).join(', ');
  const listed = sample.map((key) => (key.length > 1 ? `(${key.map(short).join(' ')})` : short(key[0] ?? '')));
  const rest = keys > sample.length ? ` and ${number(keys - sample.length)} more` : '';
  return `${count(keys, 'key')} for ${names.join(' ')}: ${listed.join(', ')}${rest}`;
}

/**
 * @param {Request} request
 * @param {number} now
 * @param {boolean} isActive whether the run goes on
 * @param {Prefixes} prefixes
 */
export function aboutRequest(request, now, isActive, prefixes) {
  const { summary, queued, started, ended, status, bytes: size, failure, shared, step, parameters = [] } = request;
  const verb = ended ? 'took' : isActive ? 'running for' : 'given up after';
  const facts = [
    `at ${duration(queued)}`,
    shared ? 'shared with another request' : `queued ${duration((started ?? ended ?? now) - queued)}`,
    started ? `${verb} ${duration((ended ?? now) - started)}` : 'not sent',
    status && `status ${status}`,
    ended && started && !shared && bytes(size),
  ];
  const cargo = cargoOf(request, prefixes);
  return [
    element('div', {}, element('code', {}, summary), step ? '' : element('span', { class: 'tag', title: 'It asks for a count, a sample or a schema' }, 'probe')),
    element('div', { class: 'facts' }, facts.filter(Boolean).join(' · '), element('span', { class: 'failure' }, failure ? ` · ${failure}` : '')),
    ...(cargo ? [element('code', { class: 'cargo' }, cargo)] : []),
    ...parameters.map((parameter) => element('code', { class: 'parameter' }, parameter)),
  ];
}
