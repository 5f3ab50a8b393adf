package sources

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
)

// The members that describe one API share a host and often predicates, such as a name, so statistics cannot tell them
// apart. This file does so by what their descriptions say.

// templated is the ability of a member that makes its IRIs from templates.
type templated interface {
	// IRIPrefixes returns texts of which one starts each term that a pattern can have as subject (0) or object (2).
	// It returns nil if that term may be anything.
	IRIPrefixes(pattern rdf.Triple, position int) []string
}

// lookup is the ability of a member that gives the same triples as a listing, where both have the predicate.
type lookup interface {
	// LookupOf returns the listing's service IRI, or "".
	LookupOf() string
}

// withoutLookups leaves out the lookups whose listings may match too. A listing uses them itself where that is cheaper.
func (s *Selection) withoutLookups(c *candidate) {
	all := slices.Clone(c.members)
	c.keep(func(member *plan.Member) bool {
		one, ok := members.As[lookup](member.Source)
		return !ok || !c.triple.Predicate.IsIRI() || one.LookupOf() == "" ||
			!slices.Contains(all, s.Catalog.Listed(one.LookupOf()))
	})
}

// pruneByTemplates leaves a member out for a pattern if its IRIs cannot join with those of another pattern.
func pruneByTemplates(candidates []candidate) {
	type use struct {
		*candidate
		position int
	}
	uses := map[rdf.Term][]use{}
	for i := range candidates {
		for position, term := range candidates[i].triple.Terms() {
			if position == 1 || !term.IsVariable() {
				continue
			}
			this, earlier := use{&candidates[i], position}, uses[term]
			for _, other := range earlier[max(0, len(earlier)-maxPartners):] {
				this.keepMeeting(this.position, other.prefixes(other.position))
				other.keepMeeting(other.position, this.prefixes(this.position))
			}
			uses[term] = append(earlier, this)
		}
	}
}

// prefixes returns those of all the candidate's members, or nil.
func (c *candidate) prefixes(position int) (all []string) {
	for _, member := range c.members {
		own := prefixesAt(member, c.triple, position)
		if own == nil {
			return nil
		}
		all = append(all, own...)
	}
	return all
}

func prefixesAt(member *plan.Member, pattern rdf.Triple, position int) []string {
	if source, ok := members.As[templated](member.Source); ok {
		return source.IRIPrefixes(pattern, position)
	}
	return nil
}

func (c *candidate) keepMeeting(position int, others []string) {
	if others == nil {
		return
	}
	c.keep(func(member *plan.Member) bool {
		own := prefixesAt(member, c.triple, position)
		return own == nil || slices.ContainsFunc(own, func(a string) bool {
			meets := func(b string) bool { return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) }
			return slices.ContainsFunc(others, meets)
		})
	})
}

// keep drops the members for which test fails.
func (c *candidate) keep(test func(*plan.Member) bool) {
	kept := candidate{triple: c.triple}
	for i, member := range c.members {
		switch {
		case !test(member):
		case len(kept.members) == i: // Other candidates may share the lists, so they are copied once one is dropped.
			kept.members, kept.matches = c.members[:i+1:i+1], c.matches[:i+1:i+1]
		default:
			kept.members, kept.matches = append(kept.members, member), append(kept.matches, c.matches[i])
		}
	}
	*c = kept
}
