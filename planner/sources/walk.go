package sources

import (
	"iter"
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// ownPatterns yields op and every operator beneath it, with the name of the GRAPH clause around each. It yields
// SERVICE clauses, but does not enter them.
func ownPatterns(op algebra.Op) iter.Seq2[algebra.Op, rdf.Term] {
	return func(yield func(algebra.Op, rdf.Term) bool) { walkOwn(op, rdf.Term{}, yield) }
}

func walkOwn(op algebra.Op, graph rdf.Term, yield func(algebra.Op, rdf.Term) bool) bool {
	if !yield(op, graph) {
		return false
	}
	parts := algebra.Inputs(op)
	switch op := op.(type) {
	case *algebra.Service:
		return true
	case *algebra.Graph:
		graph = op.Name
	}
	for _, e := range algebra.Exprs(op) {
		for part := range algebra.Parts(e) {
			if exists, ok := part.(*algebra.Exists); ok {
				parts = append(parts, exists.Pattern)
			}
		}
	}
	return !slices.ContainsFunc(parts, func(part algebra.Op) bool { return !walkOwn(part, graph, yield) })
}

// ownQuads returns the triple patterns outside op's SERVICE clauses, each with its graph. A step of a path has only
// its predicate.
func ownQuads(op algebra.Op) (quads []rdf.Quad) {
	for part, graph := range ownPatterns(op) {
		switch part := part.(type) {
		case *algebra.BGP:
			for _, t := range part.Patterns {
				quads = append(quads, rdf.Quad{Triple: t, Graph: graph})
			}
		case *algebra.PathPattern:
			links, _ := linksOf(part.Path)
			for _, link := range links {
				quads = append(quads, rdf.Quad{Triple: rdf.Triple{Predicate: link}, Graph: graph})
			}
		}
	}
	return quads
}
