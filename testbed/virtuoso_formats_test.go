//go:build interop

package testbed

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
)

// awkwardTerms are stored as objects, each under a subject of its own.
func awkwardTerms() []string {
	return append(blends(), `<x:é中😀>`, `<x:Zürich>`, `<x:Ã©>`, `<x:a&b'c%20d#e>`, `[]`, `""`, `" a "`, `"\n"`, `"a\tb\r\nc\rd\n"`,
		`"\"'<&>]]></result>&amp;&#1;\\"`, `"é中😀Ã©"`, `"\u0001\u001f\u007f\u0085\u00a0\u2028\ufffe"`, `"é<\r"@en-GB`,
		`"a"^^xsd:string`, `"é<&\r"^^xsd:string`, `"é<&\r"^^<x:t>`, `"a"^^<x:a&b>`, `"a"^^<x:é>`, `"a"^^<x:中>`, `"x:a"^^xsd:anyURI`,
		`"<a b='c'>é &amp; d</a>"^^rdf:XMLLiteral`, `"plain"^^rdf:XMLLiteral`, `"<p>é</p>"^^rdf:HTML`, `"{\"a\": 1}"^^rdf:JSON`,
		`"`+strings.Repeat("é<long> ", 1000)+`"`, `"`+strings.Repeat("é long ", 1000)+`"@de`, `"`+strings.Repeat("x", 2<<20)+`"`,
		`"1"^^xsd:boolean`, `"0"^^xsd:boolean`, `"maybe"^^xsd:boolean`, `"true"`, `"true"^^<x:t>`,
		`"NaN"^^xsd:double`, `1e-300`, `-0.0e0`, `"0.1"^^xsd:float`, `12345678901234567890.123`, `0.000000001`, `"007"^^xsd:integer`,
		`9223372036854775807`, `"5"^^xsd:byte`, `"5"^^xsd:unsignedLong`, `"many"^^xsd:decimal`,
		`"2020-01-01T10:00:00.123456+05:30"^^xsd:dateTime`, `"2020-01-01T10:00:00"^^xsd:dateTime`, `"2020-01-01T24:00:00Z"^^xsd:dateTime`,
		`"2020-01-01Z"^^xsd:date`, `"2020-01-01-03:00"^^xsd:date`, `"-0044-03-15"^^xsd:date`, `"2020-02-31"^^xsd:date`,
		`"2020-01-01T10:00:00Z"^^xsd:dateTimeStamp`, `"10:00:00"^^xsd:time`, `"10:00:00.5+02:00"^^xsd:time`, `"-0500"^^xsd:gYear`,
		`"2020-05"^^xsd:gYearMonth`, `"--05-01"^^xsd:gMonthDay`, `"--05"^^xsd:gMonth`, `"---01"^^xsd:gDay`, `"P1Y2M"^^xsd:duration`,
		`"P1D"^^xsd:duration`, `"PT1.5S"^^xsd:dayTimeDuration`, `"P2Y"^^xsd:yearMonthDuration`, `"0FB7"^^xsd:hexBinary`,
		`"AAEC"^^xsd:base64Binary`, `"POINT(16.5 48.123456789)"^^<http://www.opengis.net/ont/geosparql#wktLiteral>`,
		`"POINT(16.5 48.1)"^^<http://www.openlinksw.com/schemas/virtrdf#Geometry>`)
}

// isPlain reports whether an awkward term is read from XML.
func isPlain(term string) bool {
	return len(term) < 1<<20 && !slices.ContainsFunc([]string{"XMLLiteral", "<x:Ã©>", "^^<x:é>", "^^<x:中>"},
		func(end string) bool { return strings.HasSuffix(term, end) })
}

func TestVirtuososXMLGivesTheTermsOfItsJSON(t *testing.T) {
	turtle := "@prefix : <x:> . @prefix xsd: <" + rdf.XSDNamespace + "> . @prefix rdf: <" + rdf.RDFNamespace + "> .\n"
	for i, term := range awkwardTerms() {
		turtle += fmt.Sprintf(":s%d :p %s ; :in :%s ; :n %[1]d .\n", i, term, map[bool]string{true: "plain", false: "odd"}[isPlain(term)])
	}
	store := &url.URL{Scheme: "http", Host: virtuosoWith(t, "virtuoso-formats", turtle)}
	var formats []string
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			if r.SetURL(store); r.In.URL.Query().Has("json") {
				r.Out.Header.Set("Accept", "application/sparql-results+json")
			}
		},
		ModifyResponse: func(r *http.Response) error {
			formats = append(formats, r.Header.Get("Content-Type"))
			return nil
		},
	})
	defer proxy.Close()
	// ask gives the rows, and whether they came without JSON.
	ask := func(pattern, option string) (rows []string, inXML bool) {
		formats = nil
		m := loadedStore{address: proxy.URL + "/sparql?default-graph-uri=x:graph" + option}.member(t)
		var got collectedRows
		if err := m.Evaluate(t.Context(), members.Request{Pattern: patternOf(t, pattern), Vars: []string{"o"}}, &got); err != nil {
			t.Errorf("%s: %.300v", pattern, err)
		}
		for _, row := range got {
			rows = append(rows, row[0].String())
		}
		slices.Sort(rows)
		return rows, !strings.Contains(fmt.Sprint(formats), "json")
	}
	compare := func(pattern string, wantXML bool) {
		t.Helper()
		got, inXML := ask(pattern, "")
		want, _ := ask(pattern, "&json")
		for i := range min(len(got), len(want)) {
			if got[i] != want[i] {
				t.Errorf("%s: got %.200s, want %.200s", pattern, got[i], want[i])
				break
			}
		}
		if len(got) != len(want) || len(got) == 0 || inXML != wantXML {
			t.Errorf("%s: got %d rows, want %d; from XML alone: %v", pattern, len(got), len(want), inXML)
		}
	}
	for i, term := range awkwardTerms() {
		compare(fmt.Sprintf(":s%d :p ?o", i), isPlain(term))
		compare(fmt.Sprintf("{ SELECT (MAX(?v) AS ?o) { :s%d :p ?v } }", i), false)
	}
	compare("?s :p ?o", false) // Here the doubt arises after rows have gone out.

	// Virtuoso holds a term in one of several ways, by the operators that it passes through.
	const given = `VALUES ?o { :é "a"@en "x"^^:type 2.5 "é<&\r"^^:t "2020-01-01"^^xsd:date }`
	shapes := []string{
		"%s", "{ SELECT DISTINCT ?s ?o { %s } }", "{ SELECT ?s ?o { %s } LIMIT 9000 }", "{ SELECT ?s ?o { %s } ORDER BY ?s LIMIT 9000 }",
		"{ %s } UNION { ?s :n ?o }", "{ %s } UNION { " + given + " }", "{ %s } UNION { ?s :n ?n }", "?s :in :plain OPTIONAL { %s }",
		"{ %s } OPTIONAL { ?s :none ?o }", "{ %s } MINUS { ?s :n 3 }", "{ %s } FILTER(!ISIRI(?o))", given + " { %s }",
		"VALUES ?s { :s7 :s12 :s14 :s41 } { %s }", "{ %s } FILTER EXISTS { ?s :n ?m }",
	}
	for i, outer := range shapes {
		for j := i % 5; j < len(shapes); j += 5 {
			compare(fmt.Sprintf(outer, fmt.Sprintf(shapes[j], "?s :in :plain ; :p ?o")), true)
		}
	}
	compare("GRAPH ?g { ?s :in :plain ; :p ?o }", true)
}
