package answer

import (
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
)

// table reads rows such as "a1 b2": ?name is the letter and ?n the number, which may be missing.
func table(rows string) *Answer {
	a := &Answer{Variables: []string{"name", "n"}}
	for text := range strings.FieldsSeq(rows) {
		row := Row{"name": rdf.String(text[:1])}
		if len(text) > 1 {
			row["n"] = rdf.Literal(text[1:], rdf.XSDDecimal)
		}
		a.Rows = append(a.Rows, row)
	}
	return a
}

func TestOnlyRightAnswersAreAccepted(t *testing.T) {
	for _, c := range []struct {
		modifiers, got string
		right          bool
	}{
		{"", "d3 c2 b2 a1", true},
		{"", "a01 b2.0 c2 d3", true},
		{"", "a1 b2 c2", false},
		{"", "a1 b2 b2 d3", false},
		{"", "a1 b2 c2 d3.0001", false},
		{"", "a1 b2 c2 d", false},
		{"ORDER BY ?n", "a1 c2 b2 d3", true},
		{"ORDER BY ?n", "b2 a1 c2 d3", false},
		{"ORDER BY ?n LIMIT 2", "a1 c2", true},
		{"ORDER BY ?n LIMIT 2", "a1 d3", false},
		{"ORDER BY ?n LIMIT 2", "a1 b2 c2", false},
		{"ORDER BY ?n LIMIT 2 OFFSET 2", "b2 d3", true},
		{"ORDER BY ?n LIMIT 2 OFFSET 2", "b2 c2", false},
		{"LIMIT 1", "d3", true},
		{"LIMIT 1", "e3", false},
	} {
		want, err := Expect("SELECT * {} "+c.modifiers, func(query string) (*Answer, error) {
			if strings.Contains(query, "LIMIT") || strings.Contains(query, "OFFSET") {
				t.Errorf("the oracle was asked for a slice: %s", query)
			}
			return table("a1 b2 c2 d3"), nil
		})
		if err != nil {
			t.Fatal(err)
		}
		if err := want.Check(table(c.got)); (err == nil) != c.right {
			t.Errorf("%q with %q: right is %t, but Check says %v", c.got, c.modifiers, c.right, err)
		}
	}
}

func TestTermsOfDifferentKindsDiffer(t *testing.T) {
	seen := map[string]bool{}
	for _, term := range []rdf.Term{
		rdf.IRI("1"), rdf.String("1"), rdf.LangString("1", "en"), rdf.Literal("1", rdf.XSDInteger), rdf.Literal("1", rdf.XSDBoolean),
	} {
		if seen[value(term)] {
			t.Errorf("%v is taken for another term", term)
		}
		seen[value(term)] = true
	}
}
