package unfold

import (
	"maps"
	"slices"
)

// variant is one form that a variable may have, and the condition under which it does.
type variant struct {
	when *Expr
	form
}

// binding says what a variable or an expression is in each row. At most one of its variants holds.
type binding struct {
	variants []variant
	// certain says that one always does.
	certain bool
	// unknown marks the result of a function or an aggregate that has no translation.
	unknown bool
	// packed says that the variants are still just as pack has laid them out, and canonical in which way.
	packed, canonical bool
}

func bindingOf(f form) binding { return binding{variants: []variant{{always, f}}, certain: true} }

func (b binding) bound() *Expr {
	if b.certain {
		return always
	}
	return or(mapped(b.variants, func(v variant) *Expr { return v.when })...)
}

// conditionOf returns the condition under which a variant of the binding holds.
func (b binding) conditionOf(v variant) *Expr {
	if b.certain && len(b.variants) == 1 {
		return always
	}
	return v.when
}

// where returns a condition that holds if the binding has a form that passes the test.
func (b binding) where(test func(form) *Expr) *Expr {
	return or(mapped(b.variants, func(v variant) *Expr { return and(v.when, test(v.form)) })...)
}

// only returns the binding in the rows that meet a condition. In the others it is unbound.
func (b binding) only(condition *Expr) binding {
	restricted := binding{certain: b.certain && condition == always}
	for _, v := range b.variants {
		restricted.add(and(condition, v.when), v.form)
	}
	return restricted
}

func (b *binding) add(when *Expr, f form) {
	if when != never {
		b.variants, b.certain = append(b.variants, variant{when, f}), b.certain || when == always
	}
}

// orElse returns the binding, and the other one where it is unbound.
func (b binding) orElse(other binding) binding {
	if b.certain || len(other.variants) == 0 {
		return b
	}
	return binding{variants: slices.Concat(b.variants, other.only(not(b.bound())).variants), certain: other.certain}
}

func sameBinding(a, b binding) *Expr {
	return a.where(func(f form) *Expr { return b.where(func(g form) *Expr { return sameTerm(f, g) }) })
}

// scope binds variables. One that it lacks is unbound.
type scope map[string]binding

func (s scope) names() []string { return slices.Sorted(maps.Keys(s)) }

// compatible returns the condition under which two solutions agree in the variables that both bind.
func compatible(left, right scope) *Expr {
	var conditions []*Expr
	for _, name := range left.names() {
		if r, shared := right[name]; shared {
			l := left[name]
			conditions = append(conditions, or(not(l.bound()), not(r.bound()), sameBinding(l, r)))
		}
	}
	return and(conditions...)
}

// merged returns the scope of two compatible solutions together.
func merged(left, right scope) scope {
	both := scope{}
	maps.Copy(both, right)
	for name, l := range left {
		if r := right[name]; l.certain || !r.certain {
			both[name] = l.orElse(r)
		}
	}
	return both
}

// block is a join of sources, with a solution for each row. A pattern is the union of a list of blocks.
// Blocks are values: a function that changes one leaves the slices and the map of its argument alone.
type block struct {
	sources  []*Source
	optional []Optional
	where    *Expr
	vars     scope
	// order is set only in a block that is alone in its list. orderVars are the variables that it rests on.
	order     []SortKey
	orderVars []string
}

func (b block) selecting(columns []*Expr) *Select {
	return &Select{Sources: b.sources, Optional: b.optional, Where: withoutImplied(b.where), Columns: columns,
		Limit: -1}
}

// withoutImplied returns the conjuncts of a condition, but for the tests for null that a comparison makes needless.
func withoutImplied(condition *Expr) []*Expr {
	conjuncts := condition.terms(And)
	return slices.DeleteFunc(slices.Clone(conjuncts), func(e *Expr) bool {
		return e.Op == NotNull && slices.ContainsFunc(conjuncts, func(other *Expr) bool {
			return other.Op >= WellFormed && other.Op <= Contains && indexOf(other.Args, e.Args[0]) >= 0
		})
	})
}

// redirect drops a source, and reads its columns from another one that has the same row.
func (b block) redirect(from, to *Source) block {
	b.sources = slices.DeleteFunc(slices.Clone(b.sources), func(s *Source) bool { return s == from })
	b.optional, b.where = redirectOptional(b.optional, from, to), b.where.redirect(from, to)
	vars := make(scope, len(b.vars))
	for name, old := range b.vars {
		vars[name] = binding{certain: old.certain, variants: mapped(old.variants, func(v variant) variant {
			return variant{v.when.redirect(from, to), v.mapValues(func(e *Expr) *Expr { return e.redirect(from, to) })}
		})}
	}
	b.vars = vars
	return b
}

// equalTo returns the values that the conditions make equal to a value, itself included.
func equalTo(value *Expr, conditions []*Expr) []*Expr {
	found := []*Expr{value}
	for i := 0; i < len(found); i++ {
		for _, condition := range conditions {
			// Keys are unique under their own collation, so that equality serves as well as the exact one.
			ownCollation := condition.Op == Collates &&
				condition.Args[0].Column().Collation == condition.Args[1].Column().Collation
			if condition.Op != Equal && !ownCollation {
				continue
			}
			if at := indexOf(condition.Args, found[i]); at >= 0 && indexOf(found, condition.Args[1-at]) < 0 {
				found = append(found, condition.Args[1-at])
			}
		}
	}
	return found
}

// mergeScans drops each source of the block that a key shows to have the same row as an earlier one, or as one of
// an outer block whose rows the block's conditions see.
func (b block) mergeScans(outer block) block {
	for i := 0; i < len(b.sources); i++ {
		source := b.sources[i]
		conditions := slices.Concat(outer.where.terms(And), b.where.terms(And))
		for _, earlier := range slices.Concat(outer.sources, b.sources[:i]) {
			if earlier.Table == source.Table && source.Table.hasKey(func(column int) bool {
				return keysAgree(source.column(column), earlier.column(column), conditions)
			}) {
				// The merge may reveal others, so the search starts again.
				b, i = b.redirect(source, earlier), -1
				break
			}
		}
	}
	return b
}

func keysAgree(a, b *Expr, conditions []*Expr) bool {
	// A path through a column with another collation could link two values that the key tells apart.
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(e *Expr) bool {
		return e.Op == Collates && e.Args[0].Column().Collation != a.Column().Collation
	})
	return indexOf(equalTo(a, conditions), b) >= 0
}

// hasDuplicates returns false only if the variables of a block without outer joins tell all its rows apart.
func (b block) hasDuplicates() bool {
	var known []*Expr
	for _, bound := range b.vars {
		known = append(known, bound.variants[0].injective().values...)
	}
	conditions, open := b.where.terms(And), slices.Clone(b.sources)
	for {
		at := slices.IndexFunc(open, func(source *Source) bool {
			return source.Table.hasKey(func(column int) bool {
				return slices.ContainsFunc(equalTo(source.column(column), conditions), func(e *Expr) bool {
					return e.Op == Constant || indexOf(known, e) >= 0 ||
						e.Op == ColumnValue && !slices.Contains(open, e.Source)
				})
			})
		})
		if at < 0 {
			return len(open) > 0
		}
		open = slices.Delete(open, at, at+1)
	}
}
