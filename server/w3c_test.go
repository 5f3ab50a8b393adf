package server_test

import (
	"encoding/binary"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/testkit/suite"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/server"
	"github.com/fedquery/fedquery/sparql/results"
)

const (
	ht  = "http://www.w3.org/2011/http#"
	cnt = "http://www.w3.org/2011/content#"
	ut  = "http://www.w3.org/2009/sparql/tests/test-update#"
)

func TestW3CProtocol(t *testing.T) {
	ran := 0
	for _, test := range suite.Manifest(t, suite.Dir(t, "suites", "w3c", "sparql", "sparql11", "protocol", "manifest.ttl")) {
		// The tests of updates that must succeed do not apply to an endpoint that only reads.
		if strings.HasPrefix(test.ID, "update_") {
			continue
		}
		ran++
		t.Run(test.ID, func(t *testing.T) {
			engine := fedquery.Options{Data: []string{file(t, "empty.nt", "")}}
			for _, data := range test.All(ut + "graphData") {
				engine.Graphs = append(engine.Graphs, fedquery.GraphFile{
					IRI: data.Get("http://www.w3.org/2000/01/rdf-schema#label").Value(), Path: data.Get(ut + "graph").Path(),
				})
			}
			s, requests := start(t, engine, server.Options{}), test.Action.Get(ht+"requests").List()
			if len(requests) == 0 {
				t.Fatal("the test has no request")
			}
			for _, request := range requests {
				checkResponse(t, request.Get(ht+"resp"), send(s, request))
			}
		})
	}
	if ran != 27 {
		t.Errorf("%d tests ran", ran)
	}
}

func send(s *site, request suite.Node) reply {
	var headers []string
	for _, header := range request.Get(ht + "headers").List() {
		headers = append(headers, header.Get(ht+"fieldName").Value(), header.Get(ht+"fieldValue").Value())
	}
	body := request.Get(ht + "body").Get(cnt + "chars").Value()
	if request.Get(ht+"body").Get(cnt+"characterEncoding").Value() == "UTF-16" {
		encoded, _ := binary.Append(nil, binary.BigEndian, utf16.Encode([]rune("\uFEFF"+body)))
		body = string(encoded)
	}
	return s.do(request.Get(ht+"methodName").Value(), request.Get(ht+"absolutePath").Value(), body, headers...)
}

func checkResponse(t *testing.T, want suite.Node, got reply) {
	class := "StatusCode" + strconv.Itoa(got.status/100) + "xx"
	if got.err != nil || !slices.ContainsFunc(want.All(suite.MF+"expectedStatus"), func(n suite.Node) bool { return strings.HasSuffix(n.Value(), class) }) {
		t.Fatalf("status %d (%v): %s", got.status, got.err, got.body)
	}
	switch kind := want.Get(suite.MF + "expectedFormat").Value(); kind {
	case "boolean", "tabular":
		answer, err := readTable(got)
		if err != nil || answer.IsBoolean != (kind == "boolean") {
			t.Fatalf("%v: %s", err, got.body)
		}
		if expected := want.Get(suite.MF + "expectedBoolean"); !expected.IsZero() && expected.Value() != strconv.FormatBool(answer.Boolean) {
			t.Errorf("the answer is %v", answer.Boolean)
		}
	case "RDF":
		if _, err := readGraph(got); err != nil {
			t.Error(err)
		}
	}
}

func readTable(r reply) (*results.Answer, error) {
	format, ok := results.FormatOfMediaType(r.header.Get("Content-Type"))
	if !ok {
		return nil, errType
	}
	return results.ReadAll(strings.NewReader(r.body), format)
}

func readGraph(r reply) (quads []rdf.Quad, err error) {
	format, ok := syntax.FormatOfMediaType(r.header.Get("Content-Type"))
	if !ok {
		return nil, errType
	}
	err = syntax.Read(strings.NewReader(r.body), format, syntax.Options{}, func(q rdf.Quad) error {
		quads = append(quads, q)
		return nil
	})
	return quads, err
}

var errType = errors.New("the Content-Type names no format")
