package rml_test

import "testing"

func TestTermsFromJSON(t *testing.T) {
	const v = `rml:reference "v"`
	checkObjects(t, []objectCase{
		{"natural datatypes", jsonItems, v, `[{"v":"a"},{"v":123456789012345678901234567890},{"v":0.10},{"v":1e3},{"v":true},{"v":null},{},null]`,
			`"a" "123456789012345678901234567890"^^<xsd:integer> "0.10"^^<xsd:double> "1e3"^^<xsd:double> "true"^^<xsd:boolean>`, ""},
		{"a whole number as a double", jsonItems, v + "; rml:datatype xsd:double", `[{"v":3}]`, `"3"^^<xsd:double>`, ""},
		{"exponents as decimals", jsonItems, v + "; rml:datatype xsd:decimal", `[{"v":1.5e-7}]`, `"0.00000015"^^<xsd:decimal>`, ""},
		{"whole doubles as integers", jsonItems, v + "; rml:datatype xsd:integer", `[{"v":3.0},{"v":1e3},{"v":3.5}]`,
			`"3"^^<xsd:integer> "1000"^^<xsd:integer> "3.5"^^<xsd:integer>`, `item 3: "3.5" is not a valid xsd:integer`},
		{"list", jsonItems, v + "; rml:datatype cdt:List", `[{"v":[1.50, null, "a\/<\ud83d\ude00", {"k":[]}]}]`,
			`"[1.50,null,\"a/<😀\",{\"k\":[]}]"^^<cdt:List>`, ""},
		{"map", jsonItems, v + "; rml:datatype cdt:Map", `[{"v":{"b":1,"a":2}},{"v":[]}]`, `"{\"a\":2,\"b\":1}"^^<cdt:Map>`, "item 2: the value is an array"},
		{"an array without a datatype", jsonItems, v, `[{"v":[1]},{"v":"a"},{"v":[2]}]`, `"a"`, "declare rml:datatype cdt:List (2 such values were skipped)"},
		{"an object in a template", jsonItems, `rml:template "e:{v}"`, `[{"v":{}}]`, "", "the value is an object"},
		{"IRIs", jsonItems, v + "; rml:termType rml:IRI", `[{"v":"a b"},{"v":"c"},{"v":"e:d"},{"v":7}]`, `<base:c> <e:d> <base:7>`, `"a b" is not a valid IRI`},
		{"the empty string as an IRI", jsonItems, v + "; rml:termType rml:IRI", `[{"v":""}]`, "", "an empty string is not an IRI"},
		{"IRI-safe text", jsonItems, `rml:template "e:{v}"`, `[{"v":"é~%>\u0085\ue000"}]`, `<e:é~%25%3E%C2%85%EE%80%80>`, ""},
		{"a cross product", jsonItems, `rml:template "{v[*]}-{w[*]}"; rml:languageMap [ rml:template "en-{r}" ]`,
			`[{"v":["a","b"],"w":[1,2],"r":"GB"}]`, `"a-1"@en-gb "a-2"@en-gb "b-1"@en-gb "b-2"@en-gb`, ""},
		{"languages from data", jsonItems, v + `; rml:languageMap [ rml:reference "l" ]`, `[{"v":"a","l":"en_US"},{"v":"b"},{"v":"c","l":"de"}]`,
			`"b" "c"@de`, `"en_US" is not a language tag`},
		{"a constant with a language", jsonItems, `rml:constant "a"; rml:language "en"`, `[1]`, `"a"@en`, ""},
		{"blank nodes", jsonItems, v + "; rml:termType rml:BlankNode", `[{"v":"a"},{"v":1}]`, `_:a _:1`, ""},
		{"null values", jsonItems + `; rml:source [ rml:null "n/a", -1 ]`, `rml:reference "v[*]"`, `[{"v":["n/a",-1,"a"]}]`, `"a"`, ""},
	})
}

func TestTermsFromCells(t *testing.T) {
	const v = `rml:reference "v"`
	checkObjects(t, []objectCase{
		{"an empty cell as a string", csvRows, v, "k,v\n1,\n", `""`, ""},
		{"an empty cell as a number", csvRows, v + "; rml:datatype xsd:integer", "k,v\n1,\n2, 12 \n", `"12"^^<xsd:integer>`, ""},
		{"an empty cell in an IRI", csvRows, `rml:template "e:{v}"`, "k,v\n1,\n2,a\n", `<e:a>`, ""},
		{"dates", csvRows, v + "; rml:datatype xsd:date", "v\n-0044-03-15\n2024-02-01Z\nsoon\n",
			`"-0044-03-15"^^<xsd:date> "2024-02-01Z"^^<xsd:date> "soon"^^<xsd:date>`, "write it like 2024-12-31, or list it under rml:null if it means no value (the value was kept"},
		{"times", csvRows, v + "; rml:datatype xsd:dateTime", "v\n2024-02-01 08:00:00.5\n2024-02-01\n",
			`"2024-02-01T08:00:00.5"^^<xsd:dateTime> "2024-02-01T00:00:00"^^<xsd:dateTime>`, ""},
		{"truth values", csvRows, v + "; rml:datatype xsd:boolean", "v\nTRUE\n", `"true"^^<xsd:boolean>`, ""},
	})
}
