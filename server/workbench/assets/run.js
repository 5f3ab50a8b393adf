// One run of a query, from the request to its outcome.

import * as api from './api.js';
import { element, placeholder } from './dom.js';
import { count, duration, number } from './format.js';
import { Table } from './table.js';

/** @import { Notice, Output, State } from './output.js' */
/** @import { End, Head, Prefixes, Report, Verdict } from './types.js' */

/** Browsers cannot scroll an element that is much higher than this many rows. */
const mostRows = 500_000;
const mostCharacters = 200e6;
/** How long the server has to confirm a cancellation before the connection is dropped. */
const patience = 3000;

export class Run {
  /** @type {Head | undefined} */
  head;
  #query;
  #prefixes;
  /** @type {Output | undefined} */
  #output;
  #connection = new AbortController();
  #began = performance.now();
  /** @type {Table | undefined} */
  #table;
  /** @type {Report | undefined} */
  #report;
  /** Whether the table has had to leave rows out. */
  #full = false;

  /**
   * @param {string} query
   * @param {Prefixes} prefixes
   * @param {Output} output
   */
  constructor(query, prefixes, output) {
    this.#query = query;
    this.#prefixes = prefixes;
    this.#output = output;
  }

  /**
   * @param {'run' | 'explain'} mode
   * @param {() => Promise<Verdict>} check marks a fault in the editor
   */
  async perform(mode, check) {
    const state = mode === 'run' ? 'running' : 'planning';
    this.#output?.clear('The query is being planned.');
    this.#output?.showNotices([]);
    this.#output?.showAnswer(mode === 'run' ? placeholder('Waiting for the answer…') : placeholder('No results', 'Explain plans a query without running it.'));
    this.#showState(state);
    const clock = setInterval(() => this.#showState(state), 100);
    /** @type {End | undefined} */
    let end;
    try {
      if (mode === 'run') end = await this.#read();
      else this.#showReport(await api.explain(this.#query, this.#connection.signal));
    } catch (error) {
      const refused = error instanceof api.Refusal && error.status === 400;
      const cause = (refused && (await check()).problem?.message) || api.causeOf(error);
      end = this.#connection.signal.aborted ? { outcome: 'cancelled' } : { outcome: 'failed', cause };
    }
    clearInterval(clock);
    this.#finish(end);
  }

  /** Asks the server to stop, so that its last report still arrives. */
  cancel() {
    if (this.head) api.cancel(this.head.id).catch(() => this.#connection.abort());
    setTimeout(() => this.#connection.abort(), this.head ? patience : 0);
  }

  /** Stops at once and leaves the output to another run. */
  abandon() {
    this.#output = undefined;
    this.#connection.abort();
  }

  /** @returns {Promise<End>} */
  async #read() {
    let characters = 0;
    for await (const [{ head, rows, report, end }, length] of await api.run(this.#query, this.#connection.signal)) {
      if (head) {
        this.head = head;
        this.#table = new Table(head.form === 'triples' ? ['subject', 'predicate', 'object'] : (head.vars ?? []).map((name) => `?${name}`), this.#prefixes);
      }
      if (rows && this.#table && !this.#full) {
        const room = characters < mostCharacters ? mostRows - this.#table.rows.length : 0;
        characters += length;
        if (this.#table.rows.length === 0) this.#output?.showAnswer(this.#table.view);
        this.#table.add(rows.slice(0, room));
        this.#full = rows.length > room;
        if (this.#full) this.cancel();
      }
      if (report) this.#showReport(report);
      if (end) return end;
    }
    throw new Error('The connection to the server ended before the answer did.');
  }

  /** @param {Report} report */
  #showReport(report) {
    this.#report = report;
    this.#output?.showReport(report, this.#prefixes);
    this.#output?.showNotices(this.#warnings());
  }

  /** @returns {Notice[]} */
  #warnings() {
    return (this.#report?.warnings ?? []).map((text) => ({ level: 'warning', title: 'Warning', text }));
  }

  /** @param {State} state */
  #showState(state) {
    const stats = this.#report?.stats;
    const settled = stats && state !== 'running' && !this.#connection.signal.aborted;
    const figures = [duration(settled ? stats.total : Math.round(performance.now() - this.#began) * 1e6)];
    if (this.#table && this.head?.form !== 'boolean') figures.unshift(count(this.#table.rows.length, this.head?.form === 'triples' ? 'triple' : 'row'));
    if (stats) figures.push(count(stats.members.reduce((sum, { requests }) => sum + requests, 0), 'request'));
    this.#output?.showState(state, state === 'failed' && !stats ? [] : figures);
  }

  /** @param {End} [end] is absent after a plan */
  #finish(end) {
    const state = this.#full ? 'stopped' : (end?.outcome ?? 'planned');
    const rows = this.#table?.rows.length ?? 0;
    const short = rows > 0 ? 'The rows so far are not the whole answer.' : '';
    /** @type {Partial<Record<State, Notice>>} */
    const notices = {
      failed: { level: 'error', title: 'The query failed', text: `${end?.cause}\n${short}`.trim() },
      partial: { level: 'warning', title: 'The answer is partial', text: 'The warnings say what was left out.' },
      cancelled: rows > 0 ? { level: 'warning', title: 'Cancelled', text: short } : undefined,
      stopped: { level: 'warning', title: 'The table is full', text: `The query was stopped after ${number(rows)} rows. A download has the whole answer.` },
    };
    const notice = notices[state];
    this.#output?.showNotices([...(notice ? [notice] : []), ...this.#warnings()]);
    this.#showState(state);
    if (!this.#report) this.#output?.clear(this.head ? 'The query ended before its first report.' : 'The query was not planned.');
    if (end?.boolean !== undefined) {
      const answer = placeholder(String(end.boolean), state === 'complete' ? `The pattern has ${end.boolean ? 'a' : 'no'} solution.` : 'It rests on part of the data, and may be wrong.');
      this.#output?.showAnswer(element('div', { class: `boolean ${end.boolean}` }, answer));
    } else if (end && rows === 0) {
      this.#output?.showAnswer(state === 'complete' ? placeholder('No results', 'The query ran to its end, and nothing matches.') : placeholder('No rows', 'The query did not give a whole answer, so there may be matches.'));
    }
  }
}
