// Package yarrrml translates YARRRML, the YAML notation for RML, into RML's triples. Each triple has the place in the
// YAML that it came from, so package rml checks and runs the result as it does any mapping.
//
// It is part of the engine's inside and may change in any release.
package yarrrml
