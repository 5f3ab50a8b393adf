package unfold

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// maxBlocks bounds a union, which joins multiply. Past it, the engine does better to join the parts itself.
const maxBlocks = 200

func (u *unfolder) join(left, right []block) (blocks []block) {
	for _, l := range left {
		for _, r := range right {
			where := and(l.where, r.where, compatible(l.vars, r.vars))
			if where == never {
				continue
			}
			if len(blocks) == maxBlocks {
				return u.unsupported()
			}
			joined := block{
				sources: slices.Concat(l.sources, r.sources), optional: slices.Concat(l.optional, r.optional),
				where: where, vars: merged(l.vars, r.vars),
			}
			blocks = append(blocks, joined.mergeScans(block{where: always}))
		}
	}
	return blocks
}

// joinAll joins patterns. A table of values is a condition on the others, if they bind all its variables.
func (u *unfolder) joinAll(inputs []algebra.Op, wanted keys) []block {
	var tables []*algebra.Values
	var others []algebra.Op
	for _, input := range inputs {
		if table, ok := input.(*algebra.Values); ok {
			tables = append(tables, table)
		} else {
			others = append(others, input)
		}
	}
	blocks := []block{{where: always}}
	for _, other := range others {
		blocks = u.join(blocks, u.blocks(other, wanted))
	}
	for _, table := range tables {
		if !algebra.Certain(algebra.JoinOf(others...)).Covers(table.Vars) || !isSet(table) {
			return u.unsupported()
		}
		blocks = filter(blocks, func(b block) *Expr { return inTable(b.vars, table) })
	}
	return blocks
}

// isSet reports whether a table has no UNDEF, and no row twice.
func isSet(table *algebra.Values) bool {
	seen := map[string]bool{}
	for _, row := range table.Rows {
		if slices.ContainsFunc(row, rdf.Term.IsZero) {
			return false
		}
		seen[keyOf(row)] = true
	}
	return len(seen) == len(table.Rows)
}

func inTable(vars scope, table *algebra.Values) *Expr {
	if len(table.Vars) == 1 {
		terms := mapped(table.Rows, func(row []rdf.Term) rdf.Term { return row[0] })
		return vars[table.Vars[0]].where(func(f form) *Expr { return f.matchAny(terms) })
	}
	return or(mapped(table.Rows, func(row []rdf.Term) *Expr {
		conditions := make([]*Expr, len(row))
		for i, term := range row {
			conditions[i] = sameBinding(vars[table.Vars[i]], bindingOf(constantForm(term)))
		}
		return and(conditions...)
	})...)
}

func filter(blocks []block, condition func(block) *Expr) (kept []block) {
	for _, b := range blocks {
		if b.where = and(b.where, condition(b)); b.where != never {
			kept = append(kept, b)
		}
	}
	return kept
}

// correlate returns the rows of inner that go with a row of outer. Those of its sources that can only have outer's
// own row are gone, and so are the conditions that outer meets anyway.
func correlate(outer, inner block, condition *Expr) block {
	inner.where = and(inner.where, compatible(outer.vars, inner.vars), condition)
	inner = inner.mergeScans(outer)
	known := outer.where.terms(And)
	inner.where = and(slices.DeleteFunc(slices.Clone(inner.where.terms(And)),
		func(e *Expr) bool { return indexOf(known, e) >= 0 })...)
	return inner
}

func (u *unfolder) leftJoin(left block, right []block, condition algebra.Expr) block {
	matching := func(r block) block {
		return correlate(left, r, u.holds(condition,
			block{sources: left.sources, where: left.where, vars: merged(left.vars, r.vars)}))
	}
	right = slices.DeleteFunc(slices.Clone(right), func(r block) bool { return matching(r).where == never })
	left.order = nil
	if len(right) == 0 {
		return left
	}
	r := matching(right[0])
	matched := r.marker()
	if len(right) > 1 || matched == nil {
		p := pack(right, varsOf(right), false)
		matched = test(NotNull, p.column(slices.Repeat([]*Expr{ordinal(1)}, len(right))...))
		r = matching(p.block())
	}
	if len(r.sources) > 0 {
		left.optional = append(slices.Clip(left.optional), Optional{r.sources, withoutImplied(r.where)})
	}
	vars := scope{}
	for name, bound := range r.vars {
		vars[name] = bound.only(matched)
	}
	for name, bound := range left.vars {
		vars[name] = bound.orElse(vars[name])
	}
	left.vars = vars
	return left
}

// marker returns a condition that tells whether an outer join with the block found a row, or nil if there is none.
func (b block) marker() *Expr {
	if len(b.optional) > 0 {
		return nil
	}
	if len(b.sources) == 0 {
		return b.where
	}
	for _, condition := range b.where.terms(And) {
		for _, arg := range condition.Args {
			if condition.Op >= NotNull && arg.Op == ColumnValue && slices.Contains(b.sources, arg.Source) {
				return test(NotNull, arg)
			}
		}
	}
	return nil
}

// exists holds where a correlated block has a row.
func (b block) exists() *Expr {
	switch {
	case b.where == never, len(b.sources)+len(b.optional) == 0:
		return b.where
	case len(b.sources) == 0:
		return inexpressible // An outer join needs a left side.
	}
	return &Expr{Op: Exists, Select: b.selecting(nil)}
}

// notSubtracted holds for the rows of left that MINUS keeps.
func notSubtracted(left block, right []block) *Expr {
	return and(mapped(right, func(r block) *Expr {
		shared := mapped(left.vars.names(), func(name string) *Expr {
			return and(left.vars[name].bound(), r.vars[name].bound())
		})
		return not(correlate(left, r, or(shared...)).exists())
	})...)
}

// exists translates EXISTS. Filters at the top of the pattern see the outer solution.
func (u *unfolder) exists(pattern algebra.Op, outer block) *Expr {
	var conditions []algebra.Expr
	for {
		f, ok := pattern.(*algebra.Filter)
		if !ok {
			break
		}
		pattern, conditions = f.Input, append(conditions, f.Condition)
	}
	if !joinsLikeSubstitution(pattern, outer.vars.names()) {
		return inexpressible
	}
	return or(mapped(u.blocks(pattern, nil), func(inner block) *Expr {
		both := block{sources: outer.sources, where: outer.where, vars: merged(outer.vars, inner.vars)}
		return correlate(outer, inner, u.holds(algebra.And(conditions...), both)).exists()
	})...)
}

// joinsLikeSubstitution reports whether putting in values for the outer variables gives the same as joining with them
// afterwards. It does not in { ?a :p ?b FILTER(?x) }, nor in { ?a :p ?b OPTIONAL { ?b :q ?x } }, for an outer ?x.
func joinsLikeSubstitution(op algebra.Op, outer algebra.Vars) bool {
	switch op := op.(type) {
	case *algebra.BGP, *algebra.PathPattern:
		return true
	case *algebra.Join, *algebra.Union, *algebra.Graph:
		return all(algebra.Inputs(op), func(input algebra.Op) bool { return joinsLikeSubstitution(input, outer) })
	case *algebra.Filter, *algebra.LeftJoin:
		left := algebra.Inputs(op)[0]
		return all(algebra.Inputs(op), func(input algebra.Op) bool { return joinsLikeSubstitution(input, outer) }) &&
			algebra.Certain(left).Covers(algebra.Mentioned(op).Only(outer))
	}
	return !algebra.Mentioned(op).Meets(outer)
}
