package unfold

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// keys holds, for some variables, the only values that are wanted. Solutions with others may be left out, but need
// not be. A nil list stands for values that are yet to come.
type keys map[string][]rdf.Term

func (k keys) only(names algebra.Vars) keys {
	kept := keys{}
	for name, terms := range k {
		if names.Has(name) {
			kept[name] = terms
		}
	}
	return kept
}

// bgp joins the triple patterns. It takes next the one that has the fewest blocks among those that share a variable
// with the ones before, since that rules out the most combinations early.
func (u *unfolder) bgp(patterns []rdf.Triple, wanted keys) []block {
	type part struct {
		vars   algebra.Vars
		blocks []block
	}
	parts := mapped(patterns, func(p rdf.Triple) part { return part{algebra.TripleVars(p), u.triple(p, wanted)} })
	blocks := []block{{where: always}}
	var seen algebra.Vars
	for len(parts) > 0 && len(blocks) > 0 {
		cost := func(p part) int {
			if p.vars.Meets(seen) {
				return len(p.blocks)
			}
			return len(p.blocks) + 1<<20
		}
		next := 0
		for i, p := range parts {
			if cost(p) < cost(parts[next]) {
				next = i
			}
		}
		blocks, seen = u.join(blocks, parts[next].blocks), seen.With(parts[next].vars...)
		parts = slices.Delete(parts, next, next+1)
	}
	return blocks
}

// triple returns blocks that give each solution of a triple pattern once.
func (u *unfolder) triple(pattern rdf.Triple, wanted keys) (blocks []block) {
	var atoms []block
	for _, r := range u.rulesFor(pattern.Predicate) {
		if !r.mayMatch(pattern) {
			continue
		}
		if r.terms[2].tag != nil {
			return u.unsupported()
		}
		if atom := r.fresh().atom(pattern, wanted); atom.where != never {
			atoms = append(atoms, atom)
		}
	}
	if len(atoms) > maxBlocks {
		return u.unsupported()
	}
	names := algebra.TripleVars(pattern)
	overlap := func(a, b block) bool {
		return all(names, func(name string) bool {
			return !disjoint(a.vars[name].variants[0].form, b.vars[name].variants[0].form)
		})
	}
	for _, indexes := range components(atoms, overlap) {
		group := mapped(indexes, func(i int) block { return atoms[i] })
		if len(group) == 1 && !group[0].hasDuplicates() {
			blocks = append(blocks, group[0])
		} else {
			blocks = append(blocks, distinct(group, names))
		}
	}
	return blocks
}

// components returns the indexes of the items, in groups that no link leaves.
func components[T any](items []T, linked func(a, b T) bool) (groups [][]int) {
	placed := make([]bool, len(items))
	for first := range items {
		if placed[first] {
			continue
		}
		group := []int{first}
		for at := 0; at < len(group); at++ {
			for other := first + 1; other < len(items); other++ {
				if !placed[other] && linked(items[group[at]], items[other]) {
					group, placed[other] = append(group, other), true
				}
			}
		}
		groups = append(groups, group)
	}
	return groups
}

// fresh returns the rule over new readings of its tables.
func (r rule) fresh() rule {
	copied := rule{join: r.join, terms: r.terms, nulls: map[*Source][]string{}}
	for _, from := range r.sources {
		to := &Source{Table: from.Table, Query: from.Query}
		copied.sources, copied.nulls[to] = append(copied.sources, to), r.nulls[from]
		copied.join = redirectAll(copied.join, from, to)
		for i, f := range copied.terms {
			copied.terms[i] = f.mapValues(func(e *Expr) *Expr { return e.redirect(from, to) })
		}
	}
	return copied
}

// atom returns the rows in which the rule gives a triple that matches the pattern.
func (r rule) atom(pattern rdf.Triple, wanted keys) block {
	vars, conditions := scope{}, slices.Clone(r.join)
	for at, term := range pattern.Terms() {
		f := r.terms[at]
		conditions = append(conditions, r.notNullText(f))
		for _, value := range f.values {
			conditions = append(conditions, present(value, true))
		}
		earlier, repeated := vars[term.Value()]
		switch {
		case !term.IsVariable():
			conditions = append(conditions, f.match(term))
		case repeated:
			conditions = append(conditions, sameTerm(earlier.variants[0].form, f))
		default:
			vars[term.Value()] = bindingOf(f)
			conditions = append(conditions, wanted.condition(term.Value(), f))
		}
	}
	return block{sources: r.sources, where: and(conditions...), vars: vars}
}

func (k keys) condition(name string, f form) *Expr {
	terms, keyed := k[name]
	switch {
	case !keyed, terms == nil && len(f.values) == 0:
		return always
	case terms == nil:
		return test(In, f.values...)
	}
	if condition := f.matchAny(terms); condition.isExpressible() {
		return condition
	}
	return always
}
