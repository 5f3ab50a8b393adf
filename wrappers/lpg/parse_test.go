package lpg_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestEveryMappingClassGivesItsTerms(t *testing.T) {
	const (
		byPrefix = `lr:prefixOfIRIs "x:"^^xsd:anyURI`
		byRegex  = `lr:regex "A(?=b)b|A" ; lr:prefixOfIRIs <x:>`
		single   = `NAME "Abc" ; lr:iri <x:one>`
		mixed    = `lr:componentMappings ( [ NAME "Ab" ; lr:iri <x:one> ] [ lr:regex "A.*" ; lr:prefixOfIRIs <x:> ] )`
	)
	type row struct{ class, properties, want string }
	shared := []row{
		{"IRIPrefixBased", byPrefix, "<x:Ab> | <x:Abc> | <x:c%20d>"},
		{"RegexBased", byRegex, "<x:Ab>"},
		{"SingletonIRI", single, "<x:one>"},
		{"Composite", mixed, "<x:one> | <x:Abc>"},
	}
	for _, what := range []struct {
		class, property, name, query string
		record                       func(name string) []any
		rows                         []row
	}{
		{"NodeLabel", "nodeLabelMapping", "lr:label", `SELECT ?x { [] <http://www.w3.org/2000/01/rdf-schema#label> ?x }`,
			func(name string) []any { return []any{[]any{name}} }, append([]row{
				{"LiteralBased", `lr:regex "A.*"`, `"Ab" | "Abc"`},
				{"RegexBased", `lr:regex "A."`, `"Ab"`},
				{"IRIPrefixBased", byRegex, "<x:Ab>"},
				{"SingletonLiteral", `NAME "c d" ; lr:literal "e"@en`, `"e"@en`},
			}, shared...)},
		{"EdgeLabel", "edgeLabelMapping", "lr:label", `SELECT ?x { [] rdf:reifies <<( [] ?x [] )>> }`,
			func(name string) []any { return []any{name} }, shared},
		{"PropertyName", "propertyNameMapping", "lr:propertyName", `SELECT ?x { <n:a> ?x 1 }`,
			func(name string) []any { return []any{map[string]any{name: int64(1)}} }, shared},
	} {
		for _, c := range what.rows {
			// The class may be given, abstract or absent.
			for _, class := range []string{"a lr:" + c.class + what.class + "Mapping ;", "a lr:" + what.class + "Mapping ;", ""} {
				configuration := fmt.Sprintf(`fq:nodeKey [ fq:label "N" ; fq:property "id" ; fq:prefix n: ] ; lr:%s [ %s %s ]`,
					what.property, class, strings.ReplaceAll(c.properties, "NAME", what.name))
				query := translate(t, mapping(t, configuration), request(t, what.query))
				if got, err := solutions(query, what.record("Ab"), what.record("Abc"), what.record("c d")); got != c.want || err != nil {
					t.Errorf("%s\ngives %s, %v, want %s", configuration, got, err, c.want)
				}
			}
		}
	}
}

func TestOnlyIRIsFromInternalIDsGetAWarning(t *testing.T) {
	for configuration, want := range map[string]string{
		``: `_:n7 "A"`,
		`lr:nodeMapping [ a lr:BNodeBasedNodeMapping ]`:                          `_:n7 "A"`,
		`lr:nodeMapping [ a lr:IRIPrefixBasedNodeMapping ; lr:prefixOfIRIs n: ]`: `<n:7> "A"`,
		`lr:nodeMapping [ lr:prefixOfIRIs n: ]`:                                  `<n:7> "A"`,
	} {
		m, document := parse(t, configuration)
		got, err := solutions(translate(t, m, request(t, `SELECT * { ?n <http://example.org/property/name> ?v }`)), []any{int64(7), "A", int64(0)})
		warned := strings.Contains(fmt.Sprint(document.Warnings()), "internal ids")
		if got != want || err != nil || document.Err() != nil || warned != strings.HasPrefix(want, "<") {
			t.Errorf("%s\ngives %s, %v, %v and the warnings %v", configuration, got, err, document.Err(), document.Warnings())
		}
	}
}

func TestEachFaultGetsOneMessage(t *testing.T) {
	key := func(label, prefix string) string {
		return fmt.Sprintf(`[ fq:label %q ; fq:property "id" ; fq:prefix <%s> ]`, label, prefix)
	}
	for configuration, want := range map[string]string{
		`lr:nodeLabelMaping []`:                                "the nearest known term is lr:nodeLabelMapping",
		`<https://w3id.org/hefquin/lpg2rdf#nodeMapping> []`:    "unknown namespace",
		`lr:nodeMapping []`:                                    "needs lr:prefixOfIRIs",
		`lr:edgeLabelMapping []`:                               "does not say how it maps",
		`lr:edgeLabelMapping [ lr:regex "a" ]`:                 "has no lr:prefixOfIRIs",
		`lr:nodeLabelMapping [ lr:regex "a)(b" ]`:              "not a regular expression",
		`lr:edgeLabelMapping [ lr:label "" ; lr:iri e:a ]`:     "cannot be a name in Neo4j",
		`lr:edgeLabelMapping [ lr:componentMappings () ]`:      "is empty",
		`fq:nodeKey [ fq:label "A" ; fq:prefix n: ]`:           "has no fq:property",
		`fq:nodeKey ` + key("A", "n:") + "," + key("A", "m:"):  "has two fq:nodeKey values",
		`fq:nodeKey ` + key("A", "n:") + "," + key("B", "n:b"): "can give two nodes one IRI",

		`lr:edgeLabelMapping [ a lr:LiteralBasedEdgeLabelMapping ]`:                               "is not a class of lr:EdgeLabelMapping",
		`lr:edgeLabelMapping [ a lr:CompositeEdgeLabelMapping, lr:SingletonIRIEdgeLabelMapping ]`: "keep one class",
		`lr:edgeLabelMapping [ lr:componentMappings ( [ lr:componentMappings () ] ) ]`:            "cannot hold another",
	} {
		if _, document := parse(t, configuration); len(document.Problems()) != 1 || !strings.Contains(document.Err().Error(), want) {
			t.Errorf("%s\ngives %v, want %q", configuration, document.Err(), want)
		}
	}
}
