package shop

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/testbed/answer"
)

func TestSmallerShopIsTheStartOfALargerOne(t *testing.T) {
	small := Generate(2, 1)
	if !reflect.DeepEqual(small, Generate(4, 1)[:2]) {
		t.Error("the first members depend on the size")
	}
	if reflect.DeepEqual(small, Generate(2, 2)) {
		t.Error("the seed changes nothing")
	}
}

// Assignments are exact only if this holds.
func TestMembersDescribeOnlyTheirOwnSubjects(t *testing.T) {
	for _, m := range Generate(4, 1) {
		seen := map[rdf.Triple]bool{}
		for _, triple := range m.Triples {
			if !strings.HasPrefix(triple.Subject.Value(), m.IRI) || seen[triple] {
				t.Fatalf("%s has a foreign or repeated triple: %v", m.IRI, triple)
			}
			seen[triple] = true
		}
	}
}

func TestAssignAsksTheContributingMembersForTheirTopRows(t *testing.T) {
	const query = `SELECT ?o { ?s <urn:p> ?o } ORDER BY DESC(?o) OFFSET 2 LIMIT 3`
	copies := 100
	oracle := func(query string) (*answer.Answer, error) {
		if strings.Contains(query, "LIMIT") {
			t.Errorf("members would be picked from a slice: %s", query)
		}
		return &answer.Answer{Rows: slices.Repeat([]answer.Row{
			{"s": rdf.IRI("http://vendor3.example/a"), "o": entry("Product", 1)},
			{"s": rdf.IRI("http://vendor1.example/b"), "o": rdf.String("http://vendor9.example/")},
		}, copies)}, nil
	}
	a, withServices, err := Assign("plain", query, oracle)
	if err != nil {
		t.Fatal(err)
	}
	if len(a.Parts) != 1 || !slices.Equal(a.Parts[0].Members, []string{"http://vendor1.example/", "http://vendor3.example/"}) {
		t.Fatalf("got %+v", a)
	}
	if request := a.Parts[0].Query; !strings.Contains(request, "LIMIT 5") || strings.Contains(request, "OFFSET") {
		t.Errorf("each member must give its first 5 rows: %s", request)
	}
	if a.OrderBy != "o" || !a.Descending || a.Offset != 2 || a.Limit != 3 || strings.Count(withServices, "SERVICE") != 2 {
		t.Errorf("got %+v and %s", a, withServices)
	}
	copies = 1
	if a, _, err = Assign("plain", query, oracle); err != nil || strings.Contains(a.Parts[0].Query, "ORDER BY") {
		t.Errorf("members with few rows need not sort: got %+v, %v", a, err)
	}
}
