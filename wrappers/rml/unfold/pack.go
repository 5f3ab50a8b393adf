package unfold

import "slices"

// packing turns blocks into the selects of a subquery, in whose columns each variable has one layout.
type packing struct {
	blocks []block
	query  *Query
	source *Source
	// vars binds the variables to the columns of source.
	vars scope
}

// pack lays out the variables of at least one block. If canonical is set, two rows have the same terms exactly if
// they have the same values, which is what DISTINCT and GROUP BY need.
func pack(blocks []block, names []string, canonical bool) *packing {
	p := &packing{blocks: blocks, vars: scope{}}
	p.query = &Query{Selects: mapped(blocks, func(b block) *Select { return b.selecting(nil) })}
	p.source = &Source{Table: &Table{}, Query: p.query}
	for _, name := range names {
		p.vars[name] = p.variable(mapped(blocks, func(b block) binding { return b.vars[name] }), canonical)
	}
	return p
}

func (p *packing) block() block {
	return block{sources: []*Source{p.source}, where: always, vars: p.vars}
}

// column adds a column that has one of the values in each select, unless there is such a column already.
func (p *packing) column(values ...*Expr) *Expr {
	for index := range p.source.Table.Columns {
		known := true
		for i, s := range p.query.Selects {
			known = known && same(s.Columns[index], values[i])
		}
		if known {
			return p.source.column(index)
		}
	}
	column := Column{Type: values[0].Type}
	for i, s := range p.query.Selects {
		s.Columns, column.Purity = append(s.Columns, values[i]), max(column.Purity, values[i].purity())
	}
	p.source.Table.Columns = append(p.source.Table.Columns, column)
	return p.source.column(len(p.source.Table.Columns) - 1)
}

// placed is a variant with the number of its block, and of its shape among those of the variable.
type placed struct {
	variant
	block, shape int
}

// variable lays out one variable, given its binding in each block. Forms that are alike are one shape. Shapes share
// columns where the types allow it, and a tag column says which shape a row has.
func (p *packing) variable(bindings []binding, canonical bool) binding {
	if b := bindings[0]; len(bindings) == 1 && b.packed && (b.canonical || !canonical) {
		return b.mapColumns(func(column *Expr) *Expr { return p.column(column) })
	}
	var variants []placed
	for i, b := range bindings {
		for _, v := range b.variants {
			variants = append(variants, placed{variant: variant{b.conditionOf(v), v.form}, block: i})
		}
	}
	if canonical {
		separate(variants)
	}
	var shapes []form
	for i, v := range variants {
		variants[i].shape = slices.IndexFunc(shapes, func(shape form) bool { return alike(shape, v.form) })
		if variants[i].shape < 0 {
			variants[i].shape, shapes = len(shapes), append(shapes, v.form)
		}
	}
	column := func(t Type, valueOf func(placed) *Expr) *Expr {
		pairs := make([][]*Expr, len(bindings))
		for _, v := range variants {
			if value := valueOf(v); value != nil {
				pairs[v.block] = append(pairs[v.block], v.when, value)
			}
		}
		return p.column(mapped(pairs, func(own []*Expr) *Expr { return choose(t, own...) })...)
	}
	slots := map[slot]*Expr{}
	for i, shape := range shapes {
		shapes[i].values = mapped(slotsOf(shape), func(s slot) *Expr {
			if slots[s] == nil {
				slots[s] = column(s.Type, func(v placed) *Expr { return s.valueIn(v.form) })
			}
			return slots[s]
		})
	}

	packed := binding{packed: true, canonical: canonical,
		certain: all(bindings, func(b binding) bool { return b.certain })}
	switch {
	case len(shapes) == 0:
	case len(shapes) == 1 && packed.certain:
		packed.add(always, shapes[0])
	case len(shapes) == 1 && len(shapes[0].values) > 0:
		packed.add(test(NotNull, shapes[0].values[0]), shapes[0])
	default:
		tag := column(Integer, func(v placed) *Expr { return ordinal(v.shape) })
		for i, shape := range shapes {
			packed.add(test(Equal, tag, ordinal(i)), shape)
		}
	}
	return packed
}

// mapColumns returns a packed binding that reads other columns.
func (b binding) mapColumns(change func(*Expr) *Expr) binding {
	b.variants = mapped(b.variants, func(v variant) variant {
		if v.when != always {
			v.when = test(v.when.Op, append([]*Expr{change(v.when.Args[0])}, v.when.Args[1:]...)...)
		}
		return variant{v.when, v.mapValues(change)}
	})
	return b
}

// slot is the place of a form's nth value of a type.
type slot struct {
	Type
	nth int
}

func slotsOf(f form) []slot {
	counts := map[Type]int{}
	return mapped(f.values, func(value *Expr) slot {
		counts[value.Type]++
		return slot{value.Type, counts[value.Type]}
	})
}

func (s slot) valueIn(f form) *Expr {
	if at := slices.Index(slotsOf(f), s); at >= 0 {
		return f.values[at]
	}
	return nil
}

// separate rewrites the forms so that each is injective, and any two are alike or disjoint.
func separate(variants []placed) {
	for i, v := range variants {
		variants[i].form = v.injective()
	}
	// Unifying widens forms, which may then be alike or overlap anew.
	for changed := true; changed; {
		changed = false
		overlap := func(a, b placed) bool { return alike(a.form, b.form) || !disjoint(a.form, b.form) }
		for _, group := range components(variants, overlap) {
			for at, f := range unify(mapped(group, func(i int) form { return variants[i].form })) {
				changed = changed || !alike(f, variants[group[at]].form)
				variants[group[at]].form = f
			}
		}
	}
}

// varsOf returns the variables that some block has.
func varsOf(blocks []block) []string {
	var names []string
	for _, b := range blocks {
		names = append(names, b.vars.names()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// single returns one block with the solutions of all.
func single(blocks []block) block {
	switch len(blocks) {
	case 0:
		return block{where: never}
	case 1:
		return blocks[0]
	}
	return pack(blocks, varsOf(blocks), false).block()
}

// distinct returns each solution of the blocks once, with the given variables.
func distinct(blocks []block, names []string) block {
	p := pack(blocks, names, true)
	p.query.Distinct = true
	return p.ordered()
}

// ordered is [packing.block], in the order of the block that was packed.
func (p *packing) ordered() block {
	result, inner := p.block(), p.blocks[0]
	result.orderVars = inner.orderVars
	result.order = mapped(inner.order, func(key SortKey) SortKey {
		key.Value = p.column(key.Value)
		return key
	})
	return result
}
