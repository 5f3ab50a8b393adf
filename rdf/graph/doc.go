// Package graph holds RDF graphs and datasets in memory, indexed for every kind of triple pattern.
//
// It is part of the engine's inside and may change in any release.
package graph
