package planner

import (
	"slices"
	"strconv"

	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/summary"
)

// A fan-out is a source that sends one pattern to several members of the union and gives all their solutions. To the
// planner it is a single request, so planning takes as long for 200 members as for 2. Only source selection makes
// fan-outs, and it leaves out only members that have no solution.

// members returns the members that a request to the source goes to.
func (s *source) members() []*source {
	if s.each != nil {
		return s.each
	}
	return []*source{s}
}

// groupAlike gathers the members that accept the same patterns.
func groupAlike(sources []*source) (groups [][]*source) {
	for _, s := range sources {
		i := slices.IndexFunc(groups, func(group []*source) bool { return s.member.Alike != "" && group[0].member.Alike == s.member.Alike })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], s)
	}
	return groups
}

// fanOut returns the source for members that are alike.
func (p *planner) fanOut(alike []*source) *source {
	first := alike[0]
	if len(alike) == 1 {
		return first
	}
	all := &plan.Member{Name: strconv.Itoa(len(alike)) + " members", Source: first.member.Source, Traits: first.member.Traits, Routed: true}
	name := []byte("each of")
	for _, s := range alike {
		name = strconv.AppendInt(append(name, ' '), int64(s.member.ID), 36)
		all.Each, all.Routed = append(all.Each, s.member), all.Routed && p.witnesses[s].summary != nil
	}
	return p.register(&source{name: rdf.String(string(name)), member: all, evaluator: first.evaluator, dataset: first.dataset, each: alike})
}

// commonSource returns the source at which op can be evaluated whole, given the requests that are its parts.
func (p *planner) commonSource(op algebra.Op, sources []*source, patterns []algebra.Op) (*source, bool) {
	common := sources[0]
	if !slices.ContainsFunc(sources, func(s *source) bool { return s.each != nil || s != common }) {
		return common, true
	}
	switch op.(type) {
	case *algebra.Slice, *algebra.Group, *algebra.Distinct:
		// Each member could only do these for its own rows.
		return nil, false
	case *algebra.Union:
		return common, !slices.ContainsFunc(sources, func(s *source) bool { return s != common })
	}
	_, isJoin := op.(*algebra.Join)
	for i, other := range sources[1:] {
		// The right side of an OPTIONAL must be a fan-out: only then has no other member a match that it would find.
		if other.each == nil && (!isJoin || common.each == nil) || !p.meetOnlyAtHome(sources[0], patterns[0], other, patterns[i+1]) {
			return nil, false
		}
		if isJoin {
			both, _ := partition(common.members(), func(s *source) bool { return slices.Contains(other.members(), s) })
			if len(both) == 0 {
				return nil, false
			}
			common = p.fanOut(both)
		}
	}
	return common, true
}

// meetOnlyAtHome reports whether the solutions of two requests can be compatible only if they come from one member.
func (p *planner) meetOnlyAtHome(left *source, leftPattern algebra.Op, right *source, rightPattern algebra.Op) bool {
	if _, inUnion := p.witnesses[left.members()[0]]; !inUnion {
		return false
	}
	for _, name := range algebra.Certain(leftPattern).Only(algebra.Certain(rightPattern)) {
		for _, l := range occurrences(leftPattern, name) {
			for _, r := range occurrences(rightPattern, name) {
				if staysHome(left.members(), p.termsAt(left, l), right.members(), p.termsAt(right, r)) {
					return true
				}
			}
		}
	}
	return false
}

// termsAt returns, for each member of a source, the terms that it may have in a place.
func (p *planner) termsAt(s *source, at occurrence) []*summary.Terms {
	terms := make([]*summary.Terms, len(s.members()))
	for i, member := range s.members() {
		if e := p.witnesses[member].about(at.shape); e.none {
			terms[i] = &summary.Terms{}
		} else {
			terms[i] = e.terms[at.position]
		}
	}
	return terms
}

// router returns the function that deals the keys of a fan-out to the members that may have them.
func (p *planner) router(s *source, pattern algebra.Op, keyVars algebra.Vars) func([][]rdf.Term) [][][]rdf.Term {
	// places holds, for each key column and each place of its variable, the terms of each member.
	places := make([][][]*summary.Terms, len(keyVars))
	for column, name := range keyVars {
		for _, at := range occurrences(pattern, name) {
			places[column] = append(places[column], p.termsAt(s, at))
		}
	}
	return func(keys [][]rdf.Term) [][][]rdf.Term {
		dealt, admitted := make([][][]rdf.Term, len(s.each)), make([]bool, len(s.each))
		for _, key := range keys {
			for i := range admitted {
				admitted[i] = true
			}
			for column, term := range key {
				prepared := summary.KeyOf(term)
				for _, terms := range places[column] {
					for i := 0; i < len(terms) && !term.IsZero(); i++ {
						admitted[i] = admitted[i] && terms[i].MayContain(prepared)
					}
				}
			}
			for i := range dealt {
				if admitted[i] {
					dealt[i] = append(dealt[i], key)
				}
			}
		}
		return dealt
	}
}
