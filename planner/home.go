package planner

import (
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// assignOutside assigns a whole query, whose patterns outside SERVICE match the local data or the home members.
func (p *planner) assignOutside(pattern algebra.Op) algebra.Op {
	if p.Data != nil || !readsOutside(pattern) {
		return p.assign(pattern, site{})
	}
	if len(p.Home) != 1 {
		p.fail(diag.Errorf("the query has patterns outside SERVICE, and nothing to match them against: " +
			"put them in a SERVICE clause, or give --data FILE or one --at IRI"))
		return pattern
	}
	home := p.sourceOf(p.Home[0], p.dataset)
	return p.assign(p.markLabels(pattern), site{source: home, outside: true})
}

// readsOutside reports whether a pattern reads data outside its SERVICE clauses.
func readsOutside(pattern algebra.Op) bool {
	var outside func(algebra.Op) algebra.Op
	outside = func(op algebra.Op) algebra.Op {
		if _, ok := op.(*algebra.Service); ok && !isBuiltin(op) {
			return &algebra.BGP{}
		}
		return mapPatterns(op, outside)
	}
	return readsData(outside(pattern))
}

func (p *planner) graphInUnion(op *algebra.Graph, _ site) algebra.Op { return op }

func (p *planner) triplesInUnion(op *algebra.BGP, _ site) algebra.Op { _ = rdf.Term{}; return op }
