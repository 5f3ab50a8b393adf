package planner

import (
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// assignOutside assigns a whole query, whose patterns outside SERVICE match the local data or the home members.
func (p *planner) assignOutside(pattern algebra.Op) algebra.Op {
	outside := withoutServices(pattern)
	if p.Data != nil || !readsData(outside) {
		return p.assign(pattern, site{})
	}
	if len(p.Home) == 0 {
		p.fail(diag.Errorf("the query has patterns outside SERVICE, and nothing to match them against: " +
			"put them in a SERVICE clause, or give --data FILE, --at IRI or a federation with --fd"))
		return pattern
	}
	union := &source{name: rdf.String("the union"), parts: []*source{}}
	for _, member := range p.Home {
		// FROM picks named graphs, so a member that has none has nothing to add.
		if s := p.sourceOf(member, nil); p.dataset == nil || s.hasGraphs() {
			union.parts = append(union.parts, p.sourceOf(member, p.dataset))
		}
	}
	if len(union.parts) == 1 && union.parts[0].evaluator != nil {
		return p.assign(p.markLabels(pattern), site{source: union.parts[0], outside: true})
	}
	p.gatherEvidence(union.parts, triplesOf(outside))
	return p.assign(pattern, site{source: p.register(union), outside: true})
}

// withoutServices returns the part of a pattern that stands outside its SERVICE clauses.
func withoutServices(op algebra.Op) algebra.Op {
	if _, ok := op.(*algebra.Service); ok && !isBuiltin(op) {
		return &algebra.BGP{}
	}
	return mapPatterns(op, withoutServices)
}

// triplesOf returns the triple patterns that a pattern matches in the default graph, the steps of its paths included.
func triplesOf(op algebra.Op) (triples []rdf.Triple) {
	switch op := op.(type) {
	case *algebra.BGP:
		return op.Patterns
	case *algebra.PathPattern:
		links, _ := linksOf(op.Path)
		for _, link := range links {
			triples = append(triples, rdf.Triple{Predicate: link})
		}
	case *algebra.Graph:
		return nil
	}
	for _, part := range append(algebra.Inputs(op), existsPatterns(algebra.Exprs(op)...)...) {
		triples = append(triples, triplesOf(part)...)
	}
	return triples
}
