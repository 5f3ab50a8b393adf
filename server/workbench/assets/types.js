// What the server sends. The Go files beside this folder are the other side. Durations are nanoseconds.

/** @typedef {Record<string, string>} Prefixes */
/** @typedef {{name: string, required: boolean, datatype: string, filled?: boolean}} Parameter */
/** @typedef {{iris: [string, ...string[]], kind: string, limit: number, parameters: Parameter[]}} Member */
/** @typedef {{title: string, query: string}} Example */
/** @typedef {{members: Member[], prefixes: Prefixes, wellKnown: Prefixes, examples: Example[], warnings: string[]}} Info */
/** @typedef {{member: string, state: 'up' | 'down' | 'busy' | 'unasked', took: number, cause?: string}} Health */

/** @typedef {{message: string, line: number, column: number}} Problem */
/** @typedef {Problem & {length: number, nearest: {text: string}[]}} UnknownTerm */
/** @typedef {{problem?: Problem, warnings?: string[], unknown?: UnknownTerm[]}} Verdict */

/**
 * @typedef {object} Holdings What one member holds.
 * @property {string} iri
 * @property {boolean} complete The lists are whole, and no sample.
 * @property {string} [problem]
 * @property {Parameter[]} parameters
 * @property {{iri: string, instances?: number, predicates: string[]}[]} classes
 * @property {{iri: string, triples?: number, datatypes: string[], targets: string[], samples: string[]}[]} predicates
 */
/** @typedef {{from: string, predicate: string, to: string, seen: boolean, query: string}} Link One that is not seen rests on IRIs that look alike. */
/** @typedef {{members: Holdings[], links: Link[]}} Catalog */
/** @typedef {{info: Info, catalog: Catalog}} Knowledge */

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
 * @property {number} cacheHits
 */
/**
 * @typedef {object} Request
 * @property {number} id
 * @property {string} member
 * @property {string} summary
 * @property {number} queued
 * @property {number} [started]
 * @property {number} [ended]
 * @property {number} [status]
 * @property {number} bytes
 * @property {string} [failure]
 * @property {boolean} [shared]
 * @property {number} [step] is absent for a probe
 * @property {number} [keys]
 * @property {string[]} [names] the keys' variables, with "?", or a call's parameters
 * @property {string[][]} [sample]
 * @property {string[]} [parameters] those of its address
 */
/**
 * @typedef {object} Report
 * @property {string} id
 * @property {number} elapsed
 * @property {number} planning
 * @property {number} firstRow
 * @property {Request[]} requests those that have changed
 * @property {Plan} [plan]
 * @property {number[]} [steps] the number of each step, a step before its inputs
 * @property {MemberStats[]} [members]
 * @property {string[]} [warnings]
 */

/** @typedef {{kind: 'iri' | 'blank' | 'triple' | 'literal', value: string, datatype?: string, language?: string, direction?: string}} Term */
/** @typedef {Term | string | null} Cell A string is a plain literal, and null is no value. */
/** @typedef {'rows' | 'boolean' | 'triples'} Form */
/** @typedef {{form: Form, vars?: string[]}} Head */
/** @typedef {{outcome: 'planned' | 'complete' | 'partial' | 'cancelled' | 'failed', cause?: string, boolean?: boolean}} End */
/** @typedef {{head?: Head, rows?: Cell[][], report?: Report, end?: End}} RunEvent */

/** @typedef {{level: 'error' | 'warning', title: string, text: string}} Notice */

export {};
