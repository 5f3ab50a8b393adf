package planner

import (
	"slices"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/summary"
)

// Over the set union of members, a BGP is the join of its triple patterns, each the duplicate-free union of its matches
// at all members. This file makes that cheap without changing it: members that cannot match are left out, patterns
// that can only join within one member go there together, and duplicates are removed only where there can be some.

// candidate is a triple pattern with the members that may match it.
type candidate struct {
	triple   rdf.Triple
	sources  []*source
	evidence []evidence
}

func (p *planner) triplesInUnion(bgp *algebra.BGP, at site) algebra.Op {
	candidates := make([]candidate, len(bgp.Patterns))
	for i, t := range bgp.Patterns {
		c, shape := candidate{triple: t}, shapeOf(t)
		var pruned []string
		for _, s := range at.source.parts {
			var e evidence
			if at.graph.IsZero() {
				e = p.witnesses[s].about(shape)
			}
			if !e.none {
				c.sources, c.evidence = append(c.sources, s), append(c.evidence, e)
			} else if p.witnesses[s].summary != nil {
				pruned = append(pruned, s.member.Name)
			}
		}
		if candidates[i] = c; len(pruned) > 0 {
			p.pruned = append(p.pruned, Pruning{t, pruned})
		}
	}
	if op := p.decompose(candidates, at, 0); op != nil {
		return op
	}
	return nothing(bgp)
}

// maxBlankSplits bounds the cases that decompose tells apart, which double with each variable.
const maxBlankSplits = 6

// decompose returns nil if there are no solutions. A join through a blank node has to be made in one request, so it
// treats apart the solutions in which a join variable is blank and those in which it is not.
func (p *planner) decompose(candidates []candidate, at site, splits int) algebra.Op {
	if slices.ContainsFunc(candidates, func(c candidate) bool { return len(c.sources) == 0 }) {
		return nil
	}
	groups := colocated(candidates)
	if name := blankJoinVariable(groups); name != "" && splits < maxBlankSplits {
		var branches []algebra.Op
		isBlank := algebra.Apply("ISBLANK", algebra.Var(name))
		for i, condition := range [...]algebra.Expr{algebra.Apply("!", isBlank), isBlank} {
			if branch := p.decompose(restricted(candidates, name, i == 1), at, splits+1); branch != nil {
				branches = append(branches, algebra.FilterOf(branch, condition))
			}
		}
		if len(branches) == 0 {
			return nil
		}
		return algebra.UnionOf(branches...)
	}
	parts := make([]algebra.Op, len(groups))
	for i, group := range groups {
		if parts[i] = p.atEachMember(group, at); parts[i] == nil {
			return nil
		}
	}
	return algebra.JoinOf(parts...)
}

// colocated groups the patterns whose joint matches always lie within one member.
func colocated(candidates []candidate) (groups [][]candidate) {
	for _, c := range candidates {
		linked, apart := partition(groups, func(group []candidate) bool { return slices.ContainsFunc(group, c.joinsLocally) })
		groups = slices.Concat(apart, [][]candidate{append(slices.Concat(linked...), c)})
	}
	return groups
}

// joinsLocally reports whether two patterns share a variable for which no two members can have the same value.
func (c candidate) joinsLocally(other candidate) bool {
	for i, term := range c.triple.Terms() {
		for j, otherTerm := range other.triple.Terms() {
			if term.IsVariable() && term == otherTerm && staysHome(c.sources, c.terms(i), other.sources, other.terms(j)) {
				return true
			}
		}
	}
	return false
}

// isDisjoint reports whether no two members can have the same match.
func (c candidate) isDisjoint() bool { return c.joinsLocally(c) }

func (c candidate) terms(position int) []*summary.Terms {
	terms := make([]*summary.Terms, len(c.evidence))
	for i, e := range c.evidence {
		terms[i] = e.terms[position]
	}
	return terms
}

// staysHome reports whether each set on the left can share terms only with the same member's set on the right.
func staysHome(left []*source, leftTerms []*summary.Terms, right []*source, rightTerms []*summary.Terms) bool {
	for i, j := range summary.Overlaps(leftTerms, rightTerms) {
		if left[i] != right[j] {
			return false
		}
	}
	return true
}

// blankJoinVariable returns a variable that joins two groups, and has been seen to be a blank node that a later
// request could not refer to.
func blankJoinVariable(groups [][]candidate) string {
	for g, group := range groups {
		elsewhere := algebra.TripleVars(triplesIn(slices.Concat(without(groups, g)...))...)
		for _, c := range group {
			for position, term := range c.triple.Terms() {
				if term.IsVariable() && elsewhere.Has(term.Value()) && c.hasFleetingBlanks(position) {
					return term.Value()
				}
			}
		}
	}
	return ""
}

func (c candidate) hasFleetingBlanks(position int) bool {
	for i, s := range c.sources {
		if c.evidence[i].blanks[position] == present && s.evaluator != nil && s.member.Traits.Blanks == members.BlanksPerResponse {
			return true
		}
	}
	return false
}

func triplesIn(candidates []candidate) []rdf.Triple {
	triples := make([]rdf.Triple, len(candidates))
	for i, c := range candidates {
		triples[i] = c.triple
	}
	return triples
}

// restricted returns the candidates for the case that a variable is, or is not, a blank node.
func restricted(candidates []candidate, name string, blank bool) []candidate {
	narrowed := make([]candidate, len(candidates))
	for n, c := range candidates {
		narrowed[n].triple = c.triple
		for i, e := range c.evidence {
			possible := true
			for position, term := range c.triple.Terms() {
				switch {
				case term != rdf.Variable(name):
				case blank:
					possible = possible && e.blanks[position] != absent
					e.terms[position] = &summary.Terms{Blanks: true}
				default:
					possible = possible && (e.terms[position] == nil || len(e.terms[position].Families) > 0)
					e.blanks[position] = absent
				}
			}
			if possible {
				narrowed[n].sources, narrowed[n].evidence = append(narrowed[n].sources, c.sources[i]), append(narrowed[n].evidence, e)
			}
		}
	}
	return narrowed
}

// atEachMember returns the set union of a group's matches at the members that may match all of it, or nil.
func (p *planner) atEachMember(group []candidate, at site) algebra.Op {
	matches := map[*source]int{}
	for _, c := range group {
		for _, s := range c.sources {
			matches[s]++
		}
	}
	sources := slices.DeleteFunc(slices.Clone(group[0].sources), func(s *source) bool { return matches[s] < len(group) })
	if len(sources) == 0 {
		return nil
	}
	bgp := bgpOf(triplesIn(group)...)
	var branches []algebra.Op
	for _, alike := range groupAlike(sources) {
		if each := p.fanOut(alike); p.accepts(each, at.wrap(bgp)) {
			branches = append(branches, each.clause(at.wrap(bgp)))
			continue
		}
		for _, s := range alike {
			if s.evaluator == nil {
				branches = append(branches, s.clause(at.wrap(bgp)))
			} else {
				branches = append(branches, p.locateTriples(bgp, site{source: s, graph: at.graph}))
			}
		}
	}
	all := algebra.UnionOf(branches...)
	if len(sources) == 1 || slices.ContainsFunc(group, candidate.isDisjoint) {
		return all
	}
	return &algebra.Distinct{Input: &algebra.Project{Input: all, Vars: algebra.Possible(at.wrap(bgp))}}
}

// graphInUnion matches a GRAPH clause. Members' graphs of one name count as one graph.
func (p *planner) graphInUnion(op *algebra.Graph, at site) algebra.Op {
	holders := &source{name: rdf.String("the members with graphs"), parts: slices.DeleteFunc(slices.Clone(at.source.parts), func(s *source) bool {
		return s.evaluator != nil && !s.hasGraphs()
	})}
	switch {
	case len(holders.parts) == 0 || !p.canSend(holders, op):
		return nothing(op)
	case len(holders.parts) == 1 && holders.parts[0].evaluator != nil:
		return p.locate(op, site{source: holders.parts[0], graph: at.graph, outside: at.outside})
	case !readsData(op.Input):
		p.fail(diag.Errorf("over several members, GRAPH %v needs a triple pattern", op.Name))
	}
	return p.locate(op.Input, site{source: p.register(holders), graph: op.Name, outside: at.outside})
}
