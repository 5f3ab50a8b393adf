package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

const (
	defaultRows, maxRows = 100, 1000
	// maxValue is the most characters of one value.
	maxValue = 2000
)

type runArguments struct {
	Query string `json:"query" jsonschema:"a SPARQL query"`
	Limit int    `json:"limit,omitempty" jsonschema:"the most rows to return: 100 by default, and at most 1000"`
}

type answer struct {
	Complete bool              `json:"complete" jsonschema:"false if anything is missing, which the warnings explain"`
	Warnings []string          `json:"warnings"`
	Prefixes map[string]string `json:"prefixes,omitempty"`
	Boolean  *bool             `json:"boolean,omitempty" jsonschema:"the answer to ASK"`
	Columns  []string          `json:"columns,omitempty"`
	Rows     [][]string        `json:"rows" jsonschema:"terms as a query writes them; an empty text means unbound"`
}

func (h Host) run(ctx context.Context, in runArguments) (answer, error) {
	if in.Limit < 0 {
		return answer{}, fmt.Errorf("the limit %d is negative; give 1 to %d", in.Limit, maxRows)
	}
	result, done, err := h.Query(ctx, in.Query)
	if err != nil {
		return answer{}, err
	}
	defer done()
	a, prefixes := answer{Columns: result.Vars(), Rows: [][]string{}}, h.Engine.Prefixes()
	var missing []string
	if result.Form() == fedquery.FormBoolean {
		a.Boolean = new(bool)
		*a.Boolean, err = result.Boolean()
	} else {
		missing, err = a.read(rowsOf(result), min(cmp.Or(in.Limit, defaultRows), maxRows), prefixes)
	}
	if err != nil && !errors.Is(err, fedquery.ErrPartial) {
		return answer{}, err
	}
	if result.Form() == fedquery.FormTriples {
		a.Columns = []string{"subject", "predicate", "object"}
	}
	if err != nil || result.Partial() {
		missing = append(missing, "the answer is partial: a member's share of it is missing")
	}
	a.Complete = len(missing) == 0
	warnings := slices.Concat(missing, result.Warnings())
	if a.Complete && len(a.Rows) == 0 && (a.Boolean == nil || !*a.Boolean) {
		// A misspelt term is the likeliest reason for an empty answer, which stands even if none can be looked for.
		unknowns, _ := h.unknowns(ctx, in.Query)
		for _, u := range unknowns {
			warnings = append(warnings, fmt.Sprintf("%d:%d: %s", u.Line, u.Column, u.Message))
		}
	}
	a.Warnings, a.Prefixes = brief(warnings), usedIn(a.Rows, prefixes)
	return a, nil
}

// read takes rows up to the limits, and says what it has left out. It reads one row more, to know whether there is one.
func (a *answer) read(rows iter.Seq2[[]rdf.Term, error], limit int,
	prefixes map[string]string,
) (missing []string, _ error) {
	size := 0
	for terms, err := range rows {
		if err != nil {
			return missing, err
		}
		row := make([]string, len(terms))
		for i, term := range terms {
			text := cell(term, prefixes)
			if row[i] = shorten(text, maxValue); row[i] != text && missing == nil {
				missing = append(missing, fmt.Sprintf("values were cut at %d characters, and end in …", maxValue))
			}
		}
		if size += len(encode(row)) + 1; len(a.Rows) == limit {
			return append(missing, fmt.Sprintf("the answer was cut at %d rows, and has more; "+
				"raise the limit, filter or aggregate", limit)), nil
		} else if size > maxBytes {
			return append(missing, fmt.Sprintf("the answer was cut at %d bytes, after %d rows, and has more; "+
				"select fewer variables, filter or aggregate", maxBytes, len(a.Rows))), nil
		}
		a.Rows = append(a.Rows, row)
	}
	return missing, nil
}

func rowsOf(result *fedquery.Result) iter.Seq2[[]rdf.Term, error] {
	return func(yield func([]rdf.Term, error) bool) {
		if result.Form() == fedquery.FormTriples {
			result.Triples()(func(t rdf.Triple, err error) bool {
				return yield([]rdf.Term{t.Subject, t.Predicate, t.Object}, err)
			})
			return
		}
		result.Rows()(func(row fedquery.Row, err error) bool { return yield(row.Terms(), err) })
	}
}

func cell(term rdf.Term, prefixes map[string]string) string {
	switch {
	case term.IsZero():
		return ""
	case sparql.Printable(term):
		return sparql.PrintExpr(&algebra.Term{Term: term}, prefixes)
	}
	return term.String()
}
