// Every request as a bar over the time of the query, in one track for each member.

import { byId, clamp, element, placeholder } from './dom.js';
import { bytes, count, duration, number } from './format.js';
import { hue, memberName } from './names.js';
import { aboutRequest, slowest } from './requests.js';
import { roundStep } from './scale.js';

/** @import { Run } from './run.js' */
/** @import { MemberStats, Request } from './types.js' */
/** @typedef {(part: HTMLElement, from: number, to?: number) => HTMLElement} During places a part in a track */

/** As in the server's journal. */
const mostRequests = 10_000;

/**
 * Puts each request into the first lane that is free when it starts to wait.
 * @param {Request[]} requests in that order
 */
function lanesOf(requests) {
  /** @type {number[]} */
  const busyUntil = [];
  const lanes = requests.map(({ queued, ended = Infinity }) => {
    const free = busyUntil.findIndex((time) => time <= queued);
    const lane = free < 0 ? busyUntil.length : free;
    busyUntil[lane] = ended;
    return lane;
  });
  return { lanes, laneCount: Math.max(busyUntil.length, 1) };
}

/**
 * @param {Request[]} requests
 * @param {MemberStats | undefined} stats are absent until there is a plan, and count only requests that have ended
 * @param {boolean} isActive
 */
function totals(requests, stats, isActive) {
  const { rows = 0, bytes: size = 0, queued = 0, busy = 0, retries = 0, failures = 0, cacheHits = 0 } = stats ?? {};
  const open = requests.filter(({ ended }) => !ended).length;
  const trouble = [
    isActive && open > 0 && `${number(open)} under way`,
    failures > 0 && `${number(failures)} failed`,
    retries > 0 && count(retries, 'retry', 'retries'),
    // Every request waits a few microseconds.
    queued > Math.max(busy / 10, 1e6) && `${duration(queued)} queued`,
  ];
  const facts = [
    count(Math.max(requests.length, stats?.requests ?? 0), 'request'), cacheHits > 0 && `${number(cacheHits)} cached`,
    count(rows, 'row'), bytes(size),
  ];
  return [element('span', {}, facts.filter(Boolean).join(' · ')), element('span', { class: 'trouble' }, trouble.filter(Boolean).join(' · '))];
}

function legend() {
  const keys = {
    '': 'request', probe: 'probe', open: 'under way', waiting: "waiting for the member's limit", failed: 'failed',
    planning: 'planning', 'first-row': 'first row',
  };
  return element('div', { class: 'legend' }, ...Object.entries(keys).map(([name, text]) => element('span', {}, element('i', { class: name }), text)));
}

export class TimelineView {
  #panel = byId('timeline', HTMLElement);
  #tracks = element('div', { class: 'tracks', tabindex: -1 });
  #axis = element('div', { class: 'axis' });
  #note = element('p', { class: 'note' });
  /** @type {Map<string, {who: HTMLElement, track: HTMLElement}>} They last as long as the run, and so keep the focus. */
  #bands = new Map();
  #detail = element('div', { class: 'request', tabindex: 0, role: 'region', 'aria-label': 'The chosen request' });
  /** @type {Run | undefined} */
  #run;
  /** @type {number | undefined} the id of the request that the details are about */
  #chosen;

  /** @param {Run} [run] */
  show(run) {
    if (run !== this.#run) {
      this.#chosen = undefined;
      this.#bands.clear();
      this.#tracks.replaceChildren(this.#axis, this.#note, legend());
    }
    this.#run = run;
    const stats = run?.report?.members ?? [];
    const members = [...new Set([...(run?.requests ?? []), ...stats].map(({ member }) => member))];
    if (!run?.report || members.length === 0) {
      this.#panel.replaceChildren(placeholder('No requests', run ? 'No member has been asked.' : 'Run or explain a query first.'));
      return;
    }
    const { elapsed: total, planning, firstRow } = run.report;
    /** @type {During} */
    const during = (part, from, to) => {
      part.style.left = `${(100 * from) / total}%`;
      if (to !== undefined) part.style.width = `${(100 * (to - from)) / total}%`;
      return part;
    };
    const step = roundStep(total, clamp(Math.floor(this.#panel.clientWidth / 110), 3, 8));
    const ticks = Array.from({ length: Math.ceil((0.9 * total) / step) }, (_, i) => i * step);
    const marks = () => [
      during(element('i', { class: 'planning' }), 0, planning || total),
      ...ticks.map((time) => during(element('i', { class: 'tick' }), time)),
      ...(firstRow > 0 ? [during(element('i', { class: 'first-row' }), firstRow)] : []),
    ];
    const phases = `Planning ${duration(planning || total)}${firstRow > 0 ? ` · first row ${duration(firstRow)}` : ''}`;
    const slow = slowest(run.requests, total, run.isActive);

    this.#axis.replaceChildren(element('div', { class: 'who' }, phases),
      element('div', { class: 'track' }, ...ticks.map((time) => during(element('span', {}, time > 0 ? duration(time) : '0'), time))));
    for (const member of members) {
      const name = memberName(member, run.prefixes);
      const { who, track } = this.#bands.get(member) ?? this.#addBand(member, name);
      const requests = run.requests.filter((request) => request.member === member);
      who.parentElement?.classList.toggle('slow', member === slow?.member);
      who.replaceChildren(element('strong', { title: member }, name),
        ...totals(requests, stats.find((some) => some.member === member), run.isActive));
      track.replaceChildren(...marks());
      this.#fill(track, requests, total, run.isActive, during);
    }
    this.#note.textContent = run.requests.length < mostRequests ? '' : `The picture has the first ${number(mostRequests)} requests. The totals count all.`;
    if (!this.#tracks.isConnected) this.#panel.replaceChildren(this.#tracks, this.#detail);
    this.#describe();
  }

  /**
   * @param {string} member
   * @param {string} name
   */
  #addBand(member, name) {
    const who = element('div', { class: 'who' });
    const track = element('div', { class: 'track', tabindex: 0, role: 'group', 'aria-label': `Requests to ${name}` });
    this.#note.before(element('div', { class: `band ${hue(member)}` }, who, track));
    this.#bands.set(member, { who, track });
    return { who, track };
  }

  /** Until the user chooses a request, the details are about the one that the run waits for. */
  #describe() {
    const run = this.#run;
    if (!run?.report) return;
    const request = run.requests[this.#chosen ?? -1] ?? slowest(run.requests, run.report.elapsed, run.isActive)?.open;
    this.#tracks.querySelector('.chosen')?.classList.remove('chosen');
    this.#tracks.querySelector(`[data-request="${request?.id}"]`)?.classList.add('chosen');
    this.#detail.replaceChildren(...(request ? aboutRequest(request, run.report.elapsed, run.isActive, run.prefixes)
      : [element('div', { class: 'hint' }, 'To see what a request carried, point at its bar or use the arrow keys in its track.')]));
  }

  /**
   * @param {HTMLElement} track
   * @param {Request[]} requests
   * @param {number} now
   * @param {boolean} isActive
   * @param {During} during
   */
  #fill(track, requests, now, isActive, during) {
    const { lanes, laneCount } = lanesOf(requests);
    const laneHeight = clamp(140 / laneCount, 2, 20);
    track.style.setProperty('--lane', `${laneHeight}px`);
    track.style.setProperty('--lanes', String(laneCount));
    const position = () => requests.findIndex(({ id }) => id === this.#chosen);
    /** @param {number} index */
    const choose = (index) => {
      this.#chosen = requests[clamp(index, 0, requests.length - 1)]?.id;
      this.#describe();
    };
    track.append(...requests.map(({ id, queued, started, ended, failure, step }, i) => {
      const kinds = ['bar', failure && 'failed', !step && 'probe', !ended && isActive && 'open'].filter(Boolean);
      const end = ended ?? now;
      const bar = during(element('div', { class: kinds.join(' '), 'data-request': id }), queued, end);
      bar.style.top = `${8 + (lanes[i] ?? 0) * laneHeight}px`;
      bar.style.setProperty('--waited', `${(100 * ((started ?? end) - queued)) / Math.max(end - queued, 1)}%`);
      bar.onpointermove = bar.onpointerdown = () => choose(i);
      return bar;
    }));
    track.onfocus = () => choose(position());
    track.onkeydown = (event) => {
      const move = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Home: -Infinity, End: Infinity }[event.key];
      if (!move) return;
      event.preventDefault();
      choose(position() + move);
    };
  }
}
