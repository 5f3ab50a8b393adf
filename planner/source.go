package planner

import (
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// source is what the name of a Service stands for in an assignment.
type source struct {
	// name is the member's IRI. It is a literal for a source that a query cannot name.
	name   rdf.Term
	member *plan.Member
	// evaluator is nil for a Loader.
	evaluator members.Evaluator
	// dataset is set if the query's FROM clauses apply.
	dataset *algebra.Dataset
	// each is set for a fan-out.
	each []*source
	// parts is set, and member is not, for the set union of members.
	parts []*source
}

func (s *source) clause(pattern algebra.Op) algebra.Op {
	return &algebra.Service{Name: s.name, Input: pattern}
}

// sourceOf returns the one source for a member and a dataset, so that aliases of a member merge.
func (p *planner) sourceOf(member *plan.Member, dataset *algebra.Dataset) *source {
	s := &source{name: rdf.IRI(member.Name), member: member, dataset: dataset}
	if s.evaluator, _ = member.Source.(members.Evaluator); dataset != nil {
		s.name = rdf.String(member.Name)
	}
	return p.register(s)
}

func (p *planner) register(s *source) *source {
	known, _ := p.sources.LoadOrStore(s.name, s)
	return known.(*source)
}

// sourceNamed returns the source of a Service in an assignment, or nil if its name is a variable.
func (p *planner) sourceNamed(name rdf.Term) *source {
	known, _ := p.sources.Load(name)
	s, _ := known.(*source)
	return s
}

// request returns the source and the pattern of op, if op is a single request.
func (p *planner) request(op algebra.Op) (s *source, pattern algebra.Op, ok bool) {
	service, ok := op.(*algebra.Service)
	if !ok || service.Silent {
		return nil, nil, false
	}
	if s = p.sourceNamed(service.Name); s == nil || s.evaluator == nil {
		return nil, nil, false
	}
	if path, isPath := service.Input.(*algebra.PathPattern); isPath && !p.accepts(s, path) {
		return nil, nil, false
	}
	return s, service.Input, true
}

// accepts reports whether a pattern can go to a source as one request.
func (p *planner) accepts(s *source, pattern algebra.Op) bool {
	if s.evaluator == nil || p.NoPushdown && !isAtomic(pattern) {
		return false
	}
	for op := range algebra.All(pattern) {
		if !p.canSend(s, op) {
			return false
		}
	}
	pattern = withoutLabelMarks(pattern)
	return s.evaluator.Accepts(pattern) && !p.mayErr(s, pattern)
}

// isAtomic reports whether the engine has no way to split a pattern, or would lose its graph by doing so.
func isAtomic(pattern algebra.Op) bool {
	switch pattern := pattern.(type) {
	case *algebra.BGP:
		return len(pattern.Patterns) == 1
	case *algebra.Graph, *algebra.Service:
		return true
	}
	return hasBuiltin(pattern)
}

// canSend reports whether one node, its inputs aside, may be written into a request. Substitution can put any term
// anywhere: a blank node, a literal as predicate, an IRI with a space in it.
func (p *planner) canSend(s *source, op algebra.Op) bool {
	var terms []rdf.Term
	switch op := op.(type) {
	case *algebra.BGP:
		for _, t := range op.Patterns {
			if cannotMatch(t) {
				return false
			}
			terms = append(terms, t.Subject, t.Predicate, t.Object)
		}
	case *algebra.PathPattern:
		terms = []rdf.Term{op.Subject, op.Object}
	case *algebra.Graph:
		return op.Name.IsVariable() || op.Name.IsIRI() && sendable(op.Name)
	case *algebra.Values:
		terms = slices.Concat(op.Rows...)
	case *algebra.Service:
		return p.forwards(s, op)
	}
	for _, e := range algebra.Exprs(op) {
		for part := range algebra.Parts(e) {
			if constant, ok := part.(*algebra.Term); ok {
				terms = append(terms, constant.Term)
			}
		}
	}
	return !slices.ContainsFunc(terms, func(t rdf.Term) bool { return !sendable(t) })
}

func sendable(t rdf.Term) bool {
	if t.IsTriple() {
		inner := t.Triple()
		return !cannotMatch(inner) && sendable(inner.Subject) && sendable(inner.Predicate) && sendable(inner.Object)
	}
	return t.IsZero() || t.IsVariable() || sparql.Printable(t)
}

// cannotMatch reports whether a triple pattern has a term where no RDF triple can have it.
func cannotMatch(t rdf.Triple) bool {
	return t.Subject.IsLiteral() || t.Subject.IsTriple() || !t.Predicate.IsIRI() && !t.Predicate.IsVariable()
}

// forwards reports whether a nested SERVICE is the member's business: it names nothing that the engine knows.
func (p *planner) forwards(s *source, service *algebra.Service) bool {
	return service.Name.IsIRI() && sendable(service.Name) && service.Name != s.name && len(service.Params) == 0 &&
		p.Catalog.Listed(service.Name.Value()) == nil
}
