package property

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/tuning"
	"github.com/fedquery/fedquery/rdf"
)

// In a valued world members have few triples, and predicates have one kind of object, so that joins and filters rule
// many members out. The values lie at the edges of what a summary can tell apart.
const links, numbers, dates, texts = 0, 1, 2, 3

var values = map[int][]rdf.Term{
	numbers: {
		typed("-3", "integer"), typed("0", "integer"), typed("0.1", "decimal"), typed("0.1", "float"), typed("1", "integer"),
		typed("1.5", "decimal"), typed("2", "int"), typed("5e0", "double"), typed("16777217", "integer"),
		typed("16777216", "float"), typed("INF", "double"),
	},
	dates: {
		typed("2020-01-01T00:00:00Z", "dateTime"), typed("2019-12-31T23:00:00-05:00", "dateTime"),
		typed("2020-01-01T02:00:00", "dateTime"), typed("2020-06-01T00:00:00Z", "dateTime"), typed("2020-06-02", "date"),
		typed("2021-01-01T00:00:01Z", "dateTime"),
	},
	texts: {
		rdf.String("Alpine skis"), rdf.String("alpine"), rdf.LangString("ALPEN", "de"), rdf.String("sails"),
		rdf.String("Straße"), rdf.String("s\u212ais"), rdf.String("ÉCOLE"), rdf.String("ab"),
	},
}

func typed(text, name string) rdf.Term { return rdf.Literal(text, rdf.XSDNamespace+name) }

func (w *world) valuedGraph(random *rand.Rand, name string, owner int, s shape) (triples []rdf.Triple) {
	node := func() rdf.Term {
		switch draw := random.IntN(24); {
		case s.blanks && draw < 4:
			return rdf.Blank(fmt.Sprint(name, draw%2))
		case s.owned && draw < 23:
			return rdf.IRI(fmt.Sprintf("http://h%d.example/own%d/%d", owner%4, owner, draw%2))
		}
		return w.entity(random.IntN(entities))
	}
	start := random.IntN(100)
	for range 6 + random.IntN(8) {
		kind := max(random.IntN(5)-1, links)
		t := rdf.Triple{Subject: node(), Predicate: predicate(kind), Object: node()}
		if choices := values[kind]; kind != links && random.IntN(40) > 0 {
			t.Object = choices[(start+random.IntN(2))%len(choices)]
		}
		if !slices.Contains(triples, t) {
			triples = append(triples, t)
		}
	}
	return triples
}

// valuedCondition is mostly of a form that a summary can test.
func (g *generator) valuedCondition(kind int, v string) string {
	value := func() string { return values[kind][g.IntN(len(values[kind]))].String() }
	comparison := g.one("<", "<=", "=", ">=", ">", "!=")
	switch {
	case g.chance(25):
		return "(" + g.valuedCondition(kind, v) + g.one(" && ", " || ", " || !") + "(" + g.valuedCondition(kind, v) + "))"
	case kind == texts && g.chance(50):
		return fmt.Sprintf(`%s(%s, "%s")`, g.one("CONTAINS", "CONTAINS", "STRSTARTS", "STRENDS"),
			g.one(v, "STR("+v+")", "LCASE("+v+")", "UCASE(STR("+v+"))"), g.one("lpine", "alp", "ALP", "skis", "STRASSE", "école", "ab", "ails"))
	case kind == texts:
		return fmt.Sprintf(`REGEX(%s, "%s", "%s")`, v, g.one("^alpine", "alpx?ine", "sailz*s$", "alp.n", "skis|sails", "école", "(zzz)?alp",
			"al pine", "[sz]ails", "SKIS", "zzz|"), g.one("", "", "i", "i", "x", "q"))
	case g.chance(15):
		return fmt.Sprintf("%s %s (%s, %s)", v, g.one("IN", "IN", "NOT IN"), value(), value())
	case kind == numbers && g.chance(30):
		return fmt.Sprintf("%s %s %s %s %s", v, comparison, g.one("?v0", "?v1"), g.one("+", "-"), value())
	}
	return g.one(v+" "+comparison+" "+value(), value()+" "+comparison+" "+v)
}

// search is a query that follows links, and filters or ranks the values that it reaches.
func (g *generator) search() string {
	link := predicate(links).String()
	if g.slices && g.chance(25) {
		return fmt.Sprintf("SELECT %s ?v { ?a %s ?v %s } ORDER BY %s LIMIT %d", g.one("", "DISTINCT"), predicate(g.IntN(2)+numbers),
			g.one("", "", "; "+link+" ?b"), g.one("?v", "DESC(?v)"), 1+g.IntN(3))
	}
	parts := []string{g.one("", "?a "+link+" ?b .", "?a "+link+" ?b .", "?a "+link+" ?b . ?b "+link+" ?c .", "?a "+link+" "+g.entity()+" .")}
	for i := range 1 + g.IntN(2) {
		kind, v := max(g.IntN(4), numbers), fmt.Sprint("?v", i)
		pattern := fmt.Sprintf("%s %s %s .", g.one("?a", "?a", "?b", "?b", g.entity()), predicate(kind), v)
		condition := g.valuedCondition(kind, v)
		filter := " FILTER(" + condition + ")"
		parts = append(parts, g.one(pattern, pattern+filter, pattern+filter, pattern+filter, "OPTIONAL { "+pattern+filter+" }",
			"OPTIONAL { "+pattern+" } FILTER(COALESCE("+condition+", true))", "OPTIONAL { "+pattern+" }"+filter,
			"MINUS { "+pattern+filter+" }", "FILTER NOT EXISTS { "+pattern+filter+" }", "{ "+pattern+" } UNION { ?a "+link+" ?d }"+filter))
	}
	return "SELECT * { " + strings.Join(parts, " ") + " }"
}

func TestSelectionByJoinsAndFilters(t *testing.T) {
	five := slices.Repeat([]federation.Protocol{federation.SPARQL}, 5)
	shared, owned := shape{kinds: five, valued: true}, shape{kinds: five, valued: true, owned: true}
	blanks := shape{kinds: five, valued: true, owned: true, blanks: true}
	for name, s := range map[string]setting{
		"pairs":          {shared, 0, summarisedUnion(tuning.Knobs{})},
		"own subjects":   {owned, 0, summarisedUnion(tuning.Knobs{})},
		"blank nodes":    {blanks, 0, summarisedUnion(tuning.Knobs{})},
		"pairs and sets": {owned, 0, summarisedUnion(tuning.Knobs{MaxScanned: 3})},
		"probed":         {owned, 0, union},
	} {
		t.Run(name, func(t *testing.T) { check(t, s) })
	}
}
