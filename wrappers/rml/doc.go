// Package rml turns JSON, XML, CSV, XLSX and Parquet into RDF as an RML mapping says. It does no I/O of its own.
//
// [Parse] reads triples maps into a [Mapping]. [Mapping.Run] plans which rules and references a call needs, indexes
// the parents of joins in a first pass, and then streams each source once through all the triples maps that read it.
//
// It is part of the engine's inside and may change in any release.
package rml
