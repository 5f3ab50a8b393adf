package unfold

import (
	"maps"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// stepMark starts the names of the variables between the steps of a path. No query can write it.
const stepMark = "/"

// path translates a sequence of links, each in either direction. The engine takes other paths apart.
func (u *unfolder) path(op *algebra.PathPattern, wanted keys) []block {
	var patterns []rdf.Triple
	nodes := 0
	var add func(from rdf.Term, path algebra.Path, to rdf.Term) bool
	add = func(from rdf.Term, path algebra.Path, to rdf.Term) bool {
		switch path := path.(type) {
		case *algebra.Link:
			patterns = append(patterns, rdf.Triple{Subject: from, Predicate: path.Predicate, Object: to})
			return path.Predicate.IsIRI()
		case *algebra.Inverse:
			return add(to, path.Path, from)
		case *algebra.Sequence:
			last := len(path.Steps) - 1
			for _, step := range path.Steps[:last] {
				nodes++
				next := rdf.Variable(stepMark + strconv.Itoa(nodes))
				if !add(from, step, next) {
					return false
				}
				from = next
			}
			return add(from, path.Steps[last], to)
		}
		return false
	}
	if !add(op.Subject, op.Path, op.Object) {
		return u.unsupported()
	}
	return mapped(u.bgp(patterns, wanted), func(b block) block {
		b.vars = maps.Clone(b.vars)
		maps.DeleteFunc(b.vars, func(name string, _ binding) bool { return strings.HasPrefix(name, stepMark) })
		return b
	})
}
