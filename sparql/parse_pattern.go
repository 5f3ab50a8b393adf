package sparql

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// group is what has been read of a pair of braces: the join of inputs and triples, under filters.
type group struct {
	inputs  []algebra.Op
	triples []rdf.Triple
	filters []algebra.Expr
	scope   scope
}

func (g *group) addTriples(triples ...rdf.Triple) { g.triples = append(g.triples, triples...) }

// join flattens joins and merges neighbouring BGPs, so that braces without a meaning leave no trace.
func (g *group) join(op algebra.Op) {
	switch op := op.(type) {
	case *algebra.BGP:
		g.addTriples(op.Patterns...)
	case *algebra.Join:
		for _, input := range op.Inputs {
			g.join(input)
		}
	default:
		g.endTriples()
		g.inputs = append(g.inputs, op)
	}
}

func (g *group) endTriples() {
	if len(g.triples) > 0 {
		g.inputs, g.triples = append(g.inputs, &algebra.BGP{Patterns: g.triples}), nil
	}
}

// take removes and returns the join so far, without the filters.
func (g *group) take() algebra.Op {
	g.endTriples()
	op := algebra.JoinOf(g.inputs...)
	g.inputs = nil
	return op
}

func (g *group) pattern() algebra.Op { return filtered(g.take(), g.filters) }

func filtered(op algebra.Op, conditions []algebra.Expr) algebra.Op {
	if len(conditions) == 0 {
		return op
	}
	return &algebra.Filter{Input: op, Condition: algebra.And(conditions...)}
}

// outermost starts the group of the query's own WHERE clause, which begins with the caller's tables.
func (p *parser) outermost() *group {
	g := &group{}
	for _, table := range p.tables {
		g.join(table)
		g.scope.add(table.Vars...)
	}
	return g
}

// braces reads a group graph pattern.
func (p *parser) braces() *group { return p.bracesInto(&group{}) }

func (p *parser) bracesInto(g *group) *group {
	outer := p.aggregates
	p.aggregates = nil
	p.open("{")
	if p.is("SELECT") {
		op, selected := p.selection(nil)
		g.join(op)
		g.scope.add(selected...)
	} else {
		p.elements(g)
	}
	p.close("}")
	p.aggregates = outer
	return g
}

// nested reads a group whose variables come into the scope of g.
func (p *parser) nested(g *group) *group {
	inner := p.braces()
	g.scope.merge(&inner.scope)
	return inner
}

func (p *parser) elements(g *group) {
	b := &block{parser: p, group: g}
	for !p.is("}") && p.token.kind != tokenEnd {
		switch {
		case p.startsTriples():
			if b.triples(); p.startsTriples() {
				p.expected(`"." between two triple patterns`)
			}
		case p.accept("FILTER"):
			g.filters = append(g.filters, p.constraint())
		default:
			p.element(g)
			b = &block{parser: p, group: g}
		}
		p.accept(".")
	}
}

// element reads anything but triples and filters.
func (p *parser) element(g *group) {
	switch {
	case p.is("{"):
		branch := func() algebra.Op { return p.nested(g).pattern() }
		g.join(algebra.UnionOf(separated(p, "UNION", branch)...))
	case p.accept("OPTIONAL"):
		p.chain()
		right := p.nested(g)
		g.join(&algebra.LeftJoin{Left: g.take(), Right: right.take(), Condition: algebra.And(right.filters...)})
	case p.accept("MINUS"):
		p.chain()
		g.join(&algebra.Minus{Left: g.take(), Right: p.braces().pattern()})
	case p.accept("GRAPH"):
		name := p.variableOrIRI()
		g.scope.add(algebra.TermVars(name)...)
		g.join(&algebra.Graph{Name: name, Input: p.nested(g).pattern()})
	case p.accept("SERVICE"):
		silent, name, params := p.accept("SILENT"), p.variableOrIRI(), p.params()
		outer := p.service
		p.service = name
		g.join(&algebra.Service{Name: name, Silent: silent, Params: params, Input: p.nested(g).pattern()})
		p.service = outer
	case p.accept("VALUES"):
		if table := p.values(); !isUnitTable(table) {
			g.scope.add(table.Vars...)
			g.join(table)
		}
	case p.accept("BIND"):
		p.open("(")
		e, name := p.expression(), p.assigned("AS", &g.scope)
		p.close(")")
		g.join(&algebra.Extend{Input: g.take(), Var: name, Expr: e})
	case p.accept("UNFOLD"):
		p.open("(")
		unfold := &algebra.Unfold{Input: g.take(), Expr: p.expression(), First: p.assigned("AS", &g.scope)}
		if p.is(",") {
			unfold.Second = p.assigned(",", &g.scope)
		}
		p.close(")")
		g.join(unfold)
	case p.is("SELECT"):
		p.fail("a subquery needs braces of its own: { SELECT … }")
	default:
		p.expected(`a triple pattern, FILTER, OPTIONAL, MINUS, BIND, VALUES, GRAPH, SERVICE, "{" or "}"`)
	}
}

// assigned reads a variable that gets a value, with the symbol before it, and brings it into scope.
func (p *parser) assigned(after string, s *scope) string {
	p.expect(after)
	p.chain()
	start := p.token.start
	name := p.variable()
	p.assign(start, name, s)
	return name
}

func (p *parser) assign(offset int, name string, s *scope) {
	if s.has[name] {
		p.failAt(offset, "?%s is already in scope and cannot be assigned; choose a new variable", name)
	}
	s.add(name)
}

func (p *parser) params() (params []algebra.Param) {
	if !p.accept("PARAMS") {
		return nil
	}
	p.expect("(")
	seen := map[string]bool{}
	for more := true; more; more = p.accept(",") || p.isVariable() {
		var value rdf.Term
		if p.isVariable() {
			value = rdf.Variable(p.variable())
		} else {
			value = p.constant("a variable, an IRI or a literal")
		}
		p.expect("AS")
		start := p.token.start
		name := p.quoted()
		if seen[name] {
			p.failAt(start, "the parameter %q is given twice", name)
		}
		seen[name] = true
		params = append(params, algebra.Param{Name: name, Value: value})
	}
	p.expect(")")
	return params
}

func (p *parser) values() *algebra.Values {
	isParameter := p.onParameter != nil && p.isVariable() && p.lexer.text[p.token.start] == '$'
	table := p.table()
	if isParameter {
		table.Rows = slices.Collect(slices.Chunk(p.onParameter(table.Vars[0], slices.Concat(table.Rows...)), 1))
	}
	return table
}

func (p *parser) table() *algebra.Values {
	var columns scope
	bracketed := p.accept("(")
	if !bracketed {
		columns.add(p.variable())
	}
	for bracketed && p.until(")") {
		if p.isVariable() && columns.has[p.token.text] {
			p.fail("?%s is listed twice in VALUES", p.token.text)
		}
		columns.add(p.variable())
	}
	table := &algebra.Values{Vars: columns.vars}
	p.expect("{")
	for p.until("}") {
		if bracketed {
			table.Rows = append(table.Rows, p.row(len(table.Vars)))
		} else {
			table.Rows = append(table.Rows, []rdf.Term{p.cell()})
		}
	}
	return table
}

func (p *parser) row(width int) []rdf.Term {
	start := p.token.start
	row := make([]rdf.Term, 0, width)
	p.expect("(")
	for p.until(")") {
		row = append(row, p.cell())
	}
	if len(row) != width {
		p.failAt(start, "a row of this VALUES needs as many values as there are variables, %d, but has %d; UNDEF stands for no value",
			width, len(row))
	}
	return row
}

func (p *parser) cell() rdf.Term {
	if p.accept("UNDEF") {
		return rdf.Term{}
	}
	return p.constant("an IRI, a literal or UNDEF")
}
