package planner

import (
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// maxEffort bounds the work on one plan. Most steps look at the whole pattern beneath them, so the work grows with the
// square of the nesting or faster, and doubles with each repeated path inside another.
const maxEffort = 4_000_000

// stepEffort is what a step costs however small its pattern is.
const stepEffort = 20

// exhausted charges a step over op, and reports whether planning has failed and should unwind.
func (p *planner) exhausted(op algebra.Op) bool {
	if p.effort > maxEffort {
		return true
	}
	p.effort += stepEffort
	for part := range algebra.All(op) {
		p.effort++
		if bgp, ok := part.(*algebra.BGP); ok {
			p.effort += len(bgp.Patterns)
		}
	}
	if p.effort > maxEffort {
		p.fail(diag.Errorf("the query is too intricate to plan; nest fewer subqueries, EXISTS, OPTIONAL or repeated paths, or split it"))
	}
	if err := p.ctx.Err(); err != nil {
		p.effort = maxEffort + 1
		p.fail(err)
	}
	return p.effort > maxEffort
}
