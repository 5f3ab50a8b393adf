// Package fno holds the functions that a mapping can call: those of GREL, IDLab and Morph-KGC, which [Lookup] finds by
// their IRIs in the Function Ontology, and SPARQL expressions, which [Expression] turns into functions of their
// variables. It knows nothing of rows or term maps.
//
// It is part of the engine's inside and may change in any release.
package fno
