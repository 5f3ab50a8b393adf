// Package lexical holds the terminals that Turtle and SPARQL share: character classes, escapes and short forms.
//
// It is part of the engine's inside and may change in any release.
package lexical
