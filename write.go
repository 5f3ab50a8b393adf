package fedquery

import (
	"errors"
	"io"
	"strings"

	"github.com/fedquery/fedquery/exec"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/sparql/results"
)

// Write runs the query and streams its answer to w. The format's name may be in any letter case.
//
// Rows and booleans are written as "json", "xml", "csv", "tsv", "xlsx", "parquet" or "text", which is a table for
// people. Triples are written as "ttl", "ntriples", "trig", "nquads", "jsonld" or "rdfxml"; for them "text" is Turtle,
// "json" is JSON-LD and "xml" is RDF/XML.
//
// Nothing is written before the first row or the end of the answer. After an error other than [ErrPartial] a JSON or
// XML document is left unfinished, so that it cannot be taken for a whole answer, and of XLSX or Parquet nothing is
// written.
func (r *Result) Write(w io.Writer, format string) error {
	defer r.Close()
	if r.Form() == FormTriples {
		return r.writeTriples(w, format)
	}
	resultFormat, ok := results.FormatOfName(format)
	if !ok {
		return diag.Errorf(
			"the answer to a SELECT or ASK query cannot be written as %q; use text, json, xml, csv, tsv, xlsx or parquet",
			format)
	}
	if r.Form() == FormBoolean {
		answer, err := r.Boolean()
		return finish(err, func() error { return results.WriteBoolean(w, resultFormat, answer) })
	}
	out := results.NewWriter(w, resultFormat, r.Vars(), r.query.Prefixes)
	defer out.Abandon()
	return finish(r.run(FormRows, func(rows []exec.Row, more bool) error {
		for _, row := range rows {
			if err := out.Row(row); err != nil {
				return err
			}
		}
		if more {
			return nil
		}
		return out.Flush()
	}), out.Close)
}

var graphFormatNames = map[string]syntax.Format{"text": syntax.Turtle, "json": syntax.JSONLD, "xml": syntax.RDFXML}

func (r *Result) writeTriples(w io.Writer, format string) error {
	graphFormat, ok := graphFormatNames[strings.ToLower(format)]
	if !ok {
		graphFormat, ok = syntax.FormatOfName(format)
	}
	if !ok {
		return diag.Errorf("the answer to a CONSTRUCT or DESCRIBE query cannot be written as %q; "+
			"use ttl, ntriples, jsonld or rdfxml", format)
	}
	out := syntax.NewWriter(w, graphFormat, r.query.Prefixes)
	return finish(r.run(FormTriples, func(rows []exec.Row, more bool) error {
		for _, row := range rows {
			if err := out.Write(rdf.Quad{Triple: tripleOf(row)}); err != nil {
				return err
			}
		}
		if more {
			return nil
		}
		return out.Flush()
	}), out.Close)
}

// finish ends a document if the query has given all that it will.
func finish(outcome error, end func() error) error {
	if outcome != nil && !errors.Is(outcome, ErrPartial) {
		return outcome
	}
	if err := end(); err != nil {
		return err
	}
	return outcome
}
