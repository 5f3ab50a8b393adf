// One run of a query, from the request to its outcome.

import * as api from './api.js';
import { Chart } from './chart.js';
import { Table } from './table.js';

/** @import { Cell, End, Head, Notice, Prefixes, Report, Request } from './types.js' */

/** Browsers cannot scroll an element that is much higher than this many rows. */
const mostRows = 500_000;
const mostCharacters = 200e6;
/** How long the server has to confirm a cancellation before the connection is dropped. */
const patience = 3000;

export const stateNames = {
  running: 'Running', planning: 'Planning', planned: 'Planned', complete: 'Complete', warned: 'Complete with warnings',
  partial: 'Partial', cancelled: 'Cancelled', stopped: 'Stopped', failed: 'Failed',
};

/** Sends "change" as it goes on. */
export class Run extends EventTarget {
  /** @type {keyof typeof stateNames} */
  state;
  /** @type {Head | undefined} */
  head;
  /** @type {Table | undefined} */
  table;
  /** @type {Chart | undefined} */
  chart;
  /** @type {Report | undefined} */
  report;
  /** @type {Request[]} by their ids */
  requests = [];
  /** @type {End | undefined} */
  end;
  /** @type {Notice | undefined} what there is to say of its last download */
  downloadNotice;
  #connection = new AbortController();
  #began = performance.now();
  /** @type {number | undefined} */
  #took;
  #characters = 0;
  /** Whether the table has had to leave rows out. */
  #full = false;
  #cancelled = false;

  /**
   * @param {string} query
   * @param {Prefixes} prefixes
   * @param {'run' | 'explain'} mode
   * @param {Run} [previous] is stopped first, or this run would share its requests that hang
   */
  constructor(query, prefixes, mode, previous) {
    super();
    this.query = query;
    this.prefixes = prefixes;
    this.state = mode === 'run' ? 'running' : 'planning';
    this.ended = this.#perform(mode, previous);
  }

  get isActive() {
    return !this.end;
  }

  /** In nanoseconds. */
  get elapsed() {
    return this.#took ?? Math.round(performance.now() - this.#began) * 1e6;
  }

  /** Asks the server to stop, so that its last report still arrives, and waits for the end. */
  async cancel() {
    if (this.isActive && !this.#cancelled) {
      this.#cancelled = true;
      this.#askToStop();
      setTimeout(() => this.#connection.abort(), patience);
    }
    await this.ended;
  }

  /** The first report brings the run's id. */
  #askToStop() {
    if (this.report) api.cancel(this.report.id).catch(() => this.#connection.abort());
  }

  changed() {
    this.dispatchEvent(new Event('change'));
  }

  /**
   * @param {'run' | 'explain'} mode
   * @param {Run} [previous]
   * @returns {Promise<void>}
   */
  async #perform(mode, previous) {
    const clock = setInterval(() => this.changed(), 100);
    /** @type {End} */
    let end;
    try {
      await previous?.cancel();
      end = this.#cancelled ? { outcome: 'cancelled' } : await this.#read(mode);
    } catch (error) {
      end = this.#connection.signal.aborted ? { outcome: 'cancelled' } : { outcome: 'failed', cause: api.causeOf(error) };
    }
    clearInterval(clock);
    this.#took ??= this.elapsed;
    this.end = end;
    this.state = this.#full ? 'stopped' : end.outcome === 'complete' && this.report?.warnings ? 'warned' : end.outcome;
    this.table?.finish();
    this.changed();
  }

  /**
   * @param {'run' | 'explain'} mode
   * @returns {Promise<End>}
   */
  async #read(mode) {
    for await (const [{ head, rows, report, end }, length] of await api.follow(mode, this.query, this.#connection.signal)) {
      if (head) this.#begin(head);
      if (rows) this.#add(rows, length);
      if (report) {
        const isFirst = !this.report;
        this.report = report;
        for (const request of report.requests) this.requests[request.id] = request;
        if (isFirst && this.#cancelled) this.#askToStop();
      }
      if (end) {
        this.#took = report?.elapsed;
        return end;
      }
      this.changed();
    }
    throw new Error('The connection to the server ended before the answer did.');
  }

  /** @param {Head} head */
  #begin(head) {
    this.head = head;
    if (head.form === 'boolean') return;
    const isGraph = head.form === 'triples';
    this.table = new Table(isGraph ? ['subject', 'predicate', 'object'] : (head.vars ?? []).map((name) => `?${name}`), this.prefixes);
    this.table.addEventListener('change', () => this.changed());
    this.chart = new Chart(this.table, isGraph);
  }

  /**
   * @param {Cell[][]} rows
   * @param {number} characters
   */
  #add(rows, characters) {
    if (!this.table || this.#full) return;
    const room = this.#characters < mostCharacters ? mostRows - this.table.rows.length : 0;
    this.#characters += characters;
    this.table.add(rows.slice(0, room));
    this.#full = rows.length > room;
    if (this.#full) void this.cancel();
  }
}
