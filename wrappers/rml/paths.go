package rml

import (
	"slices"

	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// JSONPaths returns the places that the mapping reads in JSON, from the root: each iterator, and each reference after
// its iterator.
func (m *Mapping) JSONPaths() (paths [][]sources.Step) {
	var read []*logicalSource
	for _, triples := range m.maps {
		read = append(read, triples.source)
		for _, rule := range triples.rules {
			for _, join := range rule.joins {
				read = append(read, join.parent.source)
			}
		}
	}
	for _, source := range read {
		format, isJSON := source.document.format.(sources.JSON)
		if !isJSON {
			continue
		}
		iterator := format.Steps(source.compiled)
		paths = append(paths, iterator)
		for _, reference := range source.paths {
			paths = append(paths, slices.Concat(iterator, format.Steps(reference)))
		}
	}
	return paths
}
