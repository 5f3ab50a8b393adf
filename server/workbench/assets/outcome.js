// Puts the state of a run into words.

import { element, placeholder } from './dom.js';
import { count, duration, number } from './format.js';

/** @import { Run } from './run.js' */
/** @import { Notice } from './types.js' */

/** @param {Run} run */
export function figuresOf({ table, head, report, requests, elapsed, state }) {
  if (state === 'failed' && !report) return [];
  const ended = report?.members?.reduce((sum, member) => sum + member.requests, 0) ?? 0;
  return [
    ...(table ? [count(table.rows.length, head?.form === 'triples' ? 'triple' : 'row')] : []),
    duration(elapsed),
    ...(report ? [count(Math.max(requests.length, ended), 'request')] : []),
  ];
}

/**
 * @param {Run} run
 * @returns {Notice[]}
 */
export function noticesOf({ state, table, end, report, downloadNotice }) {
  const rows = table?.rows.length ?? 0;
  const short = rows > 0 ? 'The rows so far are not the whole answer.' : '';
  /** @type {Partial<Record<Run['state'], Notice>>} */
  const byState = {
    failed: { level: 'error', title: 'The query failed', text: `${end?.cause}\n${short}`.trim() },
    partial: { level: 'warning', title: 'The answer is partial', text: 'The warnings say what was left out.' },
    cancelled: rows > 0 ? { level: 'warning', title: 'Cancelled', text: short } : undefined,
    stopped: {
      level: 'warning', title: 'The table is full',
      text: `The query was stopped after ${number(rows)} rows. Download can run it again for the whole answer.`,
    },
  };
  /** @type {Notice[]} */
  const warnings = (report?.warnings ?? []).map((text) => ({ level: 'warning', title: 'Warning', text }));
  return [downloadNotice ?? [], byState[state] ?? [], warnings].flat();
}

/**
 * @param {Run} [run]
 * @returns {HTMLElement} its table, or what stands in for one
 */
export function answerOf(run) {
  if (!run) return placeholder('No results yet', 'Run a query, and its rows appear here as they arrive.');
  const { table, end } = run;
  if (table && table.rows.length > 0) {
    return table.columns.length > 0 ? table.view
      : placeholder(count(table.rows.length, 'solution'), 'The pattern matches, but the query selects no variables.');
  }
  if (!end) return placeholder('Waiting for the answer…');
  const isWhole = end.outcome === 'complete';
  if (end.boolean !== undefined) {
    const hint = isWhole ? `The pattern has ${end.boolean ? 'a' : 'no'} solution.` : 'It rests on part of the data, and may be wrong.';
    return element('div', { class: `boolean ${end.boolean}` }, placeholder(String(end.boolean), hint));
  }
  return isWhole ? placeholder('No results', 'The query ran to its end, and nothing matches.')
    : placeholder('No rows', 'The query did not give a whole answer, so there may be matches.');
}
