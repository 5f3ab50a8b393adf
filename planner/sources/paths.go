package sources

import (
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// path spells a path out as joins and unions. What remains is repetition, which becomes a Closure.
func (s *Selection) path(path *algebra.PathPattern, scope logical.Scope) logical.Node {
	repeat, repeats := path.Path.(*algebra.Repeat)
	if !repeats {
		return s.Translate(s.expand(path.Subject, path.Path, path.Object), scope)
	}
	closure := &logical.Closure{Pattern: path, Scope: scope, Near: s.Fresh(), Far: s.Fresh()}
	near, far := rdf.Variable(closure.Near), rdf.Variable(closure.Far)
	closure.Step = s.Translate(s.expand(near, repeat.Path, far), scope)
	if logical.MatchesEmpty(repeat) && path.Subject.IsVariable() && path.Object.IsVariable() {
		link := rdf.Variable(s.Fresh())
		closure.Nodes = s.Translate(algebra.UnionOf(
			bgpOf(rdf.Triple{Subject: near, Predicate: link, Object: far}),
			bgpOf(rdf.Triple{Subject: far, Predicate: link, Object: near})), scope)
	}
	return logical.New(closure)
}

func bgpOf(patterns ...rdf.Triple) *algebra.BGP { return &algebra.BGP{Patterns: patterns} }

// joinSteps joins the steps of a sequence, with all its triple patterns in one BGP.
func joinSteps(steps []algebra.Op) algebra.Op {
	triples := bgpOf()
	var others []algebra.Op
	for _, step := range steps {
		if bgp, ok := step.(*algebra.BGP); ok {
			triples.Patterns = append(triples.Patterns, bgp.Patterns...)
		} else {
			others = append(others, step)
		}
	}
	return algebra.JoinOf(append([]algebra.Op{triples}, others...)...)
}

// ToBlankNode is a path that no query can write: one step along any predicate to a blank node.
var ToBlankNode = &algebra.Link{}

// expand returns the pattern for a path between two terms, with all its repetitions left as paths.
func (s *Selection) expand(from rdf.Term, path algebra.Path, to rdf.Term) algebra.Op {
	var parts []algebra.Op
	switch path := path.(type) {
	case *algebra.Link:
		if path == ToBlankNode {
			step := bgpOf(rdf.Triple{Subject: from, Predicate: rdf.Variable(s.Fresh()), Object: to})
			return algebra.FilterOf(step, algebra.Apply("ISBLANK", &algebra.Term{Term: to}))
		}
		return bgpOf(rdf.Triple{Subject: from, Predicate: path.Predicate, Object: to})
	case *algebra.Inverse:
		return s.expand(to, path.Path, from)
	case *algebra.Sequence:
		for i, step := range path.Steps {
			next := to
			if i < len(path.Steps)-1 {
				next = rdf.Variable(s.Fresh())
			}
			parts, from = append(parts, s.expand(from, step, next)), next
		}
		return joinSteps(parts)
	case *algebra.Alternative:
		for _, choice := range path.Choices {
			parts = append(parts, s.expand(from, choice, to))
		}
	case *algebra.NegatedSet:
		if len(path.Forward) > 0 || len(path.Backward) == 0 {
			parts = append(parts, s.anyBut(from, path.Forward, to))
		}
		if len(path.Backward) > 0 {
			parts = append(parts, s.anyBut(to, path.Backward, from))
		}
	default:
		return &algebra.PathPattern{Subject: from, Path: path, Object: to}
	}
	return algebra.UnionOf(parts...)
}

func (s *Selection) anyBut(from rdf.Term, excluded []rdf.Term, to rdf.Term) algebra.Op {
	predicate := rdf.Variable(s.Fresh())
	args := []algebra.Expr{&algebra.Term{Term: predicate}}
	for _, iri := range excluded {
		args = append(args, &algebra.Term{Term: iri})
	}
	return algebra.FilterOf(bgpOf(rdf.Triple{Subject: from, Predicate: predicate, Object: to}), algebra.Apply("NOT IN", args...))
}

// linksOf returns a path's predicates, and whether its matches depend on those alone.
func linksOf(path algebra.Path) (links []rdf.Term, complete bool) {
	var parts []algebra.Path
	switch path := path.(type) {
	case *algebra.Link:
		return []rdf.Term{path.Predicate}, path != ToBlankNode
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
