package sparql

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func (p *parser) expression() algebra.Expr { return p.logical("||", p.conjunction) }

func (p *parser) conjunction() algebra.Expr { return p.logical("&&", p.comparison) }

func (p *parser) logical(sign string, operand func() algebra.Expr) algebra.Expr {
	operands := separated(p, sign, operand)
	if len(operands) == 1 {
		return operands[0]
	}
	return algebra.Apply(sign, operands...)
}

func (p *parser) comparison() algebra.Expr {
	left := p.sum()
	switch name := p.symbol(); name {
	case "=", "!=", "<", ">", "<=", ">=":
		p.advance()
		return algebra.Apply(name, left, p.sum())
	case "IN", "NOT":
		if p.accept("NOT") {
			name = "NOT IN"
		}
		p.expect("IN")
		return algebra.Apply(name, slices.Insert(p.arguments(), 0, left)...)
	}
	return left
}

func (p *parser) sum() algebra.Expr {
	left := p.product()
	for {
		var sign string
		switch {
		case p.is("+") || p.is("-"):
			sign = p.advance().text
		case p.token.kind == tokenNumber && (p.token.text[0] == '+' || p.token.text[0] == '-'):
			// In "?x -1" the lexer took the operator for the number's sign.
			sign, p.token.text = p.token.text[:1], p.token.text[1:]
		default:
			return left
		}
		p.chain()
		left = algebra.Apply(sign, left, p.product())
	}
}

func (p *parser) product() algebra.Expr {
	left := p.unary()
	for p.is("*") || p.is("/") {
		p.chain()
		left = algebra.Apply(p.advance().text, left, p.unary())
	}
	return left
}

func (p *parser) unary() algebra.Expr {
	switch sign := p.symbol(); sign {
	case "!":
		p.open(sign)
		operand := p.unary()
		p.depth--
		return algebra.Apply(sign, operand)
	case "+", "-":
		p.advance()
		return algebra.Apply(sign, p.primary())
	}
	return p.primary()
}

func (p *parser) primary() algebra.Expr {
	switch {
	case p.is("("):
		return p.bracketed()
	case p.isVariable():
		return algebra.Var(p.variable())
	case p.isLiteral():
		return &algebra.Term{Term: p.literal()}
	case p.isIRI():
		start := p.token.start
		name := p.iri()
		if p.is("(") {
			return p.function(start, name)
		}
		return &algebra.Term{Term: rdf.IRI(name)}
	case p.is("<<("):
		return p.tripleExpression()
	case p.token.kind == tokenWord:
		return p.builtIn()
	}
	p.expected("an expression")
	return &algebra.Term{}
}

func (p *parser) bracketed() algebra.Expr {
	p.open("(")
	e := p.expression()
	p.close(")")
	return e
}

func (p *parser) startsConstraint() bool {
	return p.is("(") || p.isIRI() || p.token.kind == tokenWord && isCallable(p.token.text)
}

// constraint reads an expression in brackets or a call, as FILTER takes it.
func (p *parser) constraint() algebra.Expr {
	if p.isIRI() {
		start := p.token.start
		return p.function(start, p.iri())
	}
	if !p.is("(") && (p.token.kind != tokenWord || p.isLiteral()) {
		p.expected("an expression in brackets, or a function call")
	}
	return p.primary()
}

func (p *parser) arguments() []algebra.Expr {
	p.open("(")
	return p.restOfArguments()
}

func (p *parser) restOfArguments() (args []algebra.Expr) {
	if !p.is(")") {
		args = separated(p, ",", p.expression)
	}
	p.close(")")
	return args
}

// function reads the arguments of a function named by an IRI. Only DISTINCT gives away a custom aggregate.
func (p *parser) function(start int, name string) algebra.Expr {
	p.open("(")
	if !p.accept("DISTINCT") {
		return &algebra.Function{IRI: name, Args: p.restOfArguments()}
	}
	if isAggregate(name) {
		p.failAt(start, "a custom aggregate needs an absolute IRI")
	}
	return p.aggregated(start, func() algebra.Aggregate {
		args := separated(p, ",", p.expression)
		p.close(")")
		return algebra.Aggregate{Name: name, Distinct: true, Args: args}
	})
}

func (p *parser) builtIn() algebra.Expr {
	start, name := p.token.start, p.token.text
	if !isCallable(name) {
		p.failUnknownWord()
		return &algebra.Term{}
	}
	p.advance()
	switch {
	case isAggregate(name):
		return p.aggregated(start, func() algebra.Aggregate { return p.aggregate(name) })
	case name == "NOT":
		p.expect("EXISTS")
		return algebra.Apply("!", p.exists())
	case name == "EXISTS":
		return p.exists()
	case name == "BOUND":
		p.expect("(")
		variable := algebra.Var(p.variable())
		p.expect(")")
		return algebra.Apply(name, variable)
	}
	call := &algebra.Call{Name: name, Args: p.arguments()}
	if takes := arities()[name]; len(call.Args) < takes.least || len(call.Args) > takes.most {
		p.failAt(start, "%s takes %s, not %d", name, takes, len(call.Args))
	}
	switch name {
	case "IRI", "URI":
		call.Name, call.Base = "IRI", p.base
	case "ISURI":
		call.Name = "ISIRI"
	}
	return call
}

func (p *parser) exists() algebra.Expr {
	p.existsCount++
	p.existsDepth++
	pattern := p.braces().pattern()
	p.existsDepth--
	return &algebra.Exists{Pattern: pattern}
}

// tripleExpression reads <<( s p o )>>, which is a constant unless it holds a variable.
func (p *parser) tripleExpression() algebra.Expr {
	p.open("<<(")
	subject := p.variableOrIRI()
	var predicate rdf.Term
	if p.isVariable() {
		predicate = p.variableOrIRI()
	} else {
		predicate = p.predicate()
	}
	var object algebra.Expr
	switch {
	case p.is("<<("):
		object = p.tripleExpression()
	case p.isVariable():
		object = algebra.Var(p.variable())
	default:
		object = &algebra.Term{Term: p.constant("a variable, an IRI or a literal")}
	}
	p.close(")>>")
	if o, ok := object.(*algebra.Term); ok && subject.IsIRI() && predicate.IsIRI() && !o.Term.IsVariable() {
		return &algebra.Term{Term: rdf.TripleTerm(rdf.Triple{Subject: subject, Predicate: predicate, Object: o.Term})}
	}
	return algebra.Apply("TRIPLE", &algebra.Term{Term: subject}, &algebra.Term{Term: predicate}, object)
}
