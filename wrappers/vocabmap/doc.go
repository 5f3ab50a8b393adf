// Package vocabmap translates between a member's local terms and the federation's global ones.
//
// A [Mapping] defines a view: the set of the member's triples with each mapped IRI replaced by each of its global
// IRIs. [Mapping.Rewrite] turns a pattern over that view into one over the member's data, and the resulting [Query]
// turns local solutions back into global ones.
//
// It is part of the engine's inside and may change in any release.
package vocabmap
