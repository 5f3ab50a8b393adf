package sparql

import (
	"maps"
	"slices"
	"strconv"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// pendingAggregates holds a query level's aggregates by the placeholders that stand for them in its expressions.
// They get their variables once the whole level has been read.
type pendingAggregates map[*algebra.Term]algebra.Aggregate

// aggregated returns a placeholder for the aggregate that read returns.
func (p *parser) aggregated(start int, read func() algebra.Aggregate) algebra.Expr {
	placeholder, pending := &algebra.Term{}, p.aggregates
	if pending == nil {
		p.failAt(start, "an aggregate is allowed only in SELECT, HAVING and ORDER BY, and not inside another aggregate")
		return placeholder
	}
	p.aggregates = nil
	pending[placeholder] = read()
	p.aggregates = pending
	return placeholder
}

func (p *parser) aggregate(name string) algebra.Aggregate {
	p.open("(")
	a := algebra.Aggregate{Name: name, Distinct: p.accept("DISTINCT")}
	if name != "COUNT" || !p.accept("*") {
		a.Args = []algebra.Expr{p.expression()}
	}
	switch name {
	case "GROUP_CONCAT":
		a.Separator = " "
		if p.accept(";") {
			p.expect("SEPARATOR")
			p.expect("=")
			a.Separator = p.quoted()
		}
	case "FOLD":
		if p.accept(",") {
			a.Args = append(a.Args, p.expression())
		}
		a.Order = p.orderClause()
	}
	p.close(")")
	return a
}

// grouping moves a level's aggregates out of its expressions and into a Group.
type grouping struct {
	names   *names
	pending pendingAggregates
	group   *algebra.Group
	// visible holds the variables that have a value after grouping.
	visible *scope
	// byText gives aggregates that read the same one variable.
	byText map[string]string
	// alias, while it is set, may give the expression that a hidden variable stands for.
	alias func(name string, inBound bool) algebra.Expr
	stem  string
	last  int
}

func (p *parser) newGrouping(l *level) *grouping {
	// Each level counts for itself, so the names do not depend on where in its group a FILTER was written. Levels inside
	// EXISTS get another stem, since substitution would reach their variables.
	g := &grouping{names: &p.names, pending: l.aggregates, visible: &scope{}, byText: map[string]string{}, stem: "_agg"}
	if p.existsDepth > 0 {
		g.stem += strconv.Itoa(p.existsDepth) + "_"
	}
	g.visible.add(l.keys.vars...)
	g.group = &algebra.Group{Input: l.groupInput(), Keys: l.keys.vars}
	return g
}

// groupInput returns the pattern with the keys' expressions evaluated.
func (l *level) groupInput() algebra.Op {
	input := l.pattern
	for _, a := range l.aggregates {
		if a.Distinct && len(a.Args) == 0 && l.scope.hasBlanks {
			// COUNT(DISTINCT *) must not tell solutions apart by their blank nodes.
			input = &algebra.Project{Input: l.pattern, Vars: l.patternVars}
		}
	}
	for _, key := range l.keyExprs {
		input = &algebra.Extend{Input: input, Var: key.name, Expr: key.expr}
	}
	return input
}

func (g *grouping) variableFor(a algebra.Aggregate) algebra.Expr {
	printer := newPrinter(nil, true)
	printer.aggregate(a)
	name, known := g.byText[string(printer.out)]
	if !known {
		name = g.names.fresh(g.stem, &g.last)
		g.byText[string(printer.out)], a.Var = name, name
		g.group.Aggregates = append(g.group.Aggregates, a)
	}
	return algebra.Var(name)
}

// rewrite replaces e's aggregates with their variables. A variable that grouping hides is sampled, and the first such
// is returned.
func (g *grouping) rewrite(e algebra.Expr) (rewritten algebra.Expr, hidden string) {
	isHidden := func(e algebra.Expr) bool {
		name, ok := variableName(e)
		if ok = ok && !g.visible.has[name]; ok && hidden == "" {
			hidden = name
		}
		return ok
	}
	var visit func(algebra.Expr) algebra.Expr
	visitAll := func(args []algebra.Expr) (visited []algebra.Expr) {
		for _, arg := range args {
			visited = append(visited, visit(arg))
		}
		return visited
	}
	visit = func(e algebra.Expr) algebra.Expr {
		switch e := e.(type) {
		case *algebra.Term:
			if a, ok := g.pending[e]; ok {
				return g.variableFor(a)
			}
			if isHidden(e) {
				if expr := g.aliased(e, false); expr != nil {
					return expr
				}
				return g.variableFor(algebra.Aggregate{Name: "SAMPLE", Args: []algebra.Expr{e}})
			}
		case *algebra.Call:
			if e.Name == "BOUND" && isHidden(e.Args[0]) && g.aliased(e.Args[0], true) == nil {
				// SPARQL has no way to write BOUND(SAMPLE(?x)), and COUNT(?x) > 0 says the same.
				count := g.variableFor(algebra.Aggregate{Name: "COUNT", Args: e.Args})
				return algebra.Apply(">", count, &algebra.Term{Term: rdf.Literal("0", rdf.XSDInteger)})
			}
			return &algebra.Call{Name: e.Name, Args: visitAll(e.Args), Base: e.Base}
		case *algebra.Function:
			return &algebra.Function{IRI: e.IRI, Args: visitAll(e.Args)}
		}
		return e
	}
	rewritten = visit(e)
	return rewritten, hidden
}

func (g *grouping) aliased(variable algebra.Expr, inBound bool) algebra.Expr {
	if g.alias == nil {
		return nil
	}
	name, _ := variableName(variable)
	return g.alias(name, inBound)
}

// selectAliases lets HAVING read what SELECT assigns, as in (COUNT(*) AS ?n) … HAVING(?n > 1). The specification
// leaves ?n unbound there, so the answer would be empty; Jena, and so HeFQUIN, gives the one that was meant.
// The expression is put in place of the name. Where that would be wrong, or could inflate the query, it is refused.
func (p *parser) selectAliases(l *level) func(string, bool) algebra.Expr {
	const maxUses = 32
	assigned := map[string]assignment{}
	for _, item := range l.items {
		if item.expr != nil {
			assigned[item.name] = item
		}
	}
	var later scope
	later.add(l.tableVars()...)
	later.add(slices.Collect(maps.Keys(assigned))...)
	uses := 0
	return func(name string, inBound bool) algebra.Expr {
		item, ok := assigned[name]
		if !ok || l.scope.has[name] || p.err != nil {
			return nil
		}
		uses++
		refused := inBound || item.hasExists || uses > maxUses
		for part := range algebra.Parts(item.expr) {
			read, _ := variableName(part)
			refused = refused || later.has[read] && !l.keys.has[read]
		}
		if refused {
			p.failAt(item.nameStart, "HAVING comes before SELECT and cannot read ?%s; write its expression out there", name)
			return nil
		}
		return item.expr
	}
}

// variableName returns the name of an expression that is just a variable.
func variableName(e algebra.Expr) (string, bool) {
	if term, ok := e.(*algebra.Term); ok && term.Term.IsVariable() {
		return term.Term.Value(), true
	}
	return "", false
}

// grouped returns a level's Group, and rewrites the level's expressions to read from it.
// It goes in the order of the text, so that a printed query gets the same variables again.
func (p *parser) grouped(l *level) algebra.Op {
	g := p.newGrouping(l)
	g.visible.add(l.tableVars()...)
	for i, item := range l.items {
		hidden := ""
		if item.expr != nil {
			l.items[i].expr, hidden = g.rewrite(item.expr)
		} else if !g.visible.has[item.name] {
			hidden = item.name
		}
		if hidden != "" {
			p.failAt(item.start, "?%s is not grouped; add it to GROUP BY, or use an aggregate such as SAMPLE(?%s)", hidden, hidden)
		}
		g.visible.add(item.name)
	}
	afterSelect := g.visible
	g.visible, g.alias = &l.keys, p.selectAliases(l)
	for i, condition := range l.having {
		l.having[i], _ = g.rewrite(condition)
	}
	g.visible, g.alias = afterSelect, nil
	for i, key := range l.order {
		l.order[i].Expr, _ = g.rewrite(key.Expr)
	}
	l.scope = scope{}
	l.scope.add(l.groupedVars...)
	return g.group
}
