// Package syntax reads and writes RDF 1.2 documents as streams of quads: Turtle, TriG, N-Triples, N-Quads, RDF/XML
// and JSON-LD.
//
// It is part of the engine's inside and may change in any release.
package syntax
