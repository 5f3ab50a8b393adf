package membertest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// query is a derived query. Its parts are SPARQL text.
type query struct {
	// before stands ahead of the SERVICE clause, and where inside it.
	before, where string
	// columns default to "*".
	columns, modifiers string
	// limit, if positive, asks for any that many rows.
	limit int
	// size is a pattern whose number of solutions tells how costly the query is. It defaults to where.
	size string
}

func answerChecks() []check {
	checks := []check{{"view", func(t *testing.T, s *suite) { s.compare(t, query{where: "?s ?p ?o"}, settings()[:1]) }}}
	for _, family := range []struct {
		name   string
		derive func(*generator, *suite) query
	}{
		{"stars", func(g *generator, _ *suite) query { return query{where: text(g.pattern(g.star()...))} }},
		{"chains", func(g *generator, _ *suite) query { return query{where: text(g.pattern(g.chain()...))} }},
		{"cycles", cycle}, {"constants", constants}, {"variable-predicates", variablePredicate},
		{"repeated-variables", repeatedVariable}, {"filters", filter},
		{"optional", nested("OPTIONAL")}, {"minus", nested("MINUS")},
		{"exists", nested("FILTER EXISTS", "FILTER NOT EXISTS")}, {"union", union},
		{"distinct", distinct}, {"limit", limit}, {"order", order}, {"counts", count}, {"paths", path}, {"keys", keys},
	} {
		checks = append(checks, check{family.name, func(t *testing.T, s *suite) {
			g := newGenerator(s, family.name)
			for round := 0; round < s.Rounds && !t.Failed(); round++ {
				s.compare(t, s.affordable(t, g, func() query { return family.derive(g, s) }), settings())
			}
		}})
	}
	return checks
}

// cycle goes out along links and comes back to the start, against their direction if need be.
func cycle(g *generator, _ *suite) query {
	first := g.link(g.triple)
	a, b := g.abstract(first.Subject), g.fresh(first.Object)
	c, p := g.fresh(first.Subject), first.Predicate
	back := g.link(func() rdf.Triple { return g.beside(first.Object) }).Predicate
	edge := func(s, p, o rdf.Term) rdf.Triple { return rdf.Triple{Subject: s, Predicate: p, Object: o} }
	return query{where: text(oneOf(g,
		[]rdf.Triple{edge(a, p, b), edge(b, back, a)},
		[]rdf.Triple{edge(a, p, b), edge(b, back, c), edge(c, p, a)},
		[]rdf.Triple{edge(a, p, b), edge(b, back, c), edge(a, p, c)},
		[]rdf.Triple{edge(a, p, b), edge(c, p, b)}, // Both may match the same triple.
	))}
}

func constants(g *generator, s *suite) query {
	patterns := g.pattern(g.walk()...)
	for range 1 + g.IntN(2) {
		v := g.someVar(patterns)
		constant := g.like(g.witness[v])
		if g.oneIn(4) {
			constant = g.nearMiss(constant, s.Member.Traits().RewritesLiterals)
		}
		patterns = replace(patterns, v, constant)
	}
	return query{where: text(patterns)}
}

func variablePredicate(g *generator, _ *suite) query {
	patterns := g.pattern(g.walk()...)
	p := g.fresh(patterns[0].Predicate)
	for range 1 + g.IntN(2) {
		patterns[g.IntN(len(patterns))].Predicate = p
	}
	if v := g.someVar(patterns); v != p && g.oneIn(2) {
		patterns = replace(patterns, v, g.like(g.witness[v]))
	}
	return query{where: text(patterns)}
}

func repeatedVariable(g *generator, _ *suite) query {
	patterns := g.pattern(g.walk()...)
	if g.oneIn(3) {
		patterns[0].Predicate = g.fresh(patterns[0].Predicate)
	}
	return query{where: text(replace(patterns, g.someVar(patterns), g.someVar(patterns)))}
}

func (g *generator) condition(patterns []rdf.Triple) string {
	v := g.someVar(patterns)
	constant := g.like(g.witness[v])
	comparison := oneOf(g, "=", "!=", "<", "<=", ">", ">=")
	if constant.IsTriple() {
		comparison = "="
	}
	switch g.IntN(8) {
	case 0:
		return fmt.Sprintf("%v %s %v", v, oneOf(g, "=", "!="), g.someVar(patterns))
	case 1:
		return fmt.Sprintf("%v %s (%v, %v)", v, oneOf(g, "IN", "NOT IN"), constant, g.like(g.witness[v]))
	case 2:
		letters := []rune(constant.Value())
		return fmt.Sprintf("%s(%v, %v)", oneOf(g, "STRSTARTS", "CONTAINS", "STRENDS"),
			v, rdf.String(string(letters[:min(2, len(letters))])))
	case 3:
		return fmt.Sprintf("%s(%v)", oneOf(g, "isIRI", "isLiteral", "isBlank", "isNumeric", "!BOUND"), v)
	case 4: // A type error stays an error under negation.
		return fmt.Sprintf("!(%v %s %s)", v, comparison, oneOf(g, "1", `"M"`, "2.5", "true"))
	}
	return fmt.Sprintf("%v %s %v", v, comparison, constant)
}

func filter(g *generator, _ *suite) query {
	patterns := g.pattern(g.walk()...)
	condition := g.condition(patterns)
	if g.oneIn(3) {
		condition += oneOf(g, " && ", " || ") + g.condition(patterns)
	}
	return query{where: text(patterns) + "FILTER(" + condition + ")", size: text(patterns)}
}

// nested joins a second pattern with one of the keywords.
func nested(keywords ...string) func(*generator, *suite) query {
	return func(g *generator, _ *suite) query {
		walk := g.walk()
		left := g.pattern(walk...)
		joint := oneOf(g, walk...)
		right := g.pattern(g.beside(oneOf(g, joint.Subject, joint.Object)))
		inner := text(right)
		if g.oneIn(2) {
			inner += "FILTER(" + g.condition(slices.Concat(left, right, right)) + ")"
		}
		return query{
			where: text(left) + oneOf(g, keywords...) + " { " + inner + " }",
			size:  text(left) + "OPTIONAL { " + text(right) + " }",
		}
	}
}

func union(g *generator, _ *suite) query {
	first := g.triple()
	branch := func() string { return "{ " + text(g.pattern(g.beside(first.Subject))) + "}" }
	return query{where: text(g.pattern(first)) + branch() + " UNION " + branch()}
}

// distinct also projects without DISTINCT, where duplicates must stay.
func distinct(g *generator, _ *suite) query {
	patterns := g.pattern(g.walk()...)
	return query{where: text(patterns), columns: oneOf(g, "DISTINCT ", "DISTINCT ", "") + g.someVar(patterns).String()}
}

func limit(g *generator, s *suite) query {
	q := oneOf(g, distinct, filter, keys)(g, s)
	q.limit = 1 + g.IntN(5)
	return q
}

// order sorts strings or numbers alone, since SPARQL leaves the order of mixed terms open.
func order(g *generator, _ *suite) query {
	patterns := g.pattern(g.walk()...)
	v := g.someVar(patterns)
	datatype := rdf.XSDString
	if witness := g.witness[v].Datatype(); witness == rdf.XSDInteger || witness == rdf.XSDNamespace+"int" {
		datatype = witness
	}
	return query{
		where: fmt.Sprintf("%sFILTER(DATATYPE(%v) = <%s>)", text(patterns), v, datatype),
		size:  text(patterns), columns: v.String(),
		modifiers: fmt.Sprintf("ORDER BY %s(%v) OFFSET %d LIMIT 3", oneOf(g, "ASC", "DESC"), v, g.IntN(3)),
	}
}

func count(g *generator, _ *suite) query {
	patterns := g.pattern(g.walk()...)
	v := g.someVar(patterns).String()
	q := query{where: text(patterns), columns: "(COUNT(" + oneOf(g, "*", v, "DISTINCT "+v) + ") AS ?count)"}
	if key := g.someVar(patterns).String(); g.oneIn(2) {
		q.columns, q.modifiers = key+" "+q.columns, "GROUP BY "+key
	}
	return q
}

func path(g *generator, _ *suite) query {
	first := g.link(g.triple)
	p, q := first.Predicate.String(), g.beside(first.Object).Predicate.String()
	steps := oneOf(g, p+"+", p+"*", p+"?", p+"/"+q, p+"|"+q, p+"/^"+p, "("+p+"|^"+q+")+", "!"+p)
	from, to := g.like(first.Subject).String(), "?to"
	switch g.IntN(4) {
	case 0:
		from, to = "?from", g.like(first.Object).String()
	case 1:
		from = g.abstract(first.Subject).String()
	}
	return query{where: from + " " + steps + " " + to}
}

// keyRows returns keys that exist, keys that do not, and keys that cannot match where they stand.
func (g *generator) keyRows(s *suite, vars []string) (rows [][]rdf.Term) {
	for range 3 + g.IntN(5) {
		row := make([]rdf.Term, len(vars))
		for i, name := range vars {
			switch row[i] = g.like(g.witness[rdf.Variable(name)]); g.IntN(8) {
			case 0, 1:
				row[i] = g.nearMiss(row[i], s.Member.Traits().RewritesLiterals)
			case 2:
				row[i] = g.like(oneOf(g, g.triple().Subject, g.triple().Object))
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// keyed returns a pattern and one or two of its variables.
func (g *generator) keyed() (patterns []rdf.Triple, vars algebra.Vars) {
	patterns = g.pattern(g.walk()...)
	if g.oneIn(5) {
		patterns[0].Predicate = g.fresh(patterns[0].Predicate)
	}
	for range oneOf(g, 1, 1, 2) {
		vars = vars.With(g.someVar(patterns).Value())
	}
	return patterns, vars
}

func keys(g *generator, s *suite) query {
	patterns, vars := g.keyed()
	var table strings.Builder
	for _, row := range g.keyRows(s, vars) {
		table.WriteString("( ")
		for _, term := range row {
			table.WriteString(term.String() + " ")
		}
		table.WriteString(") ")
	}
	return query{before: "VALUES (?" + strings.Join(vars, " ?") + ") { " + table.String() + "}", where: text(patterns)}
}
