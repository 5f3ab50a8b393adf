package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
)

// stores serves n members. In a member's data, "#" stands for its number.
func stores(t *testing.T, n int, data func(i int) string) *bench {
	b := newBench(t)
	for i := range n {
		b.endpoint(fmt.Sprintf("m%02d", i), strings.ReplaceAll(data(i), "#", fmt.Sprint(i)))
	}
	return b
}

func (b *bench) expectAsked(want ...string) {
	b.t.Helper()
	var got []string
	for _, name := range slices.Sorted(maps.Keys(b.asked)) {
		got = append(got, slices.Repeat([]string{name}, len(b.asked[name]))...)
	}
	if !slices.Equal(got, want) {
		b.t.Errorf("asked %q, want %q", got, want)
	}
}

func TestSummaryRulesOutByJoinsAndFilters(t *testing.T) {
	b := stores(t, 20, func(i int) string {
		return fmt.Sprintf(`:a# :kind :kind%d ; :price 1#0 ; :name "model %s" ; :since "%d-01-01"^^<http://www.w3.org/2001/XMLSchema%sdate> .
			:b# :kind :other ; :price 5 .`, i%10, strings.Repeat(string(rune('a'+i)), 5), 2000+i, `\u0023`)
	})
	b.summarise(time.Hour)
	for query, asked := range map[string][]string{
		`{ ?x :price ?p FILTER(?p > 1185) }`:                                                  {"m19"},
		`{ ?x :name ?n FILTER CONTAINS(?n, "ccccc") }`:                                        {"m02"},
		`{ ?x :name ?n FILTER REGEX(?n, "^MODEL.*DDD$", "i") }`:                               {"m03"},
		`{ ?x :since ?d FILTER(?d < "2000-06-01"^^<http://www.w3.org/2001/XMLSchema#date>) }`: {"m00"},
		// Member 14 has the kind and a low price, but not for one subject.
		`{ ?x :kind :kind4 ; :price ?p FILTER(?p < 200) }`:                                {"m04"},
		`{ :a3 :price ?p . ?x :price ?q FILTER(?q = ?p + 10) }`:                           {"m03", "m04"},
		`{ :a3 :price ?p ; :name ?n }`:                                                    {"m03"},
		`{ ?x :kind :kind4 OPTIONAL { ?x :price ?p FILTER(?p < 200) } FILTER BOUND(?p) }`: {"m04", "m14"},
	} {
		b.expect("SELECT (COUNT(*) AS ?count) "+query, "1")
		b.expectAsked(asked...)
	}
	b.expect("SELECT ?p { ?x :price ?p } ORDER BY DESC(?p) LIMIT 1", "1190")
	b.expectAsked("m12", "m13", "m14", "m15", "m16", "m17", "m18", "m19")
}

func TestMembersThatJoinOnlyWithThemselvesGetTheWholeJoin(t *testing.T) {
	b := stores(t, 6, func(i int) string {
		return ":a# :next :b# . :b# :value # ." + map[int]string{0: " :c :next :b1 ."}[i]
	})
	b.summarise(time.Hour)
	b.expect("SELECT ?v { ?a :next ?b . ?b :value ?v }", "0", "1", "1", "2", "3", "4", "5")
	b.mentions(b.expectRequests("m05", 1)[0], "next", "value")
}

// Nothing tells these members' IRIs apart, so every key would have to go to each of them.
func TestRequestsToMembersOnOneHostGrowInStepWithTheirNumber(t *testing.T) {
	for _, query := range []string{"{ ?x :p ?y . ?y :q ?v }", "{ ?x :p ?y . ?y :q ?v FILTER(?v > 0) }", "{ ?x :p ?y OPTIONAL { ?y :q ?v } }"} {
		const n, each = 24, 120
		b := stores(t, n, func(int) (data string) {
			for j := range each {
				data += fmt.Sprintf(":x#-%d :p :y#-%[1]d . :y#-%[1]d :q 1 . ", j)
			}
			return data
		})
		if o := b.run(t.Context(), "SELECT (COUNT(*) AS ?n) "+query); o.err != nil || o.rows[0] != fmt.Sprint(n*each) {
			t.Fatal(o.rows, o.err)
		}
		if asked := b.asked["m07"]; len(asked) > 6 {
			t.Errorf("%s: one member got %d requests: %.150q", query, len(asked), asked)
		}
	}
}

func TestSummaryKeepsMembersThatPassIndirectly(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", `:a :name "Straße" ; :price 30 .`)
	b.endpoint("b", `:b :name "ÉCOLE" ; :price 20 .`)
	b.summarise(time.Hour)
	b.expect(`SELECT ?x { ?x :name ?n FILTER CONTAINS(UCASE(?n), "STRASSE") }`, ":a")
	b.expect(`SELECT ?x { ?x :name ?n FILTER CONTAINS(LCASE(?n), "école") }`, ":b")
	b.expect(`SELECT ?x { ?x :name ?n FILTER(CONTAINS(?n, "Stra") || CONTAINS(?n, "COLE")) }`, ":a", ":b")
	b.expect(`SELECT ?x { ?x :name ?n FILTER REGEX(?n, "Stra|COLE") }`, ":a", ":b")
	b.expect(`SELECT ?x { :a :price ?p . ?x :price ?q FILTER(?q = ?p - 10) }`, ":b")
}
