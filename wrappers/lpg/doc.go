// Package lpg gives a labelled property graph an RDF view, and turns patterns over that view into Cypher. It does no
// I/O.
//
//	pattern ── pattern.go ──▶ slots ── readings.go ──▶ readings ── branch.go ──▶ Cypher, and steps for its records
//	records ── solutions.go ──▶ solutions
//
// A triple pattern may stand for a label or property of a node, a property of an edge, an edge, or the link from an
// edge's reifier. A reading chooses one of these for each triple pattern, and becomes one branch of a UNION ALL.
//
// Cypher matches nodes and edges exactly. It also filters, groups and sorts plain values (plain.go), in ways that avoid
// its own rules, by which 1 = 1.0 and -0.0 < 0.0. Any other value comes back whole, in a record that is neither merged
// with another nor cut off by a limit. A [Reader] spreads lists into triples and matches them by term equality.
// [Mapping.Offer] tells the engine which operators it must evaluate again.
//
// It is part of the engine's inside and may change in any release.
package lpg
