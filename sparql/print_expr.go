package sparql

import (
	"strconv"

	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// How tightly the forms of expression bind.
const (
	anyLevel = iota
	andLevel
	comparisonLevel
	sumLevel
	productLevel
	unaryLevel
	primaryLevel
)

func callLevel(call *algebra.Call) int {
	switch call.Name {
	case "||":
		return anyLevel
	case "&&":
		return andLevel
	case "=", "!=", "<", ">", "<=", ">=", "IN", "NOT IN":
		return comparisonLevel
	case "*", "/":
		return productLevel
	case "+", "-", "!":
		if len(call.Args) > 1 {
			return sumLevel
		}
		if !isNotExists(call) {
			return unaryLevel
		}
	}
	return primaryLevel
}

func isNotExists(e algebra.Expr) bool {
	call, ok := e.(*algebra.Call)
	if ok = ok && call.Name == "!"; ok {
		_, ok = call.Args[0].(*algebra.Exists)
	}
	return ok
}

// expr writes an expression, in brackets if it binds less tightly than least.
func (p *printer) expr(e algebra.Expr, least int) {
	switch e := e.(type) {
	case *algebra.Term:
		p.operand(e.Term)
	case *algebra.Function:
		p.iri(e.IRI)
		p.bracketed(e.Args...)
	case *algebra.Exists:
		inlined := p.inlined
		p.inlined = nil
		p.write("EXISTS ")
		p.group(e.Pattern)
		p.inlined = inlined
	case *algebra.Call:
		if level := callLevel(e); level < least {
			p.bracketed(e)
		} else if level < unaryLevel {
			p.infix(e, level)
		} else {
			p.call(e, level)
		}
	}
}

func (p *printer) exprs(exprs []algebra.Expr) {
	list(p, exprs, ", ", func(e algebra.Expr) { p.expr(e, anyLevel) })
}

func (p *printer) bracketed(exprs ...algebra.Expr) {
	p.write("(")
	p.exprs(exprs)
	p.write(")")
}

func (p *printer) operand(t rdf.Term) {
	a, inlined := p.inlined[t.Value()]
	switch {
	case inlined && t.IsVariable():
		p.aggregate(a)
	case t.IsZero():
		p.write("COALESCE()") // has no value, as an unbound variable has none
	case t.IsTriple() && !isData(t):
		parts := t.Triple().Terms()
		p.write("TRIPLE(")
		list(p, parts[:], ", ", p.operand)
		p.write(")")
	default:
		p.term(t)
	}
}

func (p *printer) infix(call *algebra.Call, level int) {
	if len(call.Args) == 0 {
		p.write(strconv.FormatBool(call.Name == "&&"))
		return
	}
	if level >= sumLevel {
		p.expr(call.Args[0], level) // arithmetic associates to the left
	} else {
		p.expr(call.Args[0], level+1)
	}
	if call.Name == "IN" || call.Name == "NOT IN" {
		p.write(" ", call.Name, " ")
		p.bracketed(call.Args[1:]...)
		return
	}
	for _, arg := range call.Args[1:] {
		p.write(" ", call.Name, " ")
		p.expr(arg, level+1)
	}
}

func (p *printer) call(call *algebra.Call, level int) {
	if call.Base != "" && p.base == "" && lexical.IsValidIRI(call.Base) {
		p.base = call.Base
	}
	var only *algebra.Term
	if len(call.Args) == 1 {
		only, _ = call.Args[0].(*algebra.Term)
	}
	switch {
	case isNotExists(call):
		p.write("NOT ")
		p.expr(call.Args[0], anyLevel)
	case call.Name == "BOUND" && only != nil && !only.Term.IsVariable():
		// Substitution has put a value where the grammar wants a variable.
		p.write(strconv.FormatBool(!only.Term.IsZero()))
	case level == unaryLevel && (only == nil || !only.Term.IsLiteral()): // a sign would run into a number
		p.write(call.Name)
		p.expr(call.Args[0], primaryLevel)
	default:
		p.write(call.Name)
		p.bracketed(call.Args...)
	}
}

func (p *printer) aggregate(a algebra.Aggregate) {
	inlined := p.inlined
	p.inlined = nil // the arguments read the group's input
	if isAggregate(a.Name) {
		p.write(a.Name)
	} else {
		p.iri(a.Name)
	}
	p.write("(")
	if a.Distinct {
		p.write("DISTINCT ")
	}
	if p.exprs(a.Args); len(a.Args) == 0 {
		p.write("*")
	}
	if a.Name == "GROUP_CONCAT" { // Virtuoso has no default separator
		p.write("; SEPARATOR=")
		p.quoted(a.Separator)
	}
	if len(a.Order) > 0 {
		p.write(" ORDER BY ")
		list(p, a.Order, " ", p.orderKey)
	}
	p.write(")")
	p.inlined = inlined
}

func (p *printer) orderKey(key algebra.OrderKey) {
	name, isVariable := variableName(key.Expr)
	_, inlined := p.inlined[name]
	switch {
	case key.Descending:
		p.write("DESC")
	case isVariable && !inlined:
		p.variable(name)
		return
	default:
		p.write("ASC")
	}
	p.bracketed(key.Expr)
}
