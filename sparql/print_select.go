package sparql

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/sparql/algebra"
)

func (p *printer) selection(op algebra.Op, dataset *algebra.Dataset) {
	if group, ok := op.(*algebra.Group); ok && len(group.Keys) == 0 && len(group.Aggregates) == 0 {
		op = &algebra.BGP{} // one empty solution, whatever the input
	}
	c := selectClauses(op)
	p.line("SELECT ", c.modifier)
	switch {
	case c.project == nil:
		p.write("*")
	case len(c.project.Vars) == 0:
		p.noVariables(c.where)
	default:
		p.selectItems(c)
	}
	p.body(c, dataset)
}

func (p *printer) selectItems(c clauses) {
	p.inlined = c.aggregates()
	extends := c.extends
	var selected scope
	selected.add(c.project.Vars...)
	list(p, selected.vars, " ", func(name string) {
		if _, isAggregate := p.inlined[name]; isAggregate {
			p.assignment(algebra.Var(name), name)
		} else if len(extends) > 0 && extends[0].Var == name {
			p.assignment(extends[0].Expr, name)
			extends = extends[1:]
		} else {
			p.variable(name)
		}
	})
	p.inlined = nil
}

// noVariables writes a list that takes no variable from input: "*" if it has none, and else one that it lacks.
func (p *printer) noVariables(input algebra.Op) {
	vars := algebra.Possible(input)
	if !slices.ContainsFunc(vars, func(name string) bool { return !p.blanks[name] }) {
		p.write("*")
		return
	}
	if !slices.ContainsFunc(vars, func(name string) bool { return !strings.HasPrefix(name, "_") }) {
		for _, name := range vars {
			p.unselected[name] = true
		}
	}
	name := "_none"
	for vars.Has(name) {
		name += "_"
	}
	p.variable(name)
}

// body writes all that follows a query's form.
func (p *printer) body(c clauses, dataset *algebra.Dataset) {
	if dataset != nil {
		for _, name := range dataset.Default {
			p.line("FROM ")
			p.iri(name)
		}
		for _, name := range dataset.Named {
			p.line("FROM NAMED ")
			p.iri(name)
		}
		p.line("WHERE ")
	} else {
		p.write(" WHERE ")
	}
	p.group(c.where)
	p.inlined = c.aggregates()
	if c.group != nil && len(c.group.Keys) > 0 {
		p.line("GROUP BY ")
		list(p, c.group.Keys, " ", p.variable)
	}
	if c.having != nil {
		p.line("HAVING ")
		p.bracketed(c.having)
	}
	if c.order != nil && len(c.order.Keys) > 0 {
		if c.project != nil {
			for _, name := range c.project.Vars {
				delete(p.inlined, name) // SELECT has named it
			}
		}
		p.line("ORDER BY ")
		list(p, c.order.Keys, " ", p.orderKey)
	}
	p.inlined = nil
	if c.slice != nil && c.slice.Limit != algebra.NoLimit {
		p.line("LIMIT ", strconv.FormatInt(c.slice.Limit, 10))
	}
	if c.slice != nil && c.slice.Offset > 0 {
		p.line("OFFSET ", strconv.FormatInt(c.slice.Offset, 10))
	}
	if c.table != nil {
		p.values(c.table)
	}
}
