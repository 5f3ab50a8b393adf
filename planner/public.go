package planner

import (
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// publicNames rewrites an assignment with the service IRIs that other engines know. A repeated path that crosses
// members has no such form, and stays outside SERVICE.
func (p *planner) publicNames(op algebra.Op) algebra.Op {
	service, ok := op.(*algebra.Service)
	if !ok {
		return mapPatterns(op, p.publicNames)
	}
	s := p.sourceNamed(service.Name)
	switch {
	case s == nil:
		return op
	case s.parts != nil:
		return service.Input
	}
	input := unsilenced(service).(*algebra.Service).Input
	if _, _, isRequest := p.request(unsilenced(service)); !isRequest {
		input = p.publicNames(input)
	}
	var clauses []algebra.Op
	for _, one := range s.members() {
		clauses = append(clauses, &algebra.Service{Name: rdf.IRI(one.member.Name), Silent: service.Silent, Params: service.Params, Input: withoutLabelMarks(input)})
	}
	return algebra.UnionOf(clauses...)
}
