package sources

import (
	"math/bits"
	"slices"

	"github.com/fedquery/fedquery/summary"
)

// domain holds at least the terms that a pattern has in one position, at all members.
type domain struct {
	// anything is set if nothing is known of some member's terms.
	anything bool
	// codes has the terms that statistics list. Any IRI or string of an unlisted family may be there too.
	codes              codeSet
	families, unlisted map[string]bool
	values             summary.Range
}

// maxListed is the size from which a set's hashes take longer to go through than a request to its member.
const maxListed = 10_000

func (s *share) isListed(position summary.Position) bool {
	hashes := len(s.found.Terms[ends[position]].Hashes)
	return s.pairs != nil || hashes > 0 && hashes <= maxListed
}

// domainOf describes just the values, unless the position joins with another.
func domainOf(shares []share, position summary.Position, joins bool) *domain {
	d, count := &domain{anything: !joins}, 0
	for i := range shares {
		s := &shares[i]
		if position == summary.Objects {
			if i == 0 {
				d.values = s.values()
			} else if d.values.Known() {
				d.values = d.values.Hull(s.values())
			}
		}
		terms := s.found.Terms[ends[position]]
		if d.anything = d.anything || terms.IsOpen(); s.pairs != nil {
			count += len(s.pairs)
		} else if !d.anything && s.isListed(position) {
			count += len(terms.Hashes)
		}
	}
	if !d.anything {
		d.codes, d.families, d.unlisted = newCodeSet(count), make(map[string]bool, len(shares)), map[string]bool{}
		for i := range shares {
			d.add(&shares[i], position)
		}
	}
	return d
}

func (d *domain) add(s *share, position summary.Position) {
	terms, listed := s.found.Terms[ends[position]], s.isListed(position)
	for _, family := range terms.Families {
		if family != summary.Others {
			if d.families[family] = true; !listed {
				d.unlisted[family] = true
			}
		}
	}
	if s.pairs != nil {
		for _, p := range s.pairs {
			d.codes.add(s.found.Summary.CodeAt(p, position))
		}
		return
	}
	if terms.Blanks {
		d.codes.add(summary.BlankCode)
	}
	if terms.HasOthers() {
		d.codes.add(summary.OtherCode)
	}
	for i := 0; listed && i < len(terms.Hashes); i++ {
		d.codes.add(terms.Hashes[i])
	}
}

// narrow drops the triples of a share whose term in a position is not in the domain, and reports whether any are left.
func (d *domain) narrow(s *share, position summary.Position) bool {
	terms := s.found.Terms[ends[position]]
	meets := func(families map[string]bool) bool {
		return len(families) > 0 &&
			(terms.IsOpen() || slices.ContainsFunc(terms.Families, func(family string) bool { return families[family] }))
	}
	if d.anything || terms == nil || meets(d.unlisted) {
		return true
	}
	sharesCode := terms.Blanks && d.codes.has(summary.BlankCode) || terms.HasOthers() && d.codes.has(summary.OtherCode)
	switch {
	case !sharesCode && !meets(d.families):
		return false
	case s.pairs != nil:
		return s.retainCodes(position, d.codes)
	}
	return sharesCode || !s.isListed(position) || slices.ContainsFunc(terms.Hashes, d.codes.has)
}

// retainCodes keeps the listed triples whose term in a position has one of the codes, and reports whether there are any.
func (s *share) retainCodes(position summary.Position, codes codeSet) bool {
	if position == summary.Objects && s.found.Summary.Values.Known() {
		return codes.has(summary.OtherCode)
	}
	var kept []summary.Pair
	for i, p := range s.pairs {
		code := p.Subject
		if position == summary.Objects {
			code = p.Object
		}
		switch {
		case !codes.has(code):
		case len(kept) == i: // No copy is made until one has been dropped.
			kept = s.pairs[: i+1 : i+1]
		default:
			kept = append(kept, p)
		}
	}
	s.pairs = kept
	return len(kept) > 0
}

// codeSet is a hash table with linear probing, several times as quick as a map. A slot is zero, or holds a code with
// its top bit set. So two codes may be taken for one, which only keeps more.
type codeSet []uint32

const usedSlot = 1 << 31

// newCodeSet makes room for count codes, and for BlankCode and OtherCode.
func newCodeSet(count int) codeSet { return make(codeSet, max(1024, 4<<bits.Len(uint(count+2)))) }

// slot returns the slot that holds a code, or else the one that it would go in. Codes are hashes already.
func (c codeSet) slot(code uint32) *uint32 {
	for i := code; ; i++ {
		if slot := &c[i&uint32(len(c)-1)]; *slot == 0 || *slot == code|usedSlot {
			return slot
		}
	}
}

func (c codeSet) add(code uint32) { *c.slot(code) = code | usedSlot }

func (c codeSet) has(code uint32) bool { return *c.slot(code) != 0 }
