package planner

import (
	"slices"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// locatePath spells a path out as joins and unions. What remains is repetition, which becomes a plan.Closure.
func (p *planner) locatePath(path *algebra.PathPattern, at site) algebra.Op {
	if _, repeats := path.Path.(*algebra.Repeat); !repeats {
		return p.locate(p.expand(path.Subject, path.Path, path.Object), at)
	}
	if at.source == nil {
		return path
	}
	if !at.graph.IsZero() {
		p.fail(diag.Errorf("a path with *, + or ? inside GRAPH needs one SPARQL endpoint that takes it whole; name it with SERVICE or --at"))
	}
	return at.source.clause(path)
}

// toBlankNode is a path that no query can write: one step along any predicate to a blank node.
var toBlankNode = &algebra.Link{}

// expand returns the pattern for a path between two terms, with all its repetitions left as paths.
func (p *planner) expand(from rdf.Term, path algebra.Path, to rdf.Term) algebra.Op {
	var parts []algebra.Op
	switch path := path.(type) {
	case *algebra.Link:
		if path == toBlankNode {
			step := bgpOf(rdf.Triple{Subject: from, Predicate: rdf.Variable(p.fresh()), Object: to})
			return algebra.FilterOf(step, algebra.Apply("ISBLANK", &algebra.Term{Term: to}))
		}
		return bgpOf(rdf.Triple{Subject: from, Predicate: path.Predicate, Object: to})
	case *algebra.Inverse:
		return p.expand(to, path.Path, from)
	case *algebra.Sequence:
		for i, step := range path.Steps {
			next := to
			if i < len(path.Steps)-1 {
				next = rdf.Variable(p.fresh())
			}
			parts, from = append(parts, p.expand(from, step, next)), next
		}
		return joinPatterns(parts...)
	case *algebra.Alternative:
		for _, choice := range path.Choices {
			parts = append(parts, p.expand(from, choice, to))
		}
	case *algebra.NegatedSet:
		if len(path.Forward) > 0 || len(path.Backward) == 0 {
			parts = append(parts, p.anyBut(from, path.Forward, to))
		}
		if len(path.Backward) > 0 {
			parts = append(parts, p.anyBut(to, path.Backward, from))
		}
	default:
		return &algebra.PathPattern{Subject: from, Path: path, Object: to}
	}
	return algebra.UnionOf(parts...)
}

func (p *planner) anyBut(from rdf.Term, excluded []rdf.Term, to rdf.Term) algebra.Op {
	predicate := rdf.Variable(p.fresh())
	args := []algebra.Expr{&algebra.Term{Term: predicate}}
	for _, iri := range excluded {
		args = append(args, &algebra.Term{Term: iri})
	}
	return algebra.FilterOf(bgpOf(rdf.Triple{Subject: from, Predicate: predicate, Object: to}), algebra.Apply("NOT IN", args...))
}

// matchesEmpty reports whether a path matches without taking a step.
func matchesEmpty(path algebra.Path) bool {
	switch path := path.(type) {
	case *algebra.Repeat:
		return path.Zero || matchesEmpty(path.Path)
	case *algebra.Inverse:
		return matchesEmpty(path.Path)
	case *algebra.Alternative:
		return slices.ContainsFunc(path.Choices, matchesEmpty)
	case *algebra.Sequence:
		return !slices.ContainsFunc(path.Steps, func(step algebra.Path) bool { return !matchesEmpty(step) })
	}
	return false
}

// linksOf returns a path's predicates, and whether its matches depend on those alone.
func linksOf(path algebra.Path) (links []rdf.Term, complete bool) {
	var parts []algebra.Path
	switch path := path.(type) {
	case *algebra.Link:
		return []rdf.Term{path.Predicate}, path != toBlankNode
	case *algebra.Inverse:
		return linksOf(path.Path)
	case *algebra.Repeat:
		links, complete = linksOf(path.Path)
		return links, complete && !path.Zero
	case *algebra.Sequence:
		parts = path.Steps
	case *algebra.Alternative:
		parts = path.Choices
	default:
		return nil, false
	}
	complete = true
	for _, part := range parts {
		more, all := linksOf(part)
		links, complete = append(links, more...), complete && all
	}
	return links, complete
}

func (p *planner) buildClosure(path *algebra.PathPattern, at site, keys plan.Node) plan.Node {
	repeat, keyVars := path.Path.(*algebra.Repeat), keys.Shape().Vars
	near, far := rdf.Variable(p.fresh()), rdf.Variable(p.fresh())
	stepFrom := func(pattern algebra.Op, ends ...rdf.Term) plan.Node {
		vars := algebra.TermVars(ends...)
		return project(p.build(pattern, keysOf(vars[:1], keys.Shape().Rows), want{vars: vars, set: true}), vars)
	}
	step := p.assign(p.expand(near, repeat.Path, far), at)
	closure := &plan.Closure{
		Output:  plan.Output{Vars: keyVars.With(algebra.Possible(path)...), Certain: algebra.Possible(path), Rows: p.rowsWith(keys, path)},
		KeyVars: keyVars, Path: path, Zero: matchesEmpty(repeat), More: repeat.More,
		Forward: stepFrom(step, near, far), Backward: stepFrom(step, far, near),
	}
	if closure.Zero && path.Subject.IsVariable() && path.Object.IsVariable() {
		link := rdf.Variable(p.fresh())
		closure.Nodes = stepFrom(p.assign(algebra.UnionOf(
			bgpOf(rdf.Triple{Subject: near, Predicate: link, Object: far}),
			bgpOf(rdf.Triple{Subject: far, Predicate: link, Object: near})), at), near)
	}
	return closure
}
