// Package plan holds the physical plans that the planner makes and exec runs, and the cost model that both use.
//
// Every plan is evaluated for a table of keys, which the [Join] above it supplies. At the root that table is one
// empty row. A plan's rows are the join of the keys with its pattern.
//
// It is part of the engine's inside and may change in any release.
package plan
