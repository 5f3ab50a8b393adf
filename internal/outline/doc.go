// Package outline holds what a mapping or a schema says of the triples in a member's RDF view.
package outline
