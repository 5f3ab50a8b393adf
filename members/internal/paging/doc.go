// Package paging finds the evidence that an HTTP reply is one page of several.
//
// It looks at the Link header (link.go), at Hydra's links in RDF (rdf.go), and at the envelope of JSON or XML: the
// values that stand around the items (json.go, xml.go). names.go has the spellings of well-known APIs, and envelope.go
// draws the conclusions. It makes no request, and follows nothing that it finds.
package paging
