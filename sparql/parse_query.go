package sparql

import (
	"slices"
	"strconv"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// level holds the clauses of a query or subquery. SELECT comes first in the text but nearly last in the algebra, so
// all are read before any is translated.
type level struct {
	items   []assignment
	pattern algebra.Op
	// scope starts as patternVars and follows the translation.
	scope       scope
	patternVars []string

	keys scope
	// groupedVars holds the keys that the query names itself.
	groupedVars   []string
	keyExprs      []assignment
	aggregates    pendingAggregates
	having        []algebra.Expr
	order         []algebra.OrderKey
	offset, limit int64
	table         *algebra.Values
}

// assignment is (expr AS ?name), or a plain variable if expr is nil. Its offsets serve errors.
type assignment struct {
	expr             algebra.Expr
	name             string
	start, nameStart int
	hasExists        bool
}

func newLevel() *level { return &level{aggregates: pendingAggregates{}, limit: algebra.NoLimit} }

func (l *level) isGrouped() bool { return len(l.keys.vars) > 0 || len(l.aggregates) > 0 }

func (l *level) tableVars() []string {
	if l.table == nil {
		return nil
	}
	return l.table.Vars
}

func (p *parser) query() *algebra.Query {
	p.prologue()
	q := &algebra.Query{Prefixes: p.prefixes}
	switch p.symbol() {
	case "SELECT":
		q.Pattern, _ = p.selection(q)
	case "ASK":
		p.advance()
		q.Form, q.Dataset = algebra.Ask, p.dataset()
		pattern, _ := p.unprojected(p.where())
		q.Pattern = withoutIdleLimit(pattern)
	case "CONSTRUCT":
		p.construct(q)
	case "DESCRIBE":
		p.describe(q)
	case "INSERT", "DELETE", "WITH", "LOAD", "CLEAR", "CREATE", "DROP", "COPY", "MOVE", "ADD":
		p.fail("%s is SPARQL Update, and the engine only reads; it runs SELECT, ASK, CONSTRUCT and DESCRIBE", p.symbol())
	default:
		p.expected("SELECT, ASK, CONSTRUCT or DESCRIBE")
	}
	return q
}

// withoutIdleLimit drops a LIMIT that cannot change the answer of an ASK. Virtuoso refuses one there.
func withoutIdleLimit(op algebra.Op) algebra.Op {
	if slice, ok := op.(*algebra.Slice); ok && slice.Offset == 0 && slice.Limit != 0 {
		return withoutIdleLimit(slice.Input)
	}
	return op
}

// selection reads a SELECT and returns it with its variables. For a subquery, q is nil.
func (p *parser) selection(q *algebra.Query) (algebra.Op, []string) {
	p.advance()
	distinct := p.accept("DISTINCT")
	reduced := !distinct && p.accept("REDUCED")
	l := newLevel()
	start := p.token.start
	star := p.accept("*")
	if !star {
		p.selectItems(l)
	}
	if q != nil {
		q.Dataset = p.dataset()
	}
	p.modifiers(l, p.where())
	if star && l.isGrouped() {
		p.failAt(start, "SELECT * cannot go with GROUP BY or aggregates; list the variables")
	}
	op := p.translate(l)
	selected := l.scope
	if !star {
		selected = scope{}
		for _, item := range l.items {
			selected.add(item.name)
		}
	}
	op = &algebra.Project{Input: op, Vars: slices.Clip(selected.vars)}
	if distinct {
		op = &algebra.Distinct{Input: op}
	} else if reduced {
		op = &algebra.Reduced{Input: op}
	}
	return l.sliced(op), selected.vars
}

func (p *parser) selectItems(l *level) {
	var selected scope
	p.aggregates = l.aggregates
	for p.isVariable() || p.is("(") {
		item := assignment{start: p.token.start}
		if p.isVariable() {
			item.name = p.variable()
			selected.add(item.name)
		} else {
			p.open("(")
			before := p.existsCount
			item.expr = p.expression()
			item.hasExists = p.existsCount > before
			item.name = p.assigned("AS", &selected)
			item.nameStart = p.previousEnd - len(item.name) - 1
			p.close(")")
		}
		l.items = append(l.items, item)
	}
	p.aggregates = nil
	switch {
	case p.is(","):
		p.fail("the variables of SELECT have no commas between them")
	case p.startsConstraint():
		p.fail("an expression in SELECT needs brackets and a name, as in (COUNT(*) AS ?n)")
	case len(l.items) == 0:
		p.expected(`a variable, "*" or (expression AS ?name)`)
	}
}

func (p *parser) construct(q *algebra.Query) {
	p.advance()
	q.Form = algebra.Construct
	b := &block{parser: p, group: &group{}, noPaths: true, template: p.is("{")}
	if b.template {
		q.Template, q.Dataset = b.bracedTriples(), p.dataset()
		q.Pattern, _ = p.unprojected(p.where())
		return
	}
	q.Dataset, b.group = p.dataset(), p.outermost()
	p.expect("WHERE")
	for _, t := range b.bracedTriples() {
		q.Template = append(q.Template, algebra.MapTriple(t, func(term rdf.Term) rdf.Term {
			if term.IsVariable() && !b.group.scope.has[term.Value()] {
				return blankFor(term.Value())
			}
			return term
		}))
	}
	q.Pattern, _ = p.unprojected(b.group)
}

func (p *parser) describe(q *algebra.Query) {
	p.advance()
	q.Form = algebra.Describe
	star := p.accept("*")
	for more := !star; more; more = p.isVariable() || p.isIRI() {
		q.Described = append(q.Described, p.variableOrIRI())
	}
	q.Dataset = p.dataset()
	where := p.outermost()
	if p.is("WHERE") || p.is("{") {
		where = p.where()
	}
	var vars []string
	if q.Pattern, vars = p.unprojected(where); star {
		for _, name := range vars {
			q.Described = append(q.Described, rdf.Variable(name))
		}
	}
}

// unprojected reads the modifiers of any form but SELECT, and returns the pattern with the variables in scope.
func (p *parser) unprojected(where *group) (algebra.Op, []string) {
	l := newLevel()
	p.modifiers(l, where)
	op := p.translate(l)
	return l.sliced(op), l.scope.vars
}

func (p *parser) dataset() *algebra.Dataset {
	if !p.is("FROM") {
		return nil
	}
	dataset := &algebra.Dataset{}
	for p.accept("FROM") {
		if p.accept("NAMED") {
			dataset.Named = append(dataset.Named, p.iri())
		} else {
			dataset.Default = append(dataset.Default, p.iri())
		}
	}
	return dataset
}

func (p *parser) where() *group {
	if !p.accept("WHERE") && !p.is("{") {
		p.expected(`WHERE or "{"`)
	}
	if p.depth == 0 {
		return p.bracesInto(p.outermost())
	}
	return p.braces()
}

// modifiers reads all that follows WHERE.
func (p *parser) modifiers(l *level, where *group) {
	l.pattern, l.scope, l.patternVars = where.pattern(), where.scope, slices.Clip(where.scope.vars)
	if p.accept("GROUP") {
		p.expect("BY")
		for more := true; more; more = p.isVariable() || p.startsConstraint() {
			p.groupKey(l)
		}
	}
	p.aggregates = l.aggregates
	for more := p.accept("HAVING"); more; more = p.startsConstraint() {
		l.having = append(l.having, p.constraint())
	}
	l.order = p.orderClause()
	p.aggregates = nil
	hasOffset := p.count("OFFSET", &l.offset)
	if p.count("LIMIT", &l.limit) && !hasOffset {
		p.count("OFFSET", &l.offset)
	}
	if p.accept("VALUES") {
		if table := p.values(); !isUnitTable(table) {
			l.table = table
		}
	}
}

func (p *parser) groupKey(l *level) {
	var key assignment
	switch {
	case p.isVariable():
		key.expr = p.primary()
	case p.is("("):
		p.open("(")
		if key.expr = p.expression(); p.accept("AS") {
			key.nameStart = p.token.start
			key.name = p.variable()
		}
		p.close(")")
	default:
		key.expr = p.constraint()
	}
	if name, ok := variableName(key.expr); ok && (key.name == "" || key.name == name) {
		l.keys.add(name)
		l.groupedVars = append(l.groupedVars, name)
		return
	}
	if key.name == "" {
		key.name = p.names.fresh("_key", &p.names.lastKey)
	} else {
		p.assign(key.nameStart, key.name, &l.scope)
		l.groupedVars = append(l.groupedVars, key.name)
	}
	p.chain()
	l.keys.add(key.name)
	l.keyExprs = append(l.keyExprs, key)
}

func (p *parser) orderClause() (keys []algebra.OrderKey) {
	if !p.accept("ORDER") {
		return nil
	}
	p.expect("BY")
	for more := true; more; more = p.is("ASC") || p.is("DESC") || p.isVariable() || p.startsConstraint() {
		key := algebra.OrderKey{Descending: p.is("DESC")}
		switch {
		case p.accept("ASC") || p.accept("DESC"):
			key.Expr = p.bracketed()
		case p.isVariable():
			key.Expr = p.primary()
		default:
			key.Expr = p.constraint()
		}
		keys = append(keys, key)
	}
	return keys
}

// count reads a LIMIT or OFFSET clause into n, and reports whether there was one.
func (p *parser) count(keyword string, n *int64) bool {
	if !p.accept(keyword) {
		return false
	}
	if t := p.token; t.kind != tokenNumber || t.detail != rdf.XSDInteger || t.text[0] == '+' || t.text[0] == '-' {
		p.expected("a whole number without a sign")
	}
	// A number too large becomes the largest of 62 bits. No answer is that long, and offset plus limit cannot overflow.
	value, _ := strconv.ParseUint(p.advance().text, 10, 62)
	*n = int64(value)
	return true
}

// translate builds a level's algebra up to ORDER BY, as sections 18.2.4 and 18.2.5 of SPARQL 1.1 say.
func (p *parser) translate(l *level) algebra.Op {
	op := l.pattern
	if p.err != nil {
		return op
	}
	if l.isGrouped() {
		op = p.grouped(l)
	}
	op = filtered(op, l.having)
	if l.table != nil {
		op = algebra.JoinOf(op, l.table)
		l.scope.add(l.table.Vars...)
	}
	for _, item := range l.items {
		if item.expr != nil {
			p.assign(item.nameStart, item.name, &l.scope)
			op = &algebra.Extend{Input: op, Var: item.name, Expr: item.expr}
		}
	}
	if len(l.order) > 0 {
		op = &algebra.OrderBy{Input: op, Keys: l.order}
	}
	return op
}

func (l *level) sliced(op algebra.Op) algebra.Op {
	if l.offset == 0 && l.limit == algebra.NoLimit {
		return op
	}
	return &algebra.Slice{Input: op, Offset: l.offset, Limit: l.limit}
}
