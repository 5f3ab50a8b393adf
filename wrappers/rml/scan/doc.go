// Package scan answers patterns over the rows of files under an RML mapping, as the rows pass. It does no I/O of its
// own.
//
// It takes a star, a pattern about one subject, with filters, BINDs and OPTIONALs, and above that a grouping, a
// DISTINCT, the first solutions in an order, or a LIMIT. Package unfold finds the rules that match, and what cells
// must hold. Workers read parts of the files side by side, and make a term only when a step needs it.
//
// If no two rows have the same subject, each row has its solutions by itself. A file does not say whether that is so.
// The first pass assumes it, holds its results back, and keeps a hash of each subject. If some repeat, a second pass
// gathers the triples of those subjects, without duplicates, and solves them together. So the answer is always that
// of the RDF graph.
//
// It is part of the engine's inside and may change in any release.
package scan
