package property

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// generator writes random queries over few variables, so that patterns often share them.
type generator struct {
	*rand.Rand
	world *world
	// services is the chance, in percent, that a pattern outside SERVICE gets a clause.
	services int
	// slices allows LIMIT, which has no single right answer over blank nodes.
	slices bool
	// graphs is the chance that a pattern is inside GRAPH.
	graphs int
	fresh  int
}

func (g *generator) one(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) variable() string { return g.one("?a", "?a", "?b", "?b", "?c", "?d") }

func (g *generator) newVariable() string {
	g.fresh++
	return fmt.Sprint("?n", g.fresh)
}

func (g *generator) entity() string { return g.world.entity(g.IntN(entities + 1)).String() }

func (g *generator) constant() string {
	if g.chance(60) {
		return g.entity()
	}
	return g.one("1", "2", `"x"`)
}

func (g *generator) predicate() string { return predicate(g.IntN(predicates)).String() }

func (g *generator) triple() string {
	subject, verb, object := g.variable(), g.predicate(), g.variable()
	for i := 0; object == subject && i < 2; i++ {
		object = g.variable()
	}
	if g.chance(12) {
		subject = g.entity()
	} else if g.chance(15) {
		object = g.constant()
	}
	if p, q := verb, g.predicate(); g.chance(10) {
		verb = g.one(p+"+", p+"*", p+"?", p+"/"+q, p+"|^"+q, "("+p+"|"+q+")*", "!"+p, "("+p+"/"+q+")+")
	} else if g.chance(5) {
		verb = "?p"
	}
	return fmt.Sprintf("%s %s %s .", subject, verb, object)
}

func (g *generator) condition(depth int, outside bool) string {
	a, b := g.variable(), g.variable()
	if depth > 0 && g.chance(35) {
		return g.one("", "NOT ") + "EXISTS " + g.group(depth-1, outside)
	}
	return g.one(a+" != "+b, a+" = "+b, a+" = "+g.constant(), "!BOUND("+a+")", "isIRI("+a+")", a+" != "+g.constant(),
		a+" IN ("+g.entity()+", "+g.entity()+")", "BOUND("+a+") || "+b+" > 1", "isIRI("+a+") && !sameTerm("+a+", "+b+")")
}

// base is a pattern that reads data.
func (g *generator) base(depth int, outside bool) string {
	if depth >= -1 && g.chance(g.graphs) {
		return fmt.Sprintf("GRAPH %s %s", g.one("?g", "?g", "?g", "?a", g.graphName(), g.graphName()), g.graphPattern(depth, outside))
	}
	if !outside && !g.chance(4) || outside && !g.chance(g.services) {
		return g.triple() + strings.Repeat(" ", g.IntN(2)) + g.one("", "", g.triple())
	}
	inner := g.group(g.IntN(max(depth, 0)+1)-g.IntN(2), false)
	switch member := g.one(g.world.plain...); {
	case g.chance(3):
		return fmt.Sprintf("SERVICE SILENT <%s> { %s %s %s }", deadMember, g.newVariable(), g.predicate(), g.newVariable())
	case g.chance(8):
		return fmt.Sprintf("SERVICE SILENT <%s> %s", member, inner)
	case g.chance(5):
		name := g.newVariable()
		return fmt.Sprintf("{ VALUES %s { <%s> <%s> } SERVICE %[1]s %[4]s }", name, member, g.one(g.world.plain...), inner)
	default:
		return fmt.Sprintf("SERVICE <%s> %s", member, inner)
	}
}

// graphName may be that of a graph which no member has.
func (g *generator) graphName() string { return g.world.graphName(g.IntN(graphs + 1)).String() }

// graphPattern is often one that can have solutions without a triple, or that reads the graph's own variable.
func (g *generator) graphPattern(depth int, outside bool) string {
	if g.chance(65) {
		return g.group(depth-1, outside)
	}
	inner := g.group(depth-1, outside)
	return "{ " + g.one("", "OPTIONAL "+inner, "FILTER NOT EXISTS "+inner, inner+" UNION { BIND(1 AS "+g.newVariable()+") }",
		inner+" FILTER(!BOUND(?g))", "?g "+g.predicate()+"? ?b", g.selection(depth-1, outside)) + " }"
}

// query is a whole query, which may pick its graphs.
func (g *generator) query() string {
	text := g.selection(2, true)
	if g.graphs == 0 || !g.chance(35) {
		return text
	}
	from := g.one("", "FROM "+g.graphName(), "FROM "+g.graphName()+" FROM "+g.graphName())
	for range g.IntN(3) {
		from += " FROM NAMED " + g.graphName()
	}
	return strings.Replace(text, "{", from+" {", 1)
}

// report is a query that aggregates or ranks the join of several members, as people ask of tables.
func (g *generator) report() string {
	clause := func(subject, object string) string {
		pattern := fmt.Sprintf("%s %s %s .", subject, g.predicate(), object)
		if g.chance(20) {
			pattern += fmt.Sprintf(" %s %s %s", subject, g.predicate(), g.one(g.newVariable(), g.constant()))
		}
		return fmt.Sprintf("SERVICE <%s> { %s }", g.one(g.world.plain...), pattern)
	}
	where := clause("?a", "?b")
	if g.chance(30) {
		where = "{ " + where + " } UNION { " + clause("?a", "?b") + " }"
	}
	for _, object := range []string{"?c", "?d", "?e"}[:g.IntN(4)] {
		next := clause(g.one("?a", "?a", "?b"), object)
		where += " " + g.one(next, next, next, "OPTIONAL { "+next+" }", "MINUS { "+next+" }")
	}
	if g.chance(25) {
		where += " FILTER(" + g.condition(0, true) + ")"
	}
	if g.chance(50) {
		return g.aggregation("{ " + where + " }")
	}
	vars := g.one("?b", "?c", "?a ?b", "?c ?a")
	return fmt.Sprintf("SELECT %s %s { %s } ORDER BY %s %[2]s LIMIT %[5]d", g.one("", "", "DISTINCT"), vars, where, g.one("", "DESC("+vars[:2]+")"), 1+g.IntN(3))
}

func (g *generator) aggregation(where string) string {
	keys := g.one("", "", g.variable(), g.variable(), "?a ?c")
	selected := keys
	for range 1 + g.IntN(2) {
		aggregate := "COUNT(" + g.one("*", "*", g.variable(), "DISTINCT "+g.variable(), "DISTINCT *") + ")"
		// The order of blank nodes is open, so MIN and MAX have no single answer over them.
		if g.slices && g.chance(50) {
			v := g.variable()
			aggregate = g.one("SUM", "AVG", "MIN", "MAX") + "(" + g.one(v, v, "DISTINCT "+v, "IF(isNumeric("+v+"), "+v+", 0)") + ")"
		}
		selected += fmt.Sprintf(" (%s AS %s)", aggregate, g.newVariable())
	}
	if keys != "" {
		where += " GROUP BY " + keys
	}
	return "SELECT " + selected + " " + where
}

// call binds a variable, and calls the web API with it: at once, or inside an operator that can read it.
func (g *generator) call() string {
	key := g.newVariable()
	call := fmt.Sprintf(`SERVICE <%s> PARAMS(%s AS "id") { %s }`, paramMember, key, g.triple())
	return fmt.Sprintf("{ SERVICE <%s> { %s %s %s FILTER(isIRI(%[4]s)) } %s }", g.one(g.world.plain...), g.variable(), g.predicate(), key,
		g.one(call, call, "OPTIONAL { "+call+" }", "MINUS { "+call+" }", "FILTER NOT EXISTS { "+call+" }"))
}

func (g *generator) group(depth int, outside bool) string {
	parts := []string{g.base(depth, outside)}
	for range g.IntN(max(depth, -1) + 2) {
		parts = append(parts, g.element(depth, outside))
	}
	if g.chance(15) {
		parts[0], parts[len(parts)-1] = parts[len(parts)-1], parts[0]
	}
	return "{ " + strings.Join(parts, " ") + " }"
}

func (g *generator) element(depth int, outside bool) string {
	switch kind := g.IntN(14); {
	case kind < 2:
		return "FILTER(" + g.condition(depth, outside) + ")"
	case kind == 2:
		return fmt.Sprintf("BIND(%s AS %s)", g.one(g.variable(), "COALESCE("+g.variable()+", 0)", g.condition(depth, outside)), g.newVariable())
	case kind == 3:
		return fmt.Sprintf("VALUES (?a %s) { (%s UNDEF) (%s %s) (%[2]s UNDEF) (UNDEF %[5]s) }", g.one("?b", "?c"), g.entity(), g.entity(), g.constant(), g.constant())
	case depth <= 0 || kind < 7:
		return g.base(depth-1, outside)
	case kind < 9:
		return "OPTIONAL " + g.group(depth-1, outside)
	case kind == 9:
		return "MINUS " + g.group(depth-1, outside)
	case kind == 10:
		return g.group(depth-1, outside) + " UNION " + g.group(depth-1, outside)
	case kind == 11:
		return g.group(depth-1, outside)
	case kind == 12 && outside && g.services > 0:
		return g.call()
	}
	return "{ " + g.selection(depth-1, outside) + " }"
}

func (g *generator) selection(depth int, outside bool) string {
	vars, where := g.one("?a", "?a ?b", "?b ?c", "?a ?b ?c ?d"), g.group(depth, outside)
	switch kind := g.IntN(10); {
	case kind < 3:
		return g.aggregation(where)
	case kind < 5 && g.slices:
		return fmt.Sprintf("SELECT %s %s %s ORDER BY %s %[2]s LIMIT %[5]d OFFSET %d", g.one("", "DISTINCT"), vars, where, g.one("", "DESC("+vars[:2]+")"), 1+g.IntN(5), g.IntN(2))
	}
	return fmt.Sprintf("SELECT %s %s", g.one("*", "*", vars, "DISTINCT "+vars), where)
}
