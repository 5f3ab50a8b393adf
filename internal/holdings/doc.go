// Package holdings finds out what the members of a federation hold, for people and agents who write queries.
//
// A [Survey] builds a [Catalog] from mappings, schemas and summaries, and from a few small queries that it runs
// through the engine like any other. The planner never reads a catalog, so it cannot change an answer.
package holdings
