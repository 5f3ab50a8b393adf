package sparql

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
	language "github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// A store from before RDF 1.1, such as Virtuoso 7, holds "AT" and "AT"^^xsd:string as two terms. This file is for
// members whose data has the second kind, which their description says with fq:typedStrings.

// maxObjectVars bounds the spellings of one key, which double with each column that holds a string.
const maxObjectVars = 5

// comparesNoStrings reports whether a store can answer a pattern without comparing two strings of its own. Joins on
// objects, filters, DISTINCT, groups and sorts would all tell the spellings apart.
func comparesNoStrings(pattern algebra.Op) bool {
	switch op := pattern.(type) {
	case *algebra.Project, *algebra.Slice:
		return comparesNoStrings(algebra.Inputs(op)[0])
	case *algebra.Graph:
		return comparesNoStrings(op.Input)
	case *algebra.BGP:
		var objects algebra.Vars
		resources := resourceVars(op)
		for _, t := range op.Patterns {
			names := algebra.TermVars(t.Object).Without(resources)
			if objects.Meets(names) {
				return false
			}
			objects = objects.With(names...)
		}
		return len(objects) <= maxObjectVars
	}
	return false
}

func isString(t rdf.Term) bool { return t.IsLiteral() && t.Datatype() == rdf.XSDString }

func typed(t rdf.Term) rdf.Term { return rdf.Literal(t.Value(), language.ExplicitString) }

// withBothConstants lets the strings of a pattern that comparesNoStrings match in either spelling.
func withBothConstants(pattern algebra.Op, taken algebra.Vars) algebra.Op {
	bgp, ok := pattern.(*algebra.BGP)
	if !ok {
		return algebra.Rebuild(pattern, func(input algebra.Op) algebra.Op { return withBothConstants(input, taken) }, nil)
	}
	rewritten := &algebra.BGP{Patterns: slices.Clone(bgp.Patterns)}
	var conditions []algebra.Expr
	for i, t := range bgp.Patterns {
		if isString(t.Object) {
			name := freshName("string", taken)
			taken, rewritten.Patterns[i].Object = taken.With(name), rdf.Variable(name)
			conditions = append(conditions, algebra.Apply("IN", algebra.Var(name), &algebra.Term{Term: t.Object}, &algebra.Term{Term: typed(t.Object)}))
		}
	}
	return algebra.FilterOf(rewritten, conditions...)
}

// withBothKeys returns a table of keys with its strings in every spelling. DISTINCT makes one row of them again
// in a store to which they are the same.
func withBothKeys(table *algebra.Values, styles []style) algebra.Op {
	rows := slices.Clone(table.Rows)
	for column, style := range styles {
		for _, row := range rows {
			if style != asText && isString(row[column]) {
				twin := slices.Clone(row)
				twin[column], rows = typed(row[column]), append(rows, twin)
			}
		}
	}
	if len(rows) == len(table.Rows) {
		return table
	}
	return &algebra.Distinct{Input: &algebra.Project{Input: &algebra.Values{Vars: table.Vars, Rows: rows}, Vars: table.Vars}}
}

// watchForTypedStrings makes a reply warn if it shows that the member needs fq:typedStrings.
func (m *Member) watchForTypedStrings(ctx context.Context, response *access.Response) {
	if !m.settings.TypedStrings && isVirtuoso(response) {
		response.Body = &typedStringWatch{response.Body, ctx, m}
	}
}

func isVirtuoso(response *access.Response) bool {
	return strings.HasPrefix(response.Header.Get("Server"), "Virtuoso")
}

type typedStringWatch struct {
	io.ReadCloser
	ctx    context.Context
	member *Member
}

// typedStringWarning is the key of the warning that a query gives once for each member.
type typedStringWarning struct{ member *Member }

func (w *typedStringWatch) Read(into []byte) (int, error) {
	n, err := w.ReadCloser.Read(into)
	if bytes.Contains(into[:n], []byte(`"datatype": "`+rdf.XSDString+`"`)) {
		journal.PerQuery[sync.Once](w.ctx, typedStringWarning{w.member}).Do(func() {
			journal.From(w.ctx).Warn(`<%s> is a Virtuoso that returns strings as "…"^^xsd:string, and a plain string in a key, `+
				"pattern or filter does not match those; give the member fq:typedStrings true", w.member.client.Member())
		})
	}
	return n, err
}
