// Package resource reads settings out of RDF files, and knows where each was written.
//
// A [Document] merges files. Its [Node] values are walked by predicate and converted to Go values. Nothing returns
// an error: a fault is recorded in the document, and the reader gets a zero value and goes on, so that a user hears
// of all faults at once. The zero Node stands for a missing value. It converts to zero values and records nothing,
// so calls can be chained:
//
//	address := iface.One(vocab.FDEndpointAddress).IRI()
//	timeout := iface.Optional(vocab.FQReadTimeout).Duration()
//
// Recording is not safe for concurrent use.
package resource
