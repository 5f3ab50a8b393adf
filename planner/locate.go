package planner

import (
	"slices"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// site is where a pattern stands. The zero site is the graph at hand.
type site struct {
	source *source
	// graph is the name in the enclosing GRAPH of a remote source.
	graph rdf.Term
	// outside is set outside every SERVICE clause, where a SERVICE is never the source's business.
	outside bool
}

func (at site) wrap(op algebra.Op) algebra.Op {
	if at.graph.IsZero() {
		return op
	}
	return &algebra.Graph{Name: at.graph, Input: op}
}

// locate gives op to its source whole if the source accepts it, and otherwise part by part.
func (p *planner) locate(op algebra.Op, at site) algebra.Op {
	if p.exhausted(op) {
		return nothing(op)
	}
	if at.source != nil && p.goesWhole(op, at) {
		p.checkForwarding(at.source, op)
		return at.source.clause(at.wrap(op))
	}
	switch op := op.(type) {
	case *algebra.Service:
		return p.locateService(op)
	case *algebra.PathPattern:
		return p.locatePath(op, at)
	case *algebra.BGP:
		if at.source != nil {
			return p.locateTriples(op, at)
		}
	case *algebra.Graph:
		if at.source != nil {
			return p.locateGraph(op, at)
		}
	case *algebra.Join:
		if builtins, others := partition(op.Inputs, isBuiltin); at.source != nil && at.source.evaluator != nil && len(builtins) > 0 {
			return p.attachBuiltins(builtins, p.locate(algebra.JoinOf(others...), at), at.source)
		}
	case *algebra.Project, *algebra.Slice, *algebra.Minus, *algebra.Group:
		if at.graph.IsVariable() {
			p.fail(diag.Errorf("GRAPH %v holds a subquery or MINUS that cannot be sent to the member in one request; "+
				"move the GRAPH clause inside it", at.graph))
		}
	}
	if group, ok := op.(*algebra.Group); ok {
		op = spellOutDistinctCount(group)
	}
	return mapPatterns(op, func(part algebra.Op) algebra.Op { return p.locate(part, at) })
}

func (p *planner) goesWhole(op algebra.Op, at site) bool {
	if at.outside && contains(op, func(service *algebra.Service) bool { return !isBuiltin(service) }) {
		return false
	}
	// Outside SERVICE, what reads no data needs no member.
	if at.outside && !readsData(op) && at.graph.IsZero() {
		return false
	}
	return p.accepts(at.source, at.wrap(op))
}

func readsData(op algebra.Op) bool {
	return contains(op, func(bgp *algebra.BGP) bool { return len(bgp.Patterns) > 0 }) ||
		contains[*algebra.PathPattern](op, nil) || contains[*algebra.Graph](op, nil)
}

func (p *planner) checkForwarding(s *source, op algebra.Op) {
	for part := range algebra.All(op) {
		if service, ok := part.(*algebra.Service); ok && !isBuiltin(service) {
			p.fail(p.Catalog.MayForward(s.member, service.Name.Value()))
		}
	}
}

// spellOutDistinctCount lists the variables of COUNT(DISTINCT *), before the planner adds any of its own.
func spellOutDistinctCount(group *algebra.Group) *algebra.Group {
	aggregates := slices.Clone(group.Aggregates)
	for i, aggregate := range aggregates {
		if aggregate.Name == "COUNT" && aggregate.Distinct && len(aggregate.Args) == 0 {
			aggregates[i].Name = "COUNT*"
			for _, name := range algebra.Possible(group.Input) {
				aggregates[i].Args = append(aggregates[i].Args, algebra.Var(name))
			}
		}
	}
	return &algebra.Group{Input: group.Input, Keys: group.Keys, Aggregates: aggregates}
}

// hasGraphs reports whether the source can have named graphs.
func (s *source) hasGraphs() bool {
	anything := rdf.Triple{Subject: rdf.Variable("s"), Predicate: rdf.Variable("p"), Object: rdf.Variable("o")}
	return s.evaluator != nil &&
		s.evaluator.Accepts(&algebra.Graph{Name: rdf.Variable("g"), Input: &algebra.BGP{Patterns: []rdf.Triple{anything}}})
}

// locateGraph carries a GRAPH that the source cannot take whole down to the parts that it can.
func (p *planner) locateGraph(op *algebra.Graph, at site) algebra.Op {
	if at.source.parts != nil {
		return p.graphInUnion(op, at)
	}
	if !at.source.hasGraphs() || !p.canSend(at.source, op) {
		return nothing(op)
	}
	at.graph = op.Name
	return p.locate(op.Input, at)
}

// locateTriples gives each triple pattern its own request. Merging joins them again as far as the source accepts.
func (p *planner) locateTriples(bgp *algebra.BGP, at site) algebra.Op {
	if slices.ContainsFunc(bgp.Patterns, cannotMatch) {
		return nothing(bgp)
	}
	if at.source.parts != nil && len(bgp.Patterns) > 0 {
		return p.triplesInUnion(bgp, at)
	}
	parts := make([]algebra.Op, len(bgp.Patterns))
	for i, t := range bgp.Patterns {
		parts[i] = p.locateTriple(t, at)
	}
	return algebra.JoinOf(parts...)
}

func (p *planner) locateTriple(t rdf.Triple, at site) algebra.Op {
	if whole := at.wrap(bgpOf(t)); p.accepts(at.source, whole) {
		return at.source.clause(whole)
	}
	return p.withPlainTerms(t, func(t rdf.Triple) algebra.Op { return at.source.clause(at.wrap(bgpOf(t))) })
}

func bgpOf(patterns ...rdf.Triple) *algebra.BGP { return &algebra.BGP{Patterns: patterns} }

// withPlainTerms matches a triple pattern through one that every Evaluator accepts. A term that cannot be written
// into a request becomes a key, and a triple term with variables is fetched whole and taken apart.
func (p *planner) withPlainTerms(t rdf.Triple, match func(rdf.Triple) algebra.Op) algebra.Op {
	terms, keys := t.Terms(), &algebra.Values{Rows: [][]rdf.Term{nil}}
	nested := t.Object.IsTriple() && len(algebra.TermVars(t.Object)) > 0
	for i, term := range terms {
		if i == 2 && nested {
			terms[i] = rdf.Variable(p.fresh())
		} else if !sendable(term) {
			terms[i] = rdf.Variable(p.fresh())
			keys.Vars, keys.Rows[0] = append(keys.Vars, terms[i].Value()), append(keys.Rows[0], term)
		}
	}
	op := match(rdf.Triple{Subject: terms[0], Predicate: terms[1], Object: terms[2]})
	if len(keys.Vars) > 0 {
		op = algebra.JoinOf(keys, op)
	}
	if nested {
		op = takeApart(op, &algebra.Term{Term: terms[2]}, t.Object)
	}
	return op
}

// takeApart matches the value of an expression against a term of a pattern.
func takeApart(op algebra.Op, value algebra.Expr, pattern rdf.Term) algebra.Op {
	switch {
	case pattern.IsTriple():
		op = algebra.FilterOf(op, algebra.Apply("ISTRIPLE", value))
		for i, accessor := range [...]string{"SUBJECT", "PREDICATE", "OBJECT"} {
			op = takeApart(op, algebra.Apply(accessor, value), pattern.Triple().Terms()[i])
		}
		return op
	case pattern.IsVariable() && !algebra.Possible(op).Has(pattern.Value()):
		return &algebra.Extend{Input: op, Var: pattern.Value(), Expr: value}
	}
	return algebra.FilterOf(op, algebra.Apply("SAMETERM", value, &algebra.Term{Term: pattern}))
}
