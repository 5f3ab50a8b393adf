package graphql

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// node is a term of a pattern. Where a term occurs again, as in a cycle, it has another node without a star.
type node struct {
	term rdf.Term
	// star holds the triple patterns that have the term as their subject.
	star []edge
	// types are those that an object can have to match the node.
	types map[*objectType]bool
}

type edge struct {
	rdf.Triple
	child *node
}

// tree is a pattern as one nested selection.
type tree struct {
	root *node
	// order lists the triple patterns so that each subject is the root or an earlier object.
	order []rdf.Triple
}

// trees returns a tree for each subject from which all the triple patterns can be reached. The way never leads along a
// variable predicate: it would select every field of every field.
func trees(patterns []rdf.Triple) (found []tree) {
	stars := map[rdf.Term][]rdf.Triple{}
	var subjects []rdf.Term
	for _, t := range patterns {
		if stars[t.Subject] == nil {
			subjects = append(subjects, t.Subject)
		}
		stars[t.Subject] = append(stars[t.Subject], t)
	}
	for _, subject := range subjects {
		t := tree{root: &node{term: subject}}
		placed := map[rdf.Term]bool{subject: true}
		for queue := []*node{t.root}; len(queue) > 0; queue = queue[1:] {
			for _, pattern := range stars[queue[0].term] {
				child := &node{term: pattern.Object}
				queue[0].star, t.order = append(queue[0].star, edge{pattern, child}), append(t.order, pattern)
				if !placed[child.term] && !pattern.Predicate.IsVariable() {
					placed[child.term], queue = true, append(queue, child)
				}
			}
		}
		if len(t.order) == len(patterns) {
			found = append(found, t)
		}
	}
	return found
}

// IsTree reports whether triple patterns make one nested query, whatever the schema.
func IsTree(patterns []rdf.Triple) bool {
	// Real patterns are far smaller, and finding the roots takes quadratic time.
	const maxPatterns = 200
	return len(patterns) <= maxPatterns && len(trees(patterns)) > 0 && !slices.ContainsFunc(patterns, func(t rdf.Triple) bool {
		return t.Object.IsTriple() && len(algebra.TermVars(t.Object)) > 0 || t.Subject.IsTriple() && len(algebra.TermVars(t.Subject)) > 0
	})
}

// inferTypes sets the types of a node and of those beneath it.
func (v *View) inferTypes(n *node) {
	for _, e := range n.star {
		v.inferTypes(e.child)
	}
	n.types = map[*objectType]bool{}
	own, _, _ := v.identify(n.term)
	for _, t := range v.types {
		if (t == own || isOpen(n.term)) && !slices.ContainsFunc(n.star, func(e edge) bool { return !v.canMatch(e, t) }) {
			n.types[t] = true
		}
	}
}

func (v *View) canMatch(e edge, t *objectType) bool {
	if (isOpen(e.Predicate) || e.Predicate == rdf.IRI(rdf.RDFType)) && len(e.child.star) == 0 &&
		(isOpen(e.Object) || slices.Contains(t.classes, e.Object)) {
		return true
	}
	return slices.ContainsFunc(t.fields, func(f *field) bool { return v.reads(e, f) })
}

// reads reports whether the values of a field can match a triple pattern.
func (v *View) reads(e edge, f *field) bool {
	switch {
	case !isOpen(e.Predicate) && !slices.Contains(f.predicates, e.Predicate):
		return false
	case f.isLeaf():
		return len(e.child.star) == 0 && (isOpen(e.Object) || e.Object.Datatype() == v.datatype(f))
	}
	return slices.ContainsFunc(f.targets, func(t *objectType) bool { return e.child.types[t] })
}

// namesNoType reports whether the node's patterns ask about anything at all, as ?s ?p ?o and ?s a ?class do.
func (n *node) namesNoType() bool {
	return n.term.IsVariable() && !slices.ContainsFunc(n.star, func(e edge) bool {
		return !e.Predicate.IsVariable() && (e.Predicate != rdf.IRI(rdf.RDFType) || !e.Object.IsVariable())
	})
}
