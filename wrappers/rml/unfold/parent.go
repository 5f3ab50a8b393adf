package unfold

import "slices"

// withoutParent takes the object from the child's own columns, if a foreign key says that the parent has them too.
func (r rule) withoutParent() rule {
	child, parent := r.sources[0], r.sources[1]
	for _, key := range child.Table.ForeignKeys {
		if key.Parent != parent.Table {
			continue
		}
		own, referenced := mapped(key.Columns, child.column), mapped(key.ParentColumns, parent.column)
		declared := equalAll(own, func(i int) *Expr { return referenced[i] })
		if sameTypes(own, referenced) && sameSet(and(r.join...).terms(And), declared.terms(And)) &&
			sameSet(r.terms[2].values, referenced) {
			r.terms[2] = r.terms[2].mapValues(func(e *Expr) *Expr { return own[indexOf(referenced, e)] })
			r.sources, r.join = r.sources[:1], nil
			break
		}
	}
	return r
}

func sameSet(a, b []*Expr) bool {
	within := func(exprs, others []*Expr) bool {
		return all(exprs, func(e *Expr) bool { return indexOf(others, e) >= 0 })
	}
	return within(a, b) && within(b, a)
}

// withoutRepeats removes the duplicates from one side of a join in which rows may have many partners on both sides.
// A table with a row for each point of a shape, joined with itself to link shapes to points, would otherwise give
// each link once for each point.
func (r rule) withoutRepeats() rule {
	if len(r.sources) == 1 {
		return r
	}
	read := slices.Clone(r.join)
	for _, f := range slices.Concat(r.terms[:], r.graphs) {
		f.mapValues(func(value *Expr) *Expr {
			read = append(read, value)
			return value
		})
	}
	columnsIn := func(exprs []*Expr, source *Source) (columns []int) {
		for index := range source.Table.Columns {
			isColumn := func(e *Expr) bool { return same(e, source.column(index)) }
			if slices.ContainsFunc(exprs, func(e *Expr) bool { return e.Any(isColumn) }) {
				columns = append(columns, index)
			}
		}
		return columns
	}
	keyed := func(exprs []*Expr, source *Source) bool {
		columns := columnsIn(exprs, source)
		return source.Table.hasKey(func(index int) bool { return slices.Contains(columns, index) })
	}
	// A subquery's column has no collation, so the other side's must do for both.
	mixesCollations := slices.ContainsFunc(r.join, func(e *Expr) bool {
		return e.Op == Collates && e.Args[0].Column().Collation != e.Args[1].Column().Collation
	})
	sides := slices.DeleteFunc(slices.Clone(r.sources), func(source *Source) bool { return keyed(read, source) })
	if len(sides) == 0 || mixesCollations || keyed(r.join, r.sources[0]) || keyed(r.join, r.sources[1]) {
		return r
	}
	side := slices.MinFunc(sides, func(a, b *Source) int { return len(columnsIn(read, a)) - len(columnsIn(read, b)) })
	return r.withDistinct(side, columnsIn(read, side))
}

// withDistinct replaces a source by the different values of some of its columns.
func (r rule) withDistinct(source *Source, columns []int) rule {
	p := pack([]block{{sources: []*Source{source}, where: always}}, nil, false)
	p.query.Distinct = true
	var key []int
	for _, index := range columns {
		key = append(key, p.column(source.column(index)).Index)
	}
	if len(key) == 0 {
		return r
	}
	p.source.Table.Keys = [][]int{key}
	var change func(*Expr) *Expr
	change = func(e *Expr) *Expr {
		switch {
		case !e.Reads(source):
			return e
		case e.Op == ColumnValue:
			return p.column(e)
		}
		changed := *e
		changed.Args = mapped(e.Args, change)
		return &changed
	}
	changeForm := func(f form) form { return f.mapValues(change) }
	r.join, r.terms, r.graphs = mapped(r.join, change), [3]form(mapped(r.terms[:], changeForm)),
		mapped(r.graphs, changeForm)
	r.sources[slices.Index(r.sources, source)], r.nulls[p.source] = p.source, r.nulls[source]
	return r
}
