package answer

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/rdf"
)

// An Answer is the result of a SELECT query or, if Boolean is set, of an ASK query.
type Answer struct {
	Variables []string
	Rows      []Row
	Boolean   *bool
}

// A Row holds the variables that are bound.
type Row map[string]rdf.Term

// Parse reads a SPARQL JSON result.
func Parse(text []byte) (*Answer, error) {
	var document struct {
		Head    struct{ Vars []string }
		Boolean *bool
		Results *struct {
			Bindings []map[string]struct {
				Type, Value, Datatype string
				Language              string `json:"xml:lang"`
			}
		}
	}
	if err := json.Unmarshal(text, &document); err != nil {
		return nil, fmt.Errorf("reading results: %w", err)
	}
	a := &Answer{Variables: document.Head.Vars, Boolean: document.Boolean}
	if a.Boolean != nil {
		return a, nil
	}
	if document.Results == nil {
		return nil, errors.New("reading results: neither rows nor a boolean")
	}
	for _, binding := range document.Results.Bindings {
		row := make(Row, len(binding))
		for name, term := range binding {
			switch {
			case term.Type == "uri":
				row[name] = rdf.IRI(term.Value)
			case term.Type == "bnode":
				row[name] = rdf.Blank(term.Value)
			case term.Type != "literal" && term.Type != "typed-literal":
				return nil, fmt.Errorf("reading results: unknown type of term %q", term.Type)
			case term.Language != "":
				row[name] = rdf.LangString(term.Value, term.Language)
			case term.Datatype != "":
				row[name] = rdf.Literal(term.Value, term.Datatype)
			default:
				row[name] = rdf.String(term.Value)
			}
		}
		a.Rows = append(a.Rows, row)
	}
	return a, nil
}

// values writes some variables of a row so that equal values give equal text.
func (r Row) values(variables []string) string {
	var text strings.Builder
	for _, name := range variables {
		if term, bound := r[name]; bound {
			text.WriteString(" ?" + name + "=" + value(term))
		}
	}
	return text.String()
}

// value ignores how a number or boolean is spelled. Fractions keep 12 digits, as engines divide to different lengths.
func value(term rdf.Term) string {
	switch strings.TrimPrefix(term.Datatype(), rdf.XSDNamespace) {
	case "boolean":
		if truth, err := strconv.ParseBool(term.Value()); err == nil {
			return strconv.FormatBool(truth)
		}
	case "integer", "long", "int", "decimal", "double", "float":
		if whole, err := strconv.ParseInt(term.Value(), 10, 64); err == nil {
			return strconv.FormatInt(whole, 10)
		}
		if number, err := strconv.ParseFloat(term.Value(), 64); err == nil {
			if number == math.Trunc(number) {
				return strconv.FormatFloat(number, 'f', -1, 64)
			}
			return strconv.FormatFloat(number, 'g', 12, 64)
		}
	}
	return term.String()
}
