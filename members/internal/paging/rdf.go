package paging

import (
	"bytes"
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/vocab"
)

// HydraNext returns the addresses that a page in RDF gives for the next.
func HydraNext(page Page) (addresses []string) {
	format, known := page.Syntax()
	// Most documents need no second parsing, since they do not have the namespace.
	if !known || !bytes.Contains(page.Content, []byte("hydra")) {
		return nil
	}
	options := syntax.Options{Base: page.URL.String(), Lenient: true, Encoding: Charset(page.Header)}
	// A fault is reported when the page is read for its data.
	_ = syntax.Read(bytes.NewReader(page.Content), format, options, func(quad rdf.Quad) error {
		predicate, address := quad.Predicate.Value(), quad.Object.Value()
		// CKAN writes the address as a string.
		if (predicate == vocab.HydraNext || predicate == vocab.HydraNextPage) && !quad.Object.IsBlank() &&
			address != "" && !slices.Contains(addresses, address) && len(addresses) < maxFields {
			addresses = append(addresses, address)
		}
		return nil
	})
	return addresses
}

func readRDF(page Page) *envelope {
	e := &envelope{}
	if addresses := HydraNext(page); len(addresses) > 0 {
		e.linked = Evidence{Kind: Pointer, Place: "hydra:next", Pagination: "a fq:HydraNext", Address: addresses[0]}
	}
	return e
}
