package rml_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/wrappers/rml"
)

// prefixes take one line, so that a test's mapping starts on line 2.
const prefixes = `PREFIX : <e:> PREFIX rml: <http://w3id.org/rml/> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> ` +
	`PREFIX cdt: <http://w3id.org/awslabs/neptune/SPARQL-CDTs/> PREFIX fq: <https://w3id.org/fedquery/ns#> ` +
	`PREFIX rr: <http://www.w3.org/ns/r2rml#> PREFIX old: <http://semweb.mmlab.be/ns/rml#> ` +
	`PREFIX grel: <http://users.ugent.be/~bjdmeest/function/grel.ttl#> PREFIX fnml: <http://semweb.mmlab.be/ns/fnml#> ` +
	`PREFIX idlab: <https://w3id.org/imec/idlab/function#> PREFIX fno: <https://w3id.org/function/ontology#> ` +
	`PREFIX ql: <http://semweb.mmlab.be/ns/ql#> PREFIX csvw: <http://www.w3.org/ns/csvw#>` + "\n"

const (
	jsonItems = `rml:referenceFormulation rml:JSONPath; rml:iterator "$[*]"`
	csvRows   = `rml:referenceFormulation rml:CSV`
)

// oneObject returns a mapping that gives <e:s> <e:p> and what the object map makes.
func oneObject(logicalSource, objectMap string) string {
	return `:m rml:logicalSource [ ` + logicalSource + ` ]; rml:subject :s;
		rml:predicateObjectMap [ rml:predicate :p; rml:objectMap [ ` + objectMap + ` ] ] .`
}

func documentOf(t testing.TB, turtle string) *resource.Document {
	t.Helper()
	document := &resource.Document{}
	if !document.AddReader("m.ttl", strings.NewReader(prefixes+turtle), syntax.Turtle) {
		t.Fatal(document.Err())
	}
	return document
}

func mappingOf(t testing.TB, turtle string) *rml.Mapping {
	t.Helper()
	document := documentOf(t, turtle)
	mapping := rml.ParseAll(document)
	if document.Err() != nil || len(document.Warnings()) > 0 {
		t.Fatal(document.Err(), document.Warnings())
	}
	return mapping
}

// outcome is all that a run did. Quads are in short N-Quads, in their order.
type outcome struct {
	quads, warnings []string
	opened          int
	err             error
}

var shorten = strings.NewReplacer(rdf.XSDNamespace, "xsd:", "http://w3id.org/awslabs/neptune/SPARQL-CDTs/", "cdt:", "<"+rdf.RDFType+">", "a")

// runOver runs a mapping as for a member, for which every source is the same data.
func runOver(t testing.TB, mapping *rml.Mapping, data string, input rml.Input) (o outcome) {
	input.Open = func(rml.Source) (io.ReadCloser, error) {
		o.opened++
		return io.NopCloser(strings.NewReader(data)), nil
	}
	input.Warn = func(message string) { o.warnings = append(o.warnings, message) }
	o.err = mapping.Run(t.Context(), input, func(quad rdf.Quad) error {
		o.quads = append(o.quads, shorten.Replace(quad.String()))
		return nil
	})
	return o
}

// objects returns what a mapping of oneObject gave, on one line.
func (o outcome) objects() string {
	return strings.ReplaceAll(strings.Join(o.quads, " "), "<e:s> <e:p> ", "")
}

// remarks returns the warnings and the error.
func (o outcome) remarks() string {
	if o.err != nil {
		return strings.Join(append(o.warnings, "error: "+o.err.Error()), "\n")
	}
	return strings.Join(o.warnings, "\n")
}

func (o outcome) want(t testing.TB, quads ...string) {
	t.Helper()
	if o.remarks() != "" || !slices.Equal(o.quads, quads) {
		t.Errorf("got\n%s\n%s\nwant\n%s", strings.Join(o.quads, "\n"), o.remarks(), strings.Join(quads, "\n"))
	}
}

// objectCase is a run of oneObject. Unless remark is part of a warning or the error, there must be neither.
type objectCase struct{ name, source, objectMap, data, objects, remark string }

func checkObjects(t *testing.T, cases []objectCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			got := runOver(t, mappingOf(t, oneObject(c.source, c.objectMap)), c.data, rml.Input{Base: "base:"})
			if got.objects() != c.objects {
				t.Errorf("got  %s\nwant %s", got.objects(), c.objects)
			}
			if !strings.Contains(got.remarks(), c.remark) || c.remark == "" && got.remarks() != "" {
				t.Errorf("got the remarks %q, want %q", got.remarks(), c.remark)
			}
		})
	}
}
