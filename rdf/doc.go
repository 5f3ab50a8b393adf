// Package rdf defines RDF 1.2 terms, triples and quads as small comparable values.
//
// This package is part of the stable API. The packages below it are not.
package rdf
