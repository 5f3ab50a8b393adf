// Package lexical holds the terminals that Turtle and SPARQL share: IRIs, character classes, escapes and short forms.
//
// Unlike net/url it never changes the letter case or percent-encoding of an IRI, because two IRIs that differ in
// either are different RDF terms.
package lexical
