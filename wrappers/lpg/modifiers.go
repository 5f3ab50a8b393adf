package lpg

import (
	"slices"

	"github.com/fedquery/fedquery/sparql/algebra"
)

// modifiers are what stands above a pattern's filters: a group, or a slice, an order and DISTINCT in that sequence.
type modifiers struct {
	slice      *algebra.Slice
	order      []algebra.OrderKey
	isDistinct bool
	group      *algebra.Group
	// keys are the variables that tell groups or distinct solutions apart.
	keys algebra.Vars
}

// readModifiers takes the modifiers and projections off an operator. It reports false for those that have no
// translation.
func (m *modifiers) readModifiers(op algebra.Op) (input algebra.Op, ok bool) {
	op = withoutProjections(op)
	if group, isGroup := op.(*algebra.Group); isGroup {
		m.group, m.keys = group, group.Keys
		bound := algebra.Certain(group.Input)
		ok = bound.Covers(group.Keys) && !slices.ContainsFunc(group.Aggregates, func(a algebra.Aggregate) bool {
			return !isMergeable(a) || len(a.Args) > 0 && !bound.Has(variableOf(a.Args[0]))
		})
		return withoutProjections(group.Input), ok
	}
	if slice, isSlice := op.(*algebra.Slice); isSlice {
		if slice.Offset > 0 || slice.Limit == algebra.NoLimit || slice.Limit > MaxLimit {
			return nil, false
		}
		m.slice, op = slice, withoutProjections(slice.Input)
	}
	if order, isOrder := op.(*algebra.OrderBy); isOrder && m.slice != nil {
		bound := algebra.Certain(order)
		isNoVariable := func(key algebra.OrderKey) bool { return !bound.Has(variableOf(key.Expr)) }
		if slices.ContainsFunc(order.Keys, isNoVariable) {
			return nil, false
		}
		m.order, op = order.Keys, withoutProjections(order.Input)
	}
	if distinct, isDistinct := op.(*algebra.Distinct); isDistinct {
		m.isDistinct, m.keys, op = true, algebra.Certain(distinct), withoutProjections(distinct.Input)
	}
	return op, true
}

// neededVars returns the variables whose terms the modifiers need. Counting needs none.
func (m *modifiers) neededVars() algebra.Vars {
	vars := m.keys
	if m.group != nil {
		for _, a := range m.group.Aggregates {
			if a.Name != "COUNT" {
				vars = vars.With(variableOf(a.Args[0]))
			}
		}
	}
	return vars
}

// aggregates reports whether a variable is the argument of an aggregate with one of the names.
func (m *modifiers) aggregates(variable string, names ...string) bool {
	return m.group != nil && slices.ContainsFunc(m.group.Aggregates, func(a algebra.Aggregate) bool {
		return slices.Contains(names, a.Name) && variableOf(a.Args[0]) == variable
	})
}

// isMergeable reports whether the engine can put an aggregate together from those of a group's parts.
func isMergeable(a algebra.Aggregate) bool {
	switch a.Name {
	case "COUNT":
		return !a.Distinct && len(a.Args) <= 1
	case "SUM", "MIN", "MAX":
		return !a.Distinct && len(a.Args) == 1
	}
	return false
}

// variableOf returns "" for an expression that is no variable.
func variableOf(e algebra.Expr) string {
	if term, ok := e.(*algebra.Term); ok && term.Term.IsVariable() {
		return term.Term.Value()
	}
	return ""
}

func withoutProjections(op algebra.Op) algebra.Op {
	for project, ok := op.(*algebra.Project); ok; project, ok = op.(*algebra.Project) {
		op = project.Input
	}
	return op
}
