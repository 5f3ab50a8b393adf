package planner

import (
	"context"
	"sync"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func (p *planner) buildService(service *algebra.Service, keys plan.Node, w want) plan.Node {
	keyVars := keys.Shape().Vars
	p.fail(neverBound(p.required(service).Without(keyVars)))
	if s, pattern, ok := p.request(service); ok {
		return p.buildRequest(s, pattern, keys, w)
	}
	switch s := p.sourceNamed(service.Name); {
	case s == nil:
		return p.buildVariableService(service, keys, w)
	case s.evaluator == nil && s.parts == nil:
		return p.buildLoad(s, service, keys, w)
	case service.Silent:
		node := &plan.Silent{Unary: over(p.build(service.Input, keys, w)), Service: s.member.Name, KeyVars: keyVars}
		node.Certain = nil
		return node
	default:
		return p.buildClosure(service.Input.(*algebra.PathPattern), site{source: s}, keys)
	}
}

func (p *planner) buildRequest(s *source, pattern algebra.Op, keys plan.Node, w want) plan.Node {
	keyVars, possible := keys.Shape().Vars, algebra.Possible(pattern)
	p.fail(p.reaches(s.clause(pattern), keyVars))
	node := &plan.Request{Member: s.member, KeyVars: keyVars, Dataset: s.dataset}
	node.Vars = possible.Only(w.vars.With(keyVars...))
	node.Certain, node.Rows = algebra.Certain(pattern).Only(node.Vars), p.rowsWith(keys, s.clause(pattern))
	_, estimated := p.knownEstimate(s, pattern)
	node.Guessed = !estimated && !p.isTallied(s, pattern)
	if s.each != nil && len(keyVars) > 0 {
		node.Route = p.router(s, pattern, keyVars)
	}
	offer := func(narrower algebra.Op) {
		if p.accepts(s, narrower) {
			pattern = narrower
		}
	}
	if w.set && w.limit != 1 && len(node.Vars) > 0 && len(node.Vars) < len(possible) && !hasBuiltin(pattern) && !isOrdered(pattern) {
		offer(&algebra.Distinct{Input: tidy(&algebra.Project{Input: pattern, Vars: node.Vars})})
	}
	if _, sliced := pattern.(*algebra.Slice); w.limit > 0 && len(keyVars) == 0 && !sliced {
		offer(&algebra.Slice{Input: pattern, Limit: w.limit})
	}
	node.Pattern = withoutLabelMarks(pattern)
	return node
}

func isOrdered(pattern algebra.Op) bool { return contains[*algebra.OrderBy](pattern, nil) }

func (p *planner) buildLoad(s *source, service *algebra.Service, keys plan.Node, w want) plan.Node {
	node := &plan.Load{
		Unary: over(p.build(service.Input, keys, w)), Member: s.member, KeyVars: keys.Shape().Vars,
		Params: service.Params, Predicates: p.predicatesFor(s.member), Silent: service.Silent,
	}
	if node.Rows = p.rowsWith(keys, service); service.Silent {
		node.Certain = nil
	}
	if isMonotonic(service.Input) {
		node.Limit = w.limit
	}
	return node
}

// isMonotonic reports whether every solution over part of a graph is also one over all of it.
func isMonotonic(pattern algebra.Op) bool {
	return !contains(pattern, func(op algebra.Op) bool {
		switch op.(type) {
		case *algebra.LeftJoin, *algebra.Minus, *algebra.Group, *algebra.OrderBy, *algebra.Slice, *algebra.Service:
			return true
		}
		return len(existsPatterns(algebra.Exprs(op)...)) > 0
	})
}

func (p *planner) buildVariableService(service *algebra.Service, keys plan.Node, w want) plan.Node {
	keyVars := keys.Shape().Vars
	node := &plan.Deferred{KeyVars: keyVars, By: algebra.TermVars(service.Name), Pattern: service}
	node.Vars = keyVars.With(algebra.Possible(service).Only(w.vars)...)
	node.Certain, node.Rows = algebra.Certain(service).Only(node.Vars), p.rowsWith(keys, service)
	var plans sync.Map
	node.Plan = func(ctx context.Context, values []rdf.Term) (plan.Node, error) {
		if known, ok := plans.Load(values[0]); ok {
			return known.(plan.Node), nil
		}
		q, clause := p.later(ctx), *service
		clause.Name = values[0]
		var err error
		if clause.Name.IsIRI() {
			_, err = q.resolve(clause.Name)
		} else {
			err = diag.Errorf("SERVICE %v needs an IRI, but a solution gives it %v", service.Name, clause.Name)
		}
		if err != nil && service.Silent {
			journal.From(ctx).Warn("SERVICE SILENT %v failed and gave one empty solution: %v", service.Name, err)
			return keys, nil
		}
		if err != nil {
			return nil, err
		}
		planned := q.build(q.assign(&clause, site{}), keys, w.all(node.Vars...))
		if q.err == nil {
			plans.Store(values[0], planned)
		}
		return planned, q.err
	}
	return node
}
