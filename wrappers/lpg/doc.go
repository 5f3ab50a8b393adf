// Package lpg gives a labelled property graph an RDF view, and turns patterns over that view into Cypher. It does no I/O.
//
//	pattern ── pattern.go ──▶ slots ── readings.go ──▶ readings ── branch.go ──▶ Cypher, and steps for its records
//	records ── solutions.go ──▶ solutions
//
// A triple pattern may stand for a label or property of a node, a property of an edge, an edge, or the link from an
// edge's reifier. A reading chooses one of these for each triple pattern, and becomes one branch of a UNION ALL.
//
// The work is split so that Cypher's comparisons, for which 1 = 1.0 and NaN <> NaN, never decide an answer. Cypher
// matches nodes and edges exactly. For values it tests only conditions that every solution must meet, and it returns
// properties whole. A [Reader] then spreads lists, joins on term equality, and applies keys, filters and modifiers.
//
// It is part of the engine's inside and may change in any release.
package lpg
