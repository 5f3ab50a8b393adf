package sparql

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// clauses is the top of a tree, cut up as one query level can say it. The fields go from the outside in, and any but
// where may be missing. What does not come in this order stays in where, and becomes a subquery.
type clauses struct {
	slice    *algebra.Slice
	modifier string
	project  *algebra.Project
	order    *algebra.OrderBy
	extends  []*algebra.Extend // innermost first
	table    *algebra.Values
	having   algebra.Expr
	group    *algebra.Group
	where    algebra.Op
}

func isSubquery(op algebra.Op) bool {
	switch op.(type) {
	case *algebra.Slice, *algebra.Distinct, *algebra.Reduced, *algebra.Project, *algebra.OrderBy, *algebra.Group:
		return true
	}
	return false
}

func selectClauses(op algebra.Op) clauses {
	c := clauses{where: sliceOutermost(op)}
	c.peelSlice()
	switch op := c.where.(type) {
	case *algebra.Distinct:
		c.modifier, c.where = "DISTINCT ", op.Input
	case *algebra.Reduced:
		c.modifier, c.where = "REDUCED ", op.Input
	}
	if project, ok := c.where.(*algebra.Project); ok {
		c.project, c.where = project, project.Input
	}
	c.peelOrder()
	deeper := c
	deeper.peelExtends()
	_, overFilter := deeper.where.(*algebra.Filter)
	if deeper.peelGroup() {
		if deeper.project == nil {
			deeper.project = &algebra.Project{Vars: algebra.Possible(c.where)}
		}
		if len(deeper.project.Vars) > 0 && deeper.selectsExtends() && deeper.fitsGroup() {
			return deeper
		}
	} else if overFilter && c.project != nil && deeper.selectsExtends() {
		return deeper // BIND would need another pair of braces
	}
	return c
}

// sliceOutermost swaps a Project with a Slice of sorted rows, whose order a subquery would lose.
func sliceOutermost(op algebra.Op) algebra.Op {
	if project, ok := op.(*algebra.Project); ok {
		if slice, ok := project.Input.(*algebra.Slice); ok {
			if order, ok := slice.Input.(*algebra.OrderBy); ok {
				return &algebra.Slice{Input: &algebra.Project{Input: order, Vars: project.Vars}, Offset: slice.Offset, Limit: slice.Limit}
			}
		}
	}
	return op
}

// unprojectedClauses cuts up the pattern of any form but SELECT, which reads the variables among the given terms.
func unprojectedClauses(op algebra.Op, read []rdf.Term) clauses {
	c := clauses{where: op}
	c.peelSlice()
	switch c.where.(type) {
	case *algebra.Project, *algebra.Distinct, *algebra.Reduced:
		return clauses{where: op} // the slice stays with any ORDER BY beneath
	}
	c.peelOrder()
	if deeper := c; deeper.peelGroup() && deeper.fitsGroup() {
		vars := algebra.TermVars(read...)
		if !slices.ContainsFunc(deeper.group.Aggregates, func(a algebra.Aggregate) bool { return vars.Has(a.Var) }) {
			return deeper
		}
	}
	return c
}

func (c *clauses) peelSlice() {
	if slice, ok := c.where.(*algebra.Slice); ok {
		c.slice, c.where = slice, slice.Input
	}
}

func (c *clauses) peelOrder() {
	if order, ok := c.where.(*algebra.OrderBy); ok {
		c.order, c.where = order, order.Input
	}
}

func (c *clauses) peelExtends() {
	for extend, ok := c.where.(*algebra.Extend); ok; extend, ok = c.where.(*algebra.Extend) {
		c.extends, c.where = append(c.extends, extend), extend.Input
	}
	slices.Reverse(c.extends)
}

// peelGroup takes a Group with the HAVING and VALUES above it, or nothing.
func (c *clauses) peelGroup() bool {
	next := *c
	if join, ok := next.where.(*algebra.Join); ok && len(join.Inputs) == 2 {
		if table, ok := join.Inputs[1].(*algebra.Values); ok {
			next.table, next.where = table, join.Inputs[0]
		}
	}
	if filter, ok := next.where.(*algebra.Filter); ok {
		next.having, next.where = filter.Condition, filter.Input
	}
	group, ok := next.where.(*algebra.Group)
	if ok {
		next.group, next.where = group, group.Input
		*c = next
	}
	return ok
}

// selectsExtends reports whether SELECT lists the variables of all extends, in the order of their evaluation.
func (c *clauses) selectsExtends() bool {
	left := c.extends
	for _, name := range c.project.Vars {
		if len(left) > 0 && left[0].Var == name {
			left = left[1:]
		}
	}
	return len(left) == 0
}

func (c *clauses) aggregates() map[string]algebra.Aggregate {
	if c.group == nil {
		return nil
	}
	byVar := make(map[string]algebra.Aggregate, len(c.group.Aggregates))
	for _, a := range c.group.Aggregates {
		byVar[a.Var] = a
	}
	return byVar
}

// fitsGroup reports whether the clauses keep their meaning on the same level as GROUP BY. There, a variable that the
// group hides is an error or a sample, and an aggregate has no name that BOUND, EXISTS or VALUES could use.
func (c *clauses) fitsGroup() bool {
	check := groupCheck{aggregates: c.aggregates(), fits: true}
	check.visible.add(c.group.Keys...)
	check.expr(c.having)
	if c.table != nil {
		check.noAggregates(c.table.Vars)
		check.visible.add(c.table.Vars...)
	}
	for _, extend := range c.extends {
		check.expr(extend.Expr)
		check.visible.add(extend.Var)
	}
	if c.order != nil {
		for _, key := range c.order.Keys {
			check.expr(key.Expr)
		}
	}
	if c.project != nil {
		for _, name := range c.project.Vars {
			check.read(name)
		}
	}
	// Without keys, only an aggregate shows that there is a group.
	return check.fits && (len(c.group.Keys) > 0 || check.usesAggregate)
}

type groupCheck struct {
	aggregates          map[string]algebra.Aggregate
	visible             scope
	fits, usesAggregate bool
}

func (g *groupCheck) read(name string) {
	_, isAggregate := g.aggregates[name]
	g.usesAggregate = g.usesAggregate || isAggregate
	g.fits = g.fits && (isAggregate || g.visible.has[name])
}

func (g *groupCheck) noAggregates(names []string) {
	for _, name := range names {
		if _, isAggregate := g.aggregates[name]; isAggregate {
			g.fits = false
		}
	}
}

func (g *groupCheck) expr(e algebra.Expr) {
	for part := range algebra.Parts(e) {
		switch part := part.(type) {
		case *algebra.Term:
			for _, name := range algebra.TermVars(part.Term) {
				g.read(name)
			}
		case *algebra.Exists:
			g.noAggregates(algebra.ExprVars(part))
		case *algebra.Call:
			if part.Name == "BOUND" {
				g.noAggregates(algebra.ExprVars(part))
			}
		}
	}
}
