// Package graph holds RDF graphs and datasets, indexed for every kind of triple pattern.
//
// The graphs of a dataset share one dictionary, which numbers their terms, and three sorted arrays of those numbers.
// None of these holds a pointer, and large ones lie in temporary files, so a dataset may be larger than memory.
//
// It is part of the engine's inside and may change in any release.
package graph
