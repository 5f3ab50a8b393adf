package unfold

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

func (u *unfolder) orderBy(blocks []block, conditions []algebra.OrderKey) []block {
	if len(blocks) == 0 {
		return nil
	}
	b := single(blocks)
	var order []SortKey
	var names algebra.Vars
	for _, condition := range conditions {
		names = names.With(algebra.ExprVars(condition.Expr)...)
		order = append(order, sortKeys(u.value(condition.Expr, b), condition.Descending)...)
	}
	b.order, b.orderVars = order, names
	return []block{b}
}

// sortKeys returns a key for each run of operands that sort among each other. The key of the greatest terms comes
// first, since it is null for all lesser ones.
func sortKeys(value binding, descending bool) (keys []SortKey) {
	operands := value.sortable()
	if len(operands) == 1 && operands[0].isConstant() && value.certain {
		return nil
	}
	slices.SortStableFunc(operands, func(a, b operand) int {
		x, y := expr.KeyOf(a.sample()), expr.KeyOf(b.sample())
		return expr.CompareKeys(&y, &x)
	})
	for len(operands) > 0 {
		first := operands[0]
		var pairs []*Expr
		for len(operands) > 0 && sortTogether(first, operands[0]) {
			o := operands[0]
			pairs, operands = append(pairs, o.when, o.sortValue()), operands[1:]
			if o.class != first.class || pairs[1].Type != o.sortValue().Type {
				return []SortKey{{Value: inexpressible}}
			}
		}
		key := choose(pairs[1].Type, pairs...)
		keys = append(keys, SortKey{key, descending, !value.certain || len(pairs) < 2*len(value.sortable())})
	}
	return keys
}

// sortable is [binding.operands], but leaves the few ill-formed values of a Special column where the back end sorts
// them, so that an index can serve the order. SPARQL gives them no place.
func (b binding) sortable() (operands []operand) {
	for _, v := range b.variants {
		if o := operandOf(v); o.value != nil && o.value.purity() == Special {
			operands = append(operands, o)
		} else {
			operands = append(operands, binding{variants: []variant{v}}.operands()...)
		}
	}
	return operands
}

func sortTogether(a, b operand) bool {
	isMoment := func(o operand) bool { return o.space == dateSpace || o.space == dateTimeSpace }
	return a.space == b.space && a.number == b.number && a.kind == b.kind && (a.language == "") == (b.language == "") ||
		isMoment(a) && isMoment(b) || a.space == numberSpace && b.space == numberSpace
}

func (o operand) sortValue() *Expr {
	switch {
	case o.number == xsd.Double:
		return toDouble(o.value)
	case o.value != nil:
		return o.value
	case o.kind == rdf.KindIRI, o.space == valuelessSpace:
		return o.text()
	}
	return inexpressible
}
