package exec

import (
	"maps"
	"slices"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/rdf"
)

// A sample has sampleKeys keys, and termLength characters of each term.
const sampleKeys, termLength = 10, 200

func cargoOfKeys(names []string, keys [][]rdf.Term) journal.Cargo {
	cargo := journal.Cargo{Keys: len(keys)}
	for _, name := range names {
		cargo.Names = append(cargo.Names, "?"+name)
	}
	for _, key := range keys[:min(len(keys), sampleKeys)] {
		cargo.Sample = append(cargo.Sample, spelt(key))
	}
	return cargo
}

func cargoOfCall(arguments map[string]rdf.Term) journal.Cargo {
	if len(arguments) == 0 {
		return journal.Cargo{}
	}
	names := slices.Sorted(maps.Keys(arguments))
	values := make([]rdf.Term, len(names))
	for i, name := range names {
		values[i] = arguments[name]
	}
	return journal.Cargo{Keys: 1, Names: names, Sample: [][]string{spelt(values)}}
}

func spelt(terms []rdf.Term) []string {
	texts := make([]string, len(terms))
	for i, term := range terms {
		texts[i] = journal.Shorten(term.String(), termLength)
	}
	return texts
}
