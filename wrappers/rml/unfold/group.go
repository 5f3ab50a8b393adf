package unfold

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// grouping is a select with groups while its aggregates are being added.
type grouping struct {
	*packing
	// keyed says that there is no group for no rows.
	keyed bool
}

// group translates GROUP BY. It is inexact if a loose column is summed or compared: each ill-formed value then gets a
// part of its group to itself, and the engine, which knows what to make of it, combines the parts.
func (u *unfolder) group(op *algebra.Group, wanted keys) (blocks []block, inexact bool) {
	input := single(u.blocks(op.Input, wanted.only(op.Keys)))
	g := grouping{pack([]block{input}, op.Keys, true), len(op.Keys) > 0}
	arguments := make([]binding, len(op.Aggregates))
	for i, a := range op.Aggregates {
		if len(a.Args) == 0 {
			continue
		}
		arguments[i] = u.value(a.Args[0], input)
		for _, variant := range arguments[i].variants {
			if a.Name != "COUNT" && variant.isBare() && variant.values[0].purity() == Loose {
				value := variant.values[0]
				g.column(choose(value.Type, and(variant.when, not(wellFormed(value))), value))
				inexact = true
			}
		}
	}
	s := g.query.Selects[0]
	s.Grouped, s.GroupKeys = true, len(s.Columns)
	result := g.block()
	for i, a := range op.Aggregates {
		result.vars[a.Var] = g.aggregate(a, arguments[i])
		if result.vars[a.Var].unknown || inexact && a.Distinct {
			return u.unsupported(), false
		}
	}
	if len(s.Columns) == 0 || g.keyed && s.GroupKeys == 0 {
		// Without an aggregate or a key column, SQL would not know that this is a grouping.
		if count := g.count(always); g.keyed {
			result.where = test(Greater, count, ordinal(0))
		}
	}
	return []block{result}, inexact
}

// count adds a column that counts the rows that meet a condition.
func (g grouping) count(condition *Expr) *Expr {
	switch {
	case condition == always:
		return g.column(apply(Count, Integer))
	case condition.Op == NotNull:
		return g.column(apply(Count, Integer, condition.Args[0]))
	}
	return g.column(apply(Count, Integer, choose(Integer, condition, ordinal(1))))
}

// throughout holds for the groups in which every row meets a condition.
func (g grouping) throughout(condition *Expr) *Expr {
	if condition == always {
		return always
	}
	return test(Equal, g.count(not(condition)), ordinal(0))
}

func (g grouping) aggregate(a algebra.Aggregate, argument binding) binding {
	switch {
	case a.Name == "COUNT" && len(a.Args) == 0 && !a.Distinct:
		return bindingOf(literalForm(rdf.XSDInteger, g.count(always)))
	case len(a.Args) != 1:
	case a.Name == "COUNT" && !a.Distinct:
		return bindingOf(literalForm(rdf.XSDInteger, g.count(argument.bound())))
	case a.Name == "COUNT":
		alone := block{where: always, vars: scope{a.Var: argument}}
		columns := pack([]block{alone}, []string{a.Var}, true).query.Selects[0].Columns
		if len(columns) == 1 {
			return bindingOf(literalForm(rdf.XSDInteger, g.column(apply(CountDistinct, Integer, columns[0]))))
		}
	case a.Name == "SUM" && !a.Distinct:
		return g.sum(argument)
	case a.Name == "MIN":
		return g.extreme(Min, argument)
	case a.Name == "MAX":
		return g.extreme(Max, argument)
	}
	return binding{unknown: true}
}

// sum is an error for a group in which a value is unbound or no number, and the integer 0 for one without rows.
func (g grouping) sum(argument binding) (result binding) {
	operands := slices.DeleteFunc(argument.sortable(), func(o operand) bool {
		return o.space > opaqueSpace && o.space != numberSpace
	})
	if !g.keyed {
		result.add(test(Equal, g.count(always), ordinal(0)), constantForm(rdf.Literal("0", rdf.XSDInteger)))
	}
	if len(operands) == 0 {
		return result
	}
	if !all(operands, func(o operand) bool { return o.space == numberSpace && o.number == operands[0].number }) {
		return binding{unknown: true}
	}
	t := resultTypes[operands[0].number]
	var pairs, numeric []*Expr
	for _, o := range operands {
		if t == Double && o.value.purity() == Special {
			return binding{unknown: true} // The conversion would turn an ill-formed value into a double.
		}
		value := o.value
		if t == Double {
			value = toDouble(value)
		}
		if len(pairs) > 0 && value.Type != pairs[1].Type {
			return binding{unknown: true}
		}
		pairs, numeric = append(pairs, o.when, value), append(numeric, o.when)
	}
	total := g.column(apply(Sum, t, choose(pairs[1].Type, pairs...)))
	summed := g.throughout(or(numeric...))
	if total.purity() == Special {
		summed = and(summed, wellFormed(total))
	} else {
		total.Column().Purity = Pure
	}
	if !g.keyed {
		summed = and(summed, test(NotNull, total))
	}
	result.add(summed, literalForm(t.Datatype(), total))
	return result
}

// extreme is MIN or MAX of terms that have one form, and sort as their one value does. An unbound one is an error.
func (g grouping) extreme(op Op, argument binding) (result binding) {
	if len(argument.variants) != 1 {
		return binding{unknown: len(argument.variants) > 1}
	}
	o := operandOf(argument.variants[0])
	switch {
	case !o.isBare() || o.kind == rdf.KindBlank:
		return binding{unknown: true}
	case o.space == stringSpace, o.space == termSpace:
		o.form = o.of(o.text())
	case o.space == opaqueSpace, o.space == booleanSpace, o.number == xsd.Double && o.value.Type != Double:
		return binding{unknown: true}
	}
	value := o.values[0]
	extreme := g.column(apply(op, value.Type, choose(value.Type, o.when, value)))
	when := g.throughout(argument.bound())
	if !g.keyed {
		when = and(when, test(NotNull, extreme))
	}
	result.add(when, o.of(extreme))
	return result
}
