package syntax

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/diag"
)

// Format is an RDF syntax.
type Format uint8

// The formats.
const (
	Turtle Format = iota
	TriG
	NTriples
	NQuads
	RDFXML
	JSONLD
)

// Accept is the value of an Accept header that asks for RDF, best in a syntax that is quick to read.
const Accept = "text/turtle, application/n-triples, application/n-quads, application/trig, " +
	"application/ld+json;q=0.8, application/rdf+xml;q=0.8"

var formats = [...]struct {
	name                          string
	extensions, mediaTypes, names []string
}{
	Turtle: {
		"Turtle", []string{".ttl", ".turtle", ".n3"},
		[]string{"text/turtle", "application/x-turtle", "application/turtle", "text/n3", "text/rdf+n3"},
		[]string{"turtle", "ttl", "n3"},
	},
	TriG: {"TriG", []string{".trig"}, []string{"application/trig", "application/x-trig"}, []string{"trig"}},
	NTriples: {
		"N-Triples", []string{".nt", ".ntriples"},
		[]string{"application/n-triples", "text/ntriples"},
		[]string{"ntriples", "ntriple", "nt"},
	},
	NQuads: {
		"N-Quads", []string{".nq", ".nquads"},
		[]string{"application/n-quads", "text/x-nquads", "text/nquads"},
		[]string{"nquads", "nquad", "nq"},
	},
	RDFXML: {"RDF/XML", []string{".rdf", ".owl", ".rdfs", ".xml"}, []string{"application/rdf+xml"}, []string{"rdfxml", "rdf"}},
	JSONLD: {"JSON-LD", []string{".jsonld", ".json"}, []string{"application/ld+json"}, []string{"jsonld"}},
}

// Name returns the format's name as its specification spells it.
func (f Format) Name() string { return formats[f].name }

// String returns [Format.Name].
func (f Format) String() string { return f.Name() }

// MediaType returns the format's registered media type.
func (f Format) MediaType() string { return formats[f].mediaTypes[0] }

// HasGraphs reports whether the format can hold named graphs.
func (f Format) HasGraphs() bool { return f == TriG || f == NQuads || f == JSONLD }

// FormatOfFile tells a file's format from its extension, in any letter case, before an optional ".gz".
func FormatOfFile(path string) (Format, error) {
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
	var known []string
	for f, format := range formats {
		if slices.Contains(format.extensions, extension) {
			return Format(f), nil
		}
		known = append(known, format.extensions[0]+" ("+format.name+")")
	}
	return 0, diag.At(diag.Position{File: path},
		"the file's name does not tell its RDF syntax; end it in one of %s, with .gz after that if it is compressed",
		strings.Join(known, ", "))
}

// FormatOfMediaType returns the format that a Content-Type header names.
func FormatOfMediaType(contentType string) (Format, bool) {
	mediaType, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	for f, format := range formats {
		if slices.Contains(format.mediaTypes, strings.TrimSpace(mediaType)) {
			return Format(f), true
		}
	}
	return 0, false
}

// FormatOfName returns the format that a user means by a name such as "ttl" or "N-Triples".
func FormatOfName(name string) (Format, bool) {
	name = strings.NewReplacer("-", "", "_", "", "/", "").Replace(strings.ToLower(name))
	for f, format := range formats {
		if slices.Contains(format.names, name) {
			return Format(f), true
		}
	}
	return 0, false
}
