package rml_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/wrappers/rml"
)

func TestFaultsInMappings(t *testing.T) {
	const v = `rml:reference "v"`
	for want, turtle := range map[string]string{
		"m.ttl:3:76: \"a[\" is not valid JSONPath":                  oneObject(jsonItems, `rml:reference "a["`),
		"is not valid XPath":                                        oneObject(`rml:referenceFormulation rml:XPath; rml:iterator "//["`, v),
		"exactly one of rml:constant":                               oneObject(jsonItems, v+`; rml:template "a"`),
		"the nearest that has is rml:datatype":                      oneObject(jsonItems, v+"; rml:dataType xsd:int"),
		"one language or one datatype":                              oneObject(jsonItems, v+`; rml:datatype xsd:int; rml:language "en"`),
		"gives literals, not rml:IRI":                               oneObject(jsonItems, v+`; rml:language "en"; rml:termType rml:IRI`),
		"or add rml:termType rml:Literal":                           oneObject(jsonItems, `rml:template "{a} {b}"`),
		"mappings cannot use collections":                           oneObject(jsonItems, `rml:gather ()`),
		"rml:parentTriplesMap is :other, which is not described":    oneObject(jsonItems, `rml:parentTriplesMap :other`),
		"need a rml:joinCondition":                                  oneObject(jsonItems, `rml:parentTriplesMap [ rml:logicalSource [ `+csvRows+` ]; rml:subject :o ]`),
		"rml:logicalSource has no rml:referenceFormulation; add it": oneObject(`rml:source "data"`, v),
		"rml:Cypher is not supported":                               oneObject(`rml:referenceFormulation rml:Cypher`, v),
		`unknown character encoding "EBCDIC"`:                       oneObject(csvRows+`; rml:source [ rml:encoding "EBCDIC" ]`, v),
		"rml:rar is not a compression":                              oneObject(csvRows+`; rml:source [ rml:compression rml:rar ]`, v),
		"the delimiter must be one character":                       oneObject(csvRows+`; fq:delimiter "||"`, v),
		"csvw:groupChar and csvw:decimalChar must differ":           oneObject(csvRows+`; csvw:groupChar ","; csvw:decimalChar ","`, v),
		"must show the day, the month and the year":                 oneObject(csvRows+`; fq:dateFormat "MM/yyyy"`, v),
		"csvw:lineTerminators can be only":                          oneObject(csvRows+`; csvw:lineTerminators ("\n" "|")`, v),
		"csvw:decimalChar has no effect here":                       oneObject(csvRows, v+`; csvw:decimalChar ","`),
		"fq:dateFormat has no effect here":                          oneObject(csvRows, v+`; rml:datatype xsd:decimal; fq:dateFormat "d/M/y"`),
		"fq:delimiter has no effect here":                           oneObject(jsonItems+`; fq:delimiter ";"`, v),
		"fq:headerRow has no effect here":                           oneObject(csvRows, v) + " :m fq:headerRow 2 .",
		"csvw:skipRows has no effect here":                          oneObject(csvRows+`; fq:headerRow 2; csvw:skipRows 3`, v),
		"csvw:tableSchema has no effect here":                       oneObject(csvRows+`; rml:source [ csvw:tableSchema [] ]`, v),
		"the nearest that has is csvw:quoteChar":                    oneObject(csvRows+`; rml:source [ csvw:dialect [ csvw:quotechar "" ] ]`, v),
		"rml:iterator is ignored for a table":                       oneObject(csvRows+`; rml:iterator "$.rows"`, v),
		`the constant "List" is not an absolute IRI`:                oneObject(csvRows, `rml:constant "List"; rml:termType rml:IRI`),
		"for a term map, write rml:subjectMap":                      `:m rml:logicalSource [ ` + csvRows + ` ]; rml:subject [ ` + v + ` ] .`,
		"rml:predicateObjectMap has no rml:objectMap":               `:m rml:logicalSource [ ` + csvRows + ` ]; rml:subject :s; rml:predicateObjectMap [ rml:predicate :p ] .`,
	} {
		document := documentOf(t, turtle)
		rml.ParseAll(document)
		if got := fmt.Sprint(document.Problems(), document.Warnings()); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOlderVocabularies(t *testing.T) {
	mapping := mappingOf(t, `
		:people old:logicalSource [ old:source "a.json"; old:referenceFormulation ql:JSONPath; old:iterator "$.people" ];
			rr:subjectMap [ rr:template "e:{id}"; rr:class :Person; rr:graph rr:defaultGraph ];
			rr:predicateObjectMap
				[ rr:predicate :tag; rr:objectMap [ old:reference "tags"; rr:language "en" ] ],
				[ rr:predicate :boss; rr:objectMap [ rr:parentTriplesMap :people; rr:joinCondition [ rr:child "boss"; rr:parent "id" ] ] ] .`)
	runOver(t, mapping, `{"people": [{"id": 1, "tags": ["a", "b"], "boss": "1"}]}`, rml.Input{}).
		want(t, `<e:1> a <e:Person>`, `<e:1> <e:tag> "a"@en`, `<e:1> <e:tag> "b"@en`, `<e:1> <e:boss> <e:1>`)
}

func TestIRIsWrittenAsStrings(t *testing.T) {
	mapping := mappingOf(t, `:m rml:logicalSource [ `+csvRows+` ];
		rr:subjectMap [ rr:constant "e:s"; rr:graphMap [ rr:constant "e:g" ] ];
		rr:predicateObjectMap [ rr:predicate "e:p"; rr:objectMap
			[ rr:constant "e:o"; rr:termType rr:IRI ], [ rr:constant "e:o" ], [ rr:constant "1"; rr:datatype "e:t" ] ] .`)
	runOver(t, mapping, "v\n1\n", rml.Input{}).
		want(t, `<e:s> <e:p> <e:o> <e:g>`, `<e:s> <e:p> "e:o" <e:g>`, `<e:s> <e:p> "1"^^<e:t> <e:g>`)
	if got := fmt.Sprint(mapping.PredicateIRIs()); got != "[e:p]" {
		t.Errorf("got the predicates %s", got)
	}
}

func TestWhatAMappingCanGive(t *testing.T) {
	const start = `:m rml:logicalSource [ ` + csvRows + ` ]; rml:subjectMap [ rml:template "e:{a}"; rml:class :C ]; rml:predicateObjectMap `
	for pair, want := range map[string]string{
		`[ rml:predicate :p; rml:objectMap [ rml:reference "b" ] ]`:                                                 "[a <e:p>] true [<e:C>] true",
		`[ rml:predicateMap [ rml:template "e:{b}" ]; rml:object :D ]`:                                              "[a] false [<e:C> <e:D>] true",
		`[ rml:predicateMap [ rml:template "e:{b}" ]; rml:objectMap [ rml:parentTriplesMap :m ] ]`:                  "[a] false [<e:C>] false",
		`[ rml:predicate <http://www.w3.org/1999/02/22-rdf-syntax-ns#type>; rml:objectMap [ rml:template "{b}" ] ]`: "[a] true [<e:C>] false",
	} {
		mapping := mappingOf(t, start+pair+" .")
		predicates, allPredicates := mapping.Predicates()
		classes, allClasses := mapping.Classes()
		if got := shorten.Replace(fmt.Sprint(predicates, allPredicates, classes, allClasses)); got != want {
			t.Errorf("%s: got %s, want %s", pair, got, want)
		}
		if got := fmt.Sprint(mapping.MediaTypes()); got != "[text/csv]" {
			t.Errorf("got the media types %s", got)
		}
	}
}
