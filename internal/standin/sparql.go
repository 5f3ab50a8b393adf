package standin

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/fedquery/fedquery/exec"
	"github.com/fedquery/fedquery/planner"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/results"
)

// SPARQL returns an endpoint that answers SELECT and ASK queries over a dataset, in JSON. Like many real ones, it
// numbers blank nodes anew in every response.
func SPARQL(data *graph.Dataset) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query, err := sparql.Parse(QueryText(r), sparql.Options{})
		var vars []string
		var rows [][]rdf.Term
		if err == nil {
			vars, rows, err = Evaluate(r.Context(), query, data)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", results.JSON.MediaType())
		// A write fails only if the client has left.
		if query.Form == algebra.Ask {
			_ = results.WriteBoolean(w, results.JSON, len(rows) > 0)
			return
		}
		out, labels := results.NewWriter(w, results.JSON, vars, nil), map[rdf.Term]rdf.Term{}
		for _, row := range rows {
			renamed := make([]rdf.Term, len(row))
			for i, term := range row {
				renamed[i] = algebra.MapTerm(term, func(part rdf.Term) rdf.Term { return renumber(part, labels) })
			}
			_ = out.Row(renamed)
		}
		_ = out.Close()
	})
}

func renumber(term rdf.Term, labels map[rdf.Term]rdf.Term) rdf.Term {
	if !term.IsBlank() {
		return term
	}
	if labels[term].IsZero() {
		labels[term] = rdf.Blank(fmt.Sprint("b", len(labels)))
	}
	return labels[term]
}

// QueryText returns the query of a SPARQL protocol request. It may be called several times.
func QueryText(r *http.Request) string {
	if r.Form == nil && strings.HasPrefix(r.Header.Get("Content-Type"), "application/sparql-query") {
		text, _ := io.ReadAll(r.Body) // A query that is cut short does not parse.
		r.Form = map[string][]string{"query": {string(text)}}
	}
	return r.FormValue("query")
}

// Evaluate returns the rows of a query over a dataset.
func Evaluate(ctx context.Context, query *algebra.Query, data *graph.Dataset) (vars []string, rows [][]rdf.Term, err error) {
	if query.Dataset != nil {
		data, _ = data.Choose(query.Dataset.Default, query.Dataset.Named)
	}
	planned, err := planner.Make(ctx, query, planner.Options{Catalog: noMembers{}, Data: data})
	if err != nil {
		return nil, nil, err
	}
	const maxMemory = 1 << 30
	err = exec.New(maxMemory).Run(ctx, planned.Root, data, func(batch []exec.Row) error {
		rows = append(rows, batch...)
		return nil
	})
	return planned.Root.Shape().Vars, rows, err
}

type noMembers struct{}

func (noMembers) Listed(string) *plan.Member { return nil }

func (noMembers) Unlisted(iri string) (*plan.Member, error) {
	return nil, fmt.Errorf("this endpoint does not call <%s>", iri)
}

func (noMembers) MayForward(*plan.Member, string) error { return nil }
