package rml_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/wrappers/rml"
)

// callOf writes a call. Its inputs are pairs of a parameter and a term map.
func callOf(function string, inputs ...string) string {
	text := "rml:functionExecution [ rml:function " + function
	for pair := range slices.Chunk(inputs, 2) {
		text += fmt.Sprintf("; rml:input [ rml:parameter %s; rml:inputValueMap [ %s ] ]", pair[0], pair[1])
	}
	return text + " ]"
}

func TestExpressions(t *testing.T) {
	checkObjects(t, []objectCase{
		{"text", csvRows, `fq:expression "CONCAT(UCASE(?a), '-', ?b)"`, "a,b\nx,y\n", `"X-y"`, ""},
		{"numbers of JSON", jsonItems, `fq:expression "?a * ?b"`, `[{"a": 2, "b": 3}]`, `"6"^^<xsd:integer>`, ""},
		{"no value", jsonItems, `fq:expression "?a * ?b"`, `[{"a": 2, "b": null}]`, ``, ""},
		{"a default", jsonItems, `fq:expression "COALESCE(?a, 'none')"`, `[{"a": null}]`, `"none"`, ""},
		{"an empty cell", csvRows, `fq:expression "xsd:integer(?a) + 1"`, "a,b\n,x\n4,y\n", `"5"^^<xsd:integer>`, ""},
		{"a fault", csvRows, `fq:expression "?a + 1"`, "a\n4\n", ``, `line 2: + is not defined for "4" and 1`},
		{"a typed variable", csvRows + `; csvw:decimalChar ","`,
			`fq:expression "?p * 2"; fq:variable [ fq:name "p"; rml:reference "unit price"; rml:datatype xsd:decimal ]`,
			"id;unit price\n1;1.200,25\n", `"2400.5"^^<xsd:decimal>`, ""},
		{"a result is not respelt", csvRows + `; csvw:decimalChar ","`, `fq:expression "1.125"; rml:datatype xsd:double`,
			"a\nx\n", `"1.125"^^<xsd:double>`, ""},
		{"several values", jsonItems, `fq:expression "?n + 1"; fq:variable [ fq:name "n"; rml:reference "n[*]" ]`,
			`[{"n": [1, "x", 2]}]`, `"2"^^<xsd:integer> "3"^^<xsd:integer>`, "is not defined"},
		{"an IRI", csvRows, `fq:expression "IRI(CONCAT(STR(:), ?a))"`, "a\nx\n", `<e:x>`, ""},
		{"a declared IRI", csvRows, `fq:expression "LCASE(?a)"; rml:termType rml:IRI`, "a\nX\n", `<base:x>`, ""},
		{"an IRI that is not declared", csvRows, `fq:expression "IF(?a = 'x', :y, :z)"`, "a\nx\n", ``, "error: line 2: the result <e:y>"},
		{"a language", csvRows, `rml:template "{a}{a}"; rml:languageMap [ fq:expression "LCASE(?b)" ]`,
			"a,b\nx,EN\n", `"xx"@en`, ""},
		{"a condition", csvRows, `rml:constant :big; rml:condition [ fq:expression "xsd:integer(?a) > 5" ]`,
			"a\n3\n7\n", `<e:big>`, ""},
	})
}

func TestFunctions(t *testing.T) {
	const a = `rml:reference "a"`
	split := callOf("grel:string_split", "grel:valueParameter", a, "grel:p_string_sep", `rml:constant "|"`)
	checkObjects(t, []objectCase{
		{"a list gives its elements", csvRows, split + "; rml:termType rml:IRI", "a,b\nx|y,\n", `<base:x> <base:y>`, ""},
		{"a list is an argument", csvRows, callOf("grel:array_join", "grel:p_array_a", split, "grel:p_array_a",
			`rml:template "<{a}>"`, "grel:p_string_sep", `rml:constant "+"`), "a,b\nx|y,\n", `"x+y+<x|y>"`, ""},
		{"only the chosen branch is evaluated", csvRows, callOf("grel:controls_if", "grel:bool_b", `rml:reference "b"`,
			"grel:any_true", callOf("grel:string_toNumber", "grel:p_any_e", a), "grel:any_false", a),
			"a,b\nx,false\n1.5,TRUE\n", `"x" "1.5"^^<xsd:decimal>`, ""},
		{"a template in a template", csvRows, `rml:template "{a}:{a}"; rml:languageMap [ ` +
			callOf("grel:toLowerCase", "grel:valueParam", `rml:template "{a}-BR"`) + ` ]`, "a\npt\n", `"pt:pt"@pt-br`, ""},
		{"a bad pattern ends the run", csvRows, callOf("grel:string_match", "grel:valueParam", a, "grel:param_regex",
			`rml:constant "/(/"`), "a\nx\n", ``, "error: line 2: error parsing regexp"},
		{"the older terms", csvRows, `fnml:functionValue [ old:logicalSource [ ` + csvRows + ` ]; rr:predicateObjectMap
			[ rr:predicate fno:executes; rr:objectMap [ rr:constant grel:toUpperCase ] ],
			[ rr:predicateMap [ rr:constant grel:valueParameter ]; rr:objectMap [ rr:template "{a} {a}" ] ] ]`,
			"a\nx\n", `"X X"`, ""},
		{"the terms of the draft", csvRows, `fnml:execution [ fnml:function grel:toUpperCase;
			fnml:input [ fnml:parameter grel:valueParam; fnml:valueMap [ ` + a + ` ] ] ]`, "a\nx\n", `"X"`, ""},
	})
}

func TestComputedJoins(t *testing.T) {
	const data = "id,boss\na,\nb,A\nc,A\n"
	linked := func(objectMap string) outcome {
		return runOver(t, mappingOf(t, `:m rml:logicalSource [ `+csvRows+` ];
			rml:subjectMap [ rml:template "e:{id}" ];
			rml:predicateObjectMap [ rml:predicate :p; rml:objectMap [ rml:parentTriplesMap :m; `+objectMap+` ] ] .`),
			data, rml.Input{})
	}
	const byBoss = `rml:joinCondition [ rml:childMap [ fq:expression "LCASE(?boss)" ]; rml:parent "id" ];`
	const onlyC = `rml:condition [ fq:expression "?id = 'c'" ]`
	linked(byBoss).want(t, "<e:b> <e:p> <e:a>", "<e:c> <e:p> <e:a>")
	linked(byBoss+onlyC).want(t, "<e:c> <e:p> <e:a>")
	linked(onlyC).want(t, "<e:c> <e:p> <e:c>")
	linked(`rr:joinCondition [ fnml:functionValue [ rr:predicateObjectMap
		[ rr:predicate fno:executes; rr:object idlab:equal ],
		[ rr:predicate grel:valueParameter; rr:objectMap [ fq:expression "LCASE(?boss)" ] ],
		[ rr:predicate grel:valueParameter2; rr:objectMap [ old:parentTermMap [ old:reference "id" ] ] ] ] ]`).
		want(t, "<e:b> <e:p> <e:a>", "<e:c> <e:p> <e:a>")
}

func TestARandomSubjectIsTheSameInAJoin(t *testing.T) {
	got := runOver(t, mappingOf(t, `:m rml:logicalSource [ `+csvRows+` ];
		rml:subjectMap [ `+callOf("idlab:random")+` ];
		rml:predicateObjectMap [ rml:predicate :p;
			rml:objectMap [ rml:parentTriplesMap :m; rml:joinCondition [ rml:child "id"; rml:parent "id" ] ] ] .`),
		"id\n1\n2\n", rml.Input{Base: "urn:uuid:"})
	if len(got.quads) != 2 || got.quads[0] == got.quads[1] {
		t.Fatalf("got %q", got.quads)
	}
	for _, quad := range got.quads {
		if terms := strings.Fields(quad); terms[0] != terms[2] {
			t.Errorf("got %s", quad)
		}
	}
}

func TestRulesListWhatAComputedMapReads(t *testing.T) {
	object := mappingOf(t, oneObject(csvRows, `rml:template "e:{a}"; rml:condition [ fq:expression "?b != ?a" ]`)).
		Rules()[0].Object
	slices.Sort(object.References)
	if !object.Computed || object.Texts != nil || !slices.Equal(object.References, []string{"a", "b"}) {
		t.Errorf("got %+v", object)
	}
}

func TestFaultsInCalls(t *testing.T) {
	const a = `rml:reference "a"`
	for want, objectMap := range map[string]string{
		"the nearest is grel:toUpperCase":      callOf("grel:toUppercase"),
		"needs the parameter valueParameter":   callOf("grel:toUpperCase"),
		"which takes (valueParameter)":         callOf("grel:toUpperCase", "grel:value", a),
		"has no rml:constant":                  `rml:functionExecution [ rml:functionMap [ ` + a + ` ] ]`,
		"is its own input":                     `rml:functionExecution :loop`,
		"in the expression, at 1:5":            `fq:expression "?a +"`,
		"the function <e:f> is unknown":        `fq:expression ":f(?a)"`,
		"EXISTS needs a graph":                 `fq:expression "EXISTS { ?a ?b ?c }"`,
		"another value each time":              `fq:expression "STRUUID()"`,
		`REGEX with the pattern "("`:           `fq:expression "REGEX(?a, '(')"`,
		`the expression has no variable "b"`:   `fq:expression "?a"; fq:variable [ fq:name "b"; ` + a + ` ]`,
		"needs exactly one of rml:constant":    `fq:expression "?a"; ` + a,
		"names another logical source":         `fnml:functionValue [ old:logicalSource [ ` + jsonItems + ` ] ]`,
		"names no function; add a predicate-o": `fnml:functionValue []`,
	} {
		document := documentOf(t, oneObject(csvRows, objectMap)+`:loop rml:function grel:array_join;
			rml:input [ rml:parameter grel:p_array_a; rml:inputValueMap [ rml:functionExecution :loop ] ],
				[ rml:parameter grel:p_array_a; rml:inputValueMap [ rml:functionExecution :loop ] ] .`)
		rml.ParseAll(document)
		if got := fmt.Sprint(document.Problems()); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
