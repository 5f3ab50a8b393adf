// Package expr evaluates SPARQL expressions and aggregates, and defines the order of ORDER BY.
//
// A row is a slice of terms indexed by slot. In a row the zero Term is an unbound variable, and as a result it is an
// error. Compiled expressions are safe for concurrent use, and neither keep nor change a row.
//
// It is part of the engine's inside and may change in any release.
package expr
