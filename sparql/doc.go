// Package sparql turns the text of a query into algebra, and algebra back into text.
//
// It reads SPARQL 1.1 and 1.2 queries with three extensions: PARAMS on SERVICE, UNFOLD and FOLD. What it prints is
// what members are sent, so it prints any tree, and in SPARQL 1.1 unless the tree itself needs more.
//
// It is part of the engine's inside and may change in any release.
package sparql
