package sparql

import (
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// A group's text folds from the left: OPTIONAL, MINUS and BIND apply to all that precedes them, and FILTER to the whole
// group. So there are three places for a pattern, each stricter than the last: contents, leading and joined.

func (p *printer) group(op algebra.Op) { p.braced(func() { p.contents(op) }) }

// contents writes a pattern that has its braces to itself.
func (p *printer) contents(op algebra.Op) {
	if filter, ok := op.(*algebra.Filter); ok {
		p.leading(filter.Input)
		p.filters(filter.Condition)
	} else if isSubquery(op) {
		p.selection(op, nil)
	} else {
		p.leading(op)
	}
}

// leading writes a pattern that comes first in its braces.
func (p *printer) leading(op algebra.Op) {
	switch op := op.(type) {
	case *algebra.Join:
		for i, input := range op.Inputs {
			if i == 0 {
				p.leading(input)
			} else {
				p.joined(input)
			}
		}
	case *algebra.LeftJoin:
		p.leading(op.Left)
		p.optional(op)
	case *algebra.Minus:
		p.leading(op.Left)
		p.line("MINUS ")
		p.group(op.Right)
	case *algebra.Extend:
		p.leading(op.Input)
		p.line("BIND")
		p.assignment(op.Expr, op.Var)
	case *algebra.Unfold:
		p.leading(op.Input)
		p.line("UNFOLD")
		if op.Second == "" {
			p.assignment(op.Expr, op.First)
		} else {
			p.assignment(op.Expr, op.First, op.Second)
		}
	default:
		p.joined(op)
	}
}

// joined writes a pattern that is joined with whatever precedes it.
func (p *printer) joined(op algebra.Op) {
	switch op := op.(type) {
	case nil:
	case *algebra.BGP:
		for _, t := range op.Patterns {
			p.line()
			p.triple(t, p.term)
			p.write(" .")
		}
	case *algebra.PathPattern:
		p.line()
		p.term(op.Subject)
		p.write(" ")
		p.path(op.Path, anyPath)
		p.write(" ")
		p.term(op.Object)
		p.write(" .")
	case *algebra.Join:
		for _, input := range op.Inputs {
			p.joined(input)
		}
	case *algebra.Union:
		if len(op.Inputs) == 0 {
			p.values(&algebra.Values{})
			return
		}
		p.line()
		list(p, op.Inputs, " UNION ", p.group)
	case *algebra.Graph:
		p.line("GRAPH ")
		p.name(op.Name)
		p.write(" ")
		p.group(op.Input)
	case *algebra.Service:
		p.service(op)
	case *algebra.Values:
		p.values(op)
	default:
		p.line()
		p.group(op)
	}
}

// optional keeps a Filter on the right in braces of its own, where it cannot see the left side.
func (p *printer) optional(op *algebra.LeftJoin) {
	p.line("OPTIONAL ")
	if op.Condition == nil && isSubquery(op.Right) {
		p.group(op.Right)
		return
	}
	p.braced(func() {
		p.leading(op.Right)
		p.filters(op.Condition)
	})
}

// conditions splits only the outermost "&&", which is how the parser combines a group's filters.
func conditions(e algebra.Expr) []algebra.Expr {
	if call, ok := e.(*algebra.Call); ok && call.Name == "&&" {
		return call.Args
	}
	if e == nil {
		return nil
	}
	return []algebra.Expr{e}
}

func (p *printer) filters(condition algebra.Expr) {
	for _, e := range conditions(condition) {
		if _, isExists := e.(*algebra.Exists); isExists || isNotExists(e) {
			p.line("FILTER ")
			p.expr(e, anyLevel)
		} else {
			p.line("FILTER")
			p.bracketed(e)
		}
	}
}

func (p *printer) assignment(e algebra.Expr, names ...string) {
	p.write("(")
	p.expr(e, anyLevel)
	p.write(" AS ")
	list(p, names, ", ", p.variable)
	p.write(")")
}

func (p *printer) service(op *algebra.Service) {
	p.line("SERVICE ")
	if op.Silent {
		p.write("SILENT ")
	}
	p.name(op.Name)
	if len(op.Params) > 0 {
		p.write(" PARAMS(")
		list(p, op.Params, ", ", func(param algebra.Param) {
			p.cell(param.Value)
			p.write(" AS ")
			p.quoted(param.Name)
		})
		p.write(")")
	}
	p.write(" ")
	p.group(op.Input)
}

// isUnitTable reports whether a table is one empty solution, which changes nothing in a join.
func isUnitTable(table *algebra.Values) bool { return len(table.Vars) == 0 && len(table.Rows) == 1 }

func (p *printer) values(table *algebra.Values) {
	if isUnitTable(table) {
		return // Virtuoso fails on it
	}
	opening, closing := "(", ")"
	if len(table.Vars) == 1 {
		opening, closing = "", ""
	}
	p.line("VALUES ", opening)
	list(p, table.Vars, " ", p.variable)
	p.write(closing, " {")
	for _, row := range table.Rows {
		p.write(" ", opening)
		list(p, row, " ", p.cell)
		p.write(closing)
	}
	p.write(" }")
}

func (p *printer) cell(t rdf.Term) {
	switch {
	case t.IsZero():
		p.write("UNDEF")
	case t.IsTriple() && !isData(t):
		p.standIn(t)
	default:
		p.term(t)
	}
}

// isData reports whether the grammar allows a term in VALUES, which is stricter on triple terms than a pattern is.
func isData(t rdf.Term) bool {
	if !t.IsTriple() {
		return !t.IsVariable()
	}
	parts := t.Triple()
	return parts.Subject.IsIRI() && parts.Predicate.IsIRI() && isData(parts.Object)
}

// How tightly the forms of path bind.
const (
	anyPath = iota
	sequencePath
	inversePath
	repeatedPath
	primaryPath
)

// path writes a path, in brackets if it binds less tightly than least.
func (p *printer) path(path algebra.Path, least int) {
	opening, closing := "", ""
	if pathLevel(path) < least {
		opening, closing = "(", ")"
	}
	p.write(opening)
	switch path := path.(type) {
	case *algebra.Link:
		p.predicate(path.Predicate)
	case *algebra.Alternative:
		list(p, path.Choices, "|", func(choice algebra.Path) { p.path(choice, sequencePath) })
	case *algebra.Sequence:
		list(p, path.Steps, "/", func(step algebra.Path) { p.path(step, inversePath) })
	case *algebra.Inverse:
		p.write("^")
		p.path(path.Path, repeatedPath)
	case *algebra.Repeat:
		p.path(path.Path, primaryPath)
		switch {
		case path.Zero && path.More:
			p.write("*")
		case path.Zero:
			p.write("?")
		case path.More:
			p.write("+")
		}
	case *algebra.NegatedSet:
		p.write("!(")
		list(p, path.Forward, "|", p.predicate)
		if len(path.Forward) > 0 && len(path.Backward) > 0 {
			p.write("|")
		}
		list(p, path.Backward, "|", func(t rdf.Term) { p.write("^"); p.predicate(t) })
		p.write(")")
	}
	p.write(closing)
}

func pathLevel(path algebra.Path) int {
	switch path.(type) {
	case *algebra.Alternative:
		return anyPath
	case *algebra.Sequence:
		return sequencePath
	case *algebra.Inverse:
		return inversePath
	case *algebra.Repeat:
		return repeatedPath
	}
	return primaryPath
}
