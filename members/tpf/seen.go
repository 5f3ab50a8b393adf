package tpf

import (
	"hash/maphash"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// rememberedTriples is how far back, at least, a repeated triple is noticed.
const rememberedTriples = 10_000

// seenTriples drops the triples that a fragment repeats. Where only overlapping pages can cause that, it remembers
// the recent ones. Named graphs and spellings can repeat a triple at any distance, and then it remembers all.
type seenTriples struct {
	seeds        [2]maphash.Seed
	newer, older map[digest]struct{}
	keepsAll     bool
	hasForgotten bool
}

// digest stands for a triple, whatever its size. At 128 bits, two triples do not share one.
type digest [2]uint64

func newSeenTriples(keepsAll bool) *seenTriples {
	seeds := [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}
	return &seenTriples{seeds: seeds, newer: map[digest]struct{}{}, keepsAll: keepsAll}
}

// keepAll stops the forgetting. It reports false, once, if that comes too late.
func (s *seenTriples) keepAll() bool {
	inTime := s.keepsAll || !s.hasForgotten
	s.keepsAll = true
	return inTime
}

func (s *seenTriples) digest(t rdf.Triple) digest {
	text := t.String()
	return digest{maphash.String(s.seeds[0], text), maphash.String(s.seeds[1], text)}
}

// fresh returns those triples of a page that have not come before.
func (s *seenTriples) fresh(triples []rdf.Triple) (fresh []rdf.Triple) {
	if !s.keepsAll && len(s.newer) >= rememberedTriples {
		s.hasForgotten = s.older != nil
		s.newer, s.older = make(map[digest]struct{}, len(triples)), s.newer
	}
	var withBlanks []digest
	for _, t := range triples {
		d := s.digest(t)
		_, isNewer := s.newer[d]
		_, isOlder := s.older[d]
		if isNewer || isOlder {
			continue
		}
		s.newer[d], fresh = struct{}{}, append(fresh, t)
		if hasBlank(t) {
			withBlanks = append(withBlanks, d)
		}
	}
	// The same label on another page is another blank node.
	for _, d := range withBlanks {
		delete(s.newer, d)
	}
	return fresh
}

func hasBlank(t rdf.Triple) (found bool) {
	algebra.MapTriple(t, func(term rdf.Term) rdf.Term {
		found = found || term.IsBlank()
		return term
	})
	return found
}
