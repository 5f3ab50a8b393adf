// Every request as a bar over the time of the query, in one track for each member.

import { byId, clamp, element, placeholder } from './dom.js';
import { bytes, count, duration, number } from './format.js';
import { hue, memberName } from './names.js';

/** @import { MemberStats, Prefixes, RequestStats, Stats } from './types.js' */

/**
 * Puts each request into the first lane that is free when it starts to wait.
 * @param {RequestStats[]} requests in that order
 */
function lanesOf(requests) {
  /** @type {number[]} */
  const busyUntil = [];
  const lanes = requests.map(({ queued, ended }) => {
    const free = busyUntil.findIndex((time) => time <= queued);
    const lane = free < 0 ? busyUntil.length : free;
    busyUntil[lane] = ended;
    return lane;
  });
  return { lanes, laneCount: Math.max(busyUntil.length, 1) };
}

/**
 * Round times from 0 to total.
 * @param {number} total
 */
function ticks(total) {
  const power = 10 ** Math.floor(Math.log10(total / 8));
  const step = power * ([1, 2, 5].find((factor) => total / (power * factor) <= 8) ?? 10);
  return Array.from({ length: Math.ceil((0.94 * total) / step) }, (_, i) => i * step);
}

/** @param {MemberStats} member */
function totals({ requests, rows, bytes: size, queued, busy, retries, failures }) {
  const trouble = [
    failures > 0 && `${number(failures)} failed`,
    retries > 0 && count(retries, 'retry', 'retries'),
    // Every request waits a few microseconds.
    queued > Math.max(busy / 10, 1e6) && `${duration(queued)} queued`,
  ].filter(Boolean);
  return [
    element('span', {}, `${count(requests, 'request')} · ${count(rows, 'row')} · ${bytes(size)}`),
    ...(trouble.length > 0 ? [element('span', { class: 'trouble' }, trouble.join(' · '))] : []),
  ];
}

/** @param {RequestStats} request */
function aboutRequest({ summary, queued, started, ended, status, bytes: size, failure }) {
  const facts = [`at ${duration(queued)}`, `queued ${duration(started - queued)}`, `took ${duration(ended - started)}`, status && `status ${status}`, bytes(size)];
  return [
    element('code', {}, summary),
    element('div', {}, facts.filter(Boolean).join(' · '), element('span', { class: 'failure' }, failure ? ` · ${failure}` : '')),
  ];
}

function legend() {
  const keys = { '': 'under way', waiting: "waiting for the member's limit", failed: 'failed', planning: 'planning', 'first-row': 'first row' };
  return [
    element('div', { class: 'legend' }, ...Object.entries(keys).map(([name, text]) => element('span', {}, element('i', { class: name }), text))),
    element('div', { class: 'hint' }, 'A request appears when it has ended. For its details, point at it or use the arrow keys in its track.'),
  ];
}

export class TimelineView {
  #panel = byId('timeline', HTMLElement);
  #tracks = element('div', { class: 'tracks', tabindex: -1 });
  #detail = element('div', { class: 'request', 'aria-live': 'polite' });

  /** @param {string} hint */
  clear(hint) {
    this.#detail.replaceChildren(...legend());
    this.#panel.replaceChildren(placeholder('No requests', hint));
  }

  /**
   * @param {Stats} stats
   * @param {Prefixes} prefixes
   */
  show(stats, prefixes) {
    if (stats.members.length === 0) {
      this.clear('No request to a member has ended.');
      return;
    }
    const total = stats.requests.reduce((most, { ended }) => Math.max(most, ended), stats.total);
    /** @type {(part: HTMLElement, from: number, to?: number) => HTMLElement} */
    const during = (part, from, to) => {
      part.style.left = `${(100 * from) / total}%`;
      if (to !== undefined) part.style.width = `${(100 * (to - from)) / total}%`;
      return part;
    };
    const marks = () => [
      during(element('i', { class: 'planning' }), 0, stats.planning),
      ...ticks(total).map((time) => during(element('i', { class: 'tick' }), time)),
      ...(stats.firstRow > 0 ? [during(element('i', { class: 'first-row' }), stats.firstRow)] : []),
    ];
    const phases = `Planning ${duration(stats.planning)}${stats.firstRow > 0 ? ` · first row ${duration(stats.firstRow)}` : ''}`;
    const unlisted = stats.members.reduce((sum, { requests }) => sum + requests, 0) - stats.requests.length;
    /** @type {(member: MemberStats) => number} */
    const firstAsked = ({ member }) => stats.requests.find((request) => request.member === member)?.queued ?? total;
    const focused = this.#tracks.querySelector(':focus')?.ariaLabel;

    this.#tracks.replaceChildren(
      element('div', { class: 'axis' }, element('div', { class: 'who' }, phases),
        element('div', { class: 'track' }, ...ticks(total).map((time) => during(element('span', {}, time > 0 ? duration(time) : '0'), time)))),
      ...stats.members.toSorted((a, b) => firstAsked(a) - firstAsked(b)).map((member) => {
        const name = memberName(member.member, prefixes);
        const track = this.#track(stats.requests.filter((request) => request.member === member.member), during);
        track.ariaLabel = `Requests to ${name}`;
        track.prepend(...marks());
        return element('div', { class: `band ${hue(member.member)}` },
          element('div', { class: 'who' }, element('strong', { title: member.member }, name), ...totals(member)), track);
      }),
      ...(unlisted > 0 ? [element('p', { class: 'note' }, `The picture leaves out the last ${count(unlisted, 'request')}. The totals include them.`)] : []));
    if (!this.#tracks.isConnected) this.#panel.replaceChildren(this.#tracks, this.#detail);
    for (const track of this.#tracks.querySelectorAll('div')) {
      if (focused && track.ariaLabel === focused) track.focus({ preventScroll: true });
    }
  }

  /**
   * @param {RequestStats[]} requests
   * @param {(part: HTMLElement, from: number, to: number) => HTMLElement} during places a part in the track
   */
  #track(requests, during) {
    const { lanes, laneCount } = lanesOf(requests);
    const laneHeight = clamp(140 / laneCount, 2, 20);
    const track = element('div', { class: 'track', tabindex: 0, role: 'group' });
    track.style.setProperty('--lane', `${laneHeight}px`);
    track.style.setProperty('--lanes', String(laneCount));
    let chosen = -1;
    /** @param {number} index */
    const choose = (index) => {
      bars[chosen]?.classList.remove('chosen');
      chosen = index;
      bars[chosen]?.classList.add('chosen');
      const request = requests[chosen];
      this.#detail.replaceChildren(...(request ? aboutRequest(request) : legend()));
    };
    const bars = requests.map(({ queued, started, ended, failure }, i) => {
      const bar = during(element('div', { class: failure ? 'bar failed' : 'bar' }), queued, ended);
      bar.style.top = `${8 + (lanes[i] ?? 0) * laneHeight}px`;
      bar.style.setProperty('--waited', `${(100 * (started - queued)) / Math.max(ended - queued, 1)}%`);
      bar.onpointerenter = () => choose(i);
      return bar;
    });
    track.append(...bars);
    track.onfocus = () => choose(Math.max(chosen, 0));
    track.onblur = () => choose(-1);
    track.onpointerleave = () => track.matches(':focus') || choose(-1);
    track.onkeydown = (event) => {
      const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Home: -Infinity, End: Infinity }[event.key];
      if (!step) return;
      event.preventDefault();
      choose(clamp(chosen + step, 0, requests.length - 1));
    };
    return track;
  }
}
