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
	return g.one(a+" != "+b, a+" = "+g.constant(), "!BOUND("+a+")", "isIRI("+a+")", a+" != "+g.constant(),
		a+" IN ("+g.entity()+", "+g.entity()+")", "BOUND("+a+") || "+b+" > 1", "isIRI("+a+") && !sameTerm("+a+", "+b+")")
}

// base is a pattern that reads data.
func (g *generator) base(depth int, outside bool) string {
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
	case kind < 2:
		return fmt.Sprintf("SELECT %s (COUNT(%s) AS %s) %s GROUP BY %[1]s", g.variable(), g.one("*", "?b", "DISTINCT ?b"), g.newVariable(), where)
	case kind == 2:
		return fmt.Sprintf("SELECT (COUNT(*) AS %s) %s", g.newVariable(), where)
	case kind < 5 && g.slices:
		return fmt.Sprintf("SELECT %s %s %s ORDER BY %s %[2]s LIMIT %[5]d OFFSET %d", g.one("", "DISTINCT"), vars, where, g.one("", "DESC("+vars[:2]+")"), 1+g.IntN(5), g.IntN(2))
	}
	return fmt.Sprintf("SELECT %s %s", g.one("*", "*", vars, "DISTINCT "+vars), where)
}
