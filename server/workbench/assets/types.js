// What the server sends. The Go files beside this folder are the other side. Durations are nanoseconds.

/** @typedef {Record<string, string>} Prefixes */
/** @typedef {{name: string, required: boolean, datatype: string}} Parameter */
/** @typedef {{iris: [string, ...string[]], kind: string, limit: number, parameters: Parameter[]}} Member */
/** @typedef {{title: string, query: string}} Example */
/** @typedef {{members: Member[], prefixes: Prefixes, wellKnown: Prefixes, examples: Example[], warnings: string[]}} Info */
/** @typedef {{member: string, state: 'up' | 'down' | 'unasked', took: number, cause?: string}} Health */

/** @typedef {{message: string, line: number, column: number}} Problem */
/** @typedef {{problem?: Problem, warnings?: string[]}} Verdict */

/**
 * @typedef {object} Step
 * @property {string} operator
 * @property {string} [detail]
 * @property {string} [member]
 * @property {string} [request]
 * @property {number} estimatedRows
 * @property {boolean} [guessed] The estimate means no more than "perhaps many".
 * @property {number} [actualRows]
 * @property {Step[]} [inputs]
 */
/** @typedef {{root: Step, assignment: string, pruned?: {pattern: string, members: string[]}[]}} Plan */

/**
 * @typedef {object} MemberStats
 * @property {string} member
 * @property {number} requests
 * @property {number} retries
 * @property {number} failures
 * @property {number} bytes
 * @property {number} rows
 * @property {number} busy
 * @property {number} queued
 */
/**
 * @typedef {object} RequestStats
 * @property {string} member
 * @property {string} summary
 * @property {number} queued
 * @property {number} started
 * @property {number} ended
 * @property {number} [status]
 * @property {number} bytes
 * @property {string} [failure]
 */
/** @typedef {{planning: number, firstRow: number, total: number, members: MemberStats[], requests: RequestStats[]}} Stats */
/** @typedef {{plan: Plan, stats: Stats, warnings?: string[]}} Report */

/** @typedef {{kind: 'iri' | 'blank' | 'triple' | 'literal', value: string, datatype?: string, language?: string, direction?: string}} Term */
/** @typedef {Term | string | null} Cell A string is a plain literal, and null is no value. */
/** @typedef {'rows' | 'boolean' | 'triples'} Form */
/** @typedef {{id: string, form: Form, vars?: string[]}} Head */
/** @typedef {{outcome: 'complete' | 'partial' | 'cancelled' | 'failed', cause?: string, boolean?: boolean}} End */
/** @typedef {{head?: Head, rows?: Cell[][], report?: Report, end?: End}} RunEvent */

export {};
