package graphql

import (
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func patterns(t *testing.T, text string) []rdf.Triple {
	t.Helper()
	prefixes := map[string]string{"": "http://example.org/p/", "c": "http://example.org/c/", "i": "urn:i:"}
	query, err := sparql.Parse("ASK { "+text+" }", sparql.Options{Prefixes: prefixes})
	if err != nil {
		t.Fatal(err)
	}
	return query.Pattern.(*algebra.BGP).Patterns
}

func viewOf(t *testing.T, sdl string) *View {
	t.Helper()
	schema, err := ParseSchema("test.graphql", sdl)
	if err != nil {
		t.Fatal(err)
	}
	return NewView(schema, Config{InstancePrefix: "urn:i:"})
}

const cityType = "type City { id: ID!  name: String  area: Float  twin: City  motto(language: String!): String } "

func TestEntryPointsAreChosenFromWhatIsBound(t *testing.T) {
	for _, c := range []struct{ fields, pattern, key, want string }{
		{"allCities: [City] city(id: ID!): City", "?c :name_of_City ?n", "", "allCities { id name }"},
		{"allCities: [City] city(id: ID!): City", "?c :name_of_City ?n", "c", "city(id: $v0) { id name }"},
		{"cities: [City] city_by_pk(id: Int!): City", "?c :id_of_City ?id", "id", "city_by_pk(id: $v0) { id }"},
		{"cities: [City] city(id: ID, name: String): City", "?c :id_of_City ?id", "id", "city(id: $v0) { id }"},
		{"cities: [City] capitalOf(id: ID!): City", "?c :id_of_City ?id", "id", "cities { id }"},
		{"cities: [City] cityByName(name: String!): City", "?c :name_of_City ?n", "n", "cities { id name }"},
		{"cities(name: String, area: Float): [City]", "?c :name_of_City ?n ; :area_of_City 1e0", "n", "cities(name: $v0) { id name area }"},
		{"cities(first: Int): [City] cityList: [City]", "?c a c:City", "", "cityList { id }"},
		{"cities(take: Int!, skip: Int!): [City]", "?c a c:City", "", "cities(take: 100, skip: 0) { id }"},
		{"city(id: ID!): City", "?a :twin_of_City ?b . ?b :twin_of_City ?a ; :id_of_City '1'", "", "city(id: $v0) { id twin { id twin { id } } }"},
	} {
		plan, err := viewOf(t, cityType+"type Query {"+c.fields+"}").Plan(patterns(t, c.pattern), strings.Fields(c.key))
		if err != nil {
			t.Errorf("%+v: %v", c, err)
		} else if got := plan.Explain(); !strings.Contains(got, "a0: "+c.want+"\n}") {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestIsTree(t *testing.T) {
	for pattern, want := range map[string]bool{
		"?s ?p ?o": true, "?s ?s ?s": true, "?b :q ?c . ?a :p ?b": true, "?a :p ?b . ?b :p ?a": true, "?a :p ?b . ?b ?q ?c": true,
		"?a :p ?x . ?b :p ?x": false, "?a ?p ?b . ?b :q ?c": false, "?a :p <<( ?s :p ?o )>>": false,
	} {
		if got := IsTree(patterns(t, pattern)); got != want {
			t.Errorf("%s: got %v", pattern, got)
		}
	}
}

func TestMayMatch(t *testing.T) {
	view := viewOf(t, cityType+"schema { query: Root } type Root { a: Int } extend type Root { cities: [City] }")
	for pattern, want := range map[string][2]bool{ // by the prefixes, and by the schema
		"?s ?p ?o": {true, true}, "?s a c:City": {true, true}, `i:City\/1 :twin_of_City i:City\/2`: {true, true}, "?s ?p 1e0": {true, true},
		"?s a c:Town": {true, false}, "?s :motto_of_City ?o": {true, false}, "?s :name_of_City 1": {true, false}, `i:City\/%31 ?p ?o`: {true, false},
		"?s a <urn:City>": {false, false}, "?s <urn:name> ?o": {false, false}, "<urn:City/1> ?p ?o": {false, false},
	} {
		triple := patterns(t, pattern)[0]
		if got := [2]bool{view.config.MayMatch(triple), view.MayMatch(triple)}; got != want {
			t.Errorf("%s: got %v, want %v", pattern, got, want)
		}
	}
}

func TestIntrospectionGivesTheDefaultsInInputObjects(t *testing.T) {
	schema, err := ParseIntrospection([]byte(`{"__schema": {"queryType": {"name": "Q"}, "types": [
		{"kind": "INPUT_OBJECT", "name": "O", "inputFields": [{"name": "page", "type": {"name": "Int"}}]},
		{"kind": "OBJECT", "name": "City", "fields": [{"name": "id", "type": {"name": "ID"}}]},
		{"kind": "OBJECT", "name": "Q", "fields": [{"name": "cities", "type": {"kind": "LIST", "ofType": {"name": "City"}},
			"args": [{"name": "options", "defaultValue": "{page: 0}", "type": {"name": "O"}}]}]}]}}`))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := NewView(schema, Config{}).Plan(patterns(t, "?c a c:City"), nil)
	if err != nil || !strings.Contains(plan.Explain(), "cities(options: {page: 0})") {
		t.Errorf("got %v, %v", plan, err)
	}
}

func TestFaultyIntrospectionIsRefused(t *testing.T) {
	for fields, want := range map[string]string{
		`{"name": "a { b }", "type": {"name": "Int"}}`: "not a GraphQL name",
		`{"name": "a", "type": {"name": "Lost"}}`:      "does not define",
		`{"name": "a", "type": {"kind": "LIST"}}`:      "has no type",
	} {
		_, err := ParseIntrospection([]byte(`{"__schema": {"queryType": {"name": "Q"}, "types": [{"kind": "OBJECT", "name": "Q", "fields": [` + fields + `]}]}}`))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", fields, err, want)
		}
	}
}
