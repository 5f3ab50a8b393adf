package webapi

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

type discard struct{}

func (discard) Row([]rdf.Term) error { return nil }
func (discard) EndResponse() error   { return nil }

func TestBatchesOfValues(t *testing.T) {
	const (
		batch   = `hydra:mapping [ hydra:variable "n" ; fq:filters "$.n" ; fq:maxValues 9 MORE ]`
		json    = fixed + `; fq:contentType "application/json" ; fq:bodyTemplate '{"n":{{n}},"m":"{{n}}"}' ;` + batch
		integer = `; fd:paramType <http://www.w3.org/2001/XMLSchema#integer>`
	)
	template := func(text string) string {
		return `fd:uriTemplate [ hydra:template "ORIGIN/` + text + `" ;` + batch + `]`
	}
	for _, c := range [][3]string{
		{template("i{?n}"), "", "/i?n=7,a%26%22%C3%A5 "},
		{template("i{?n*}"), "", "/i?n=7&n=a%26%22%C3%A5 "},
		{template("i/{n}"), `; fq:separator ";"`, "/i/7%3Ba%26%22%C3%A5 "},
		{json, "", `/items {"n":["7","a\u0026\"å"],"m":"7,a\u0026\"å"}`},
		{json, integer, `/items {"n":[7],"m":"7"}`},
	} {
		var sent string
		f := start(t, strings.Replace(c[0], "MORE", c[1], 1), mapItems, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			sent += r.URL.RequestURI() + " " + string(body)
			fmt.Fprint(w, `{"items":[]}`)
		})
		pattern := rdf.Triple{Subject: rdf.Variable("s"), Predicate: rdf.IRI("http://example.org/n"), Object: rdf.Variable("n")}
		err := f.WithFilters(nil).(members.Evaluator).Evaluate(t.Context(), members.Request{
			Pattern: &algebra.BGP{Patterns: []rdf.Triple{pattern}}, Vars: []string{"n"}, KeyVars: []string{"n"},
			Keys: [][]rdf.Term{{rdf.String("7")}, {rdf.String(`a&"å`)}},
		}, discard{})
		if err != nil || sent != c[2] {
			t.Errorf("%s %s: sent %s, %v", c[0], c[1], sent, err)
		}
	}
}
