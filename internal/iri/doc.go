// Package iri resolves and checks IRIs as text. Unlike net/url it never changes letter case or percent-encoding,
// because two IRIs that differ in either are different RDF terms.
//
// It is part of the engine's inside and may change in any release.
package iri
