package workbench

import (
	"encoding/json"
	"strings"

	"github.com/fedquery/fedquery/rdf"
)

// cell is a term other than a plain string, which is a JSON string, and no value, which is null.
type cell struct {
	Kind      string `json:"kind"`
	Value     string `json:"value"`
	Datatype  string `json:"datatype,omitempty"`
	Language  string `json:"language,omitempty"`
	Direction string `json:"direction,omitempty"`
	// Parts are the three terms of a triple term.
	Parts []any `json:"parts,omitempty"`
}

func cells(terms ...rdf.Term) []any {
	row := make([]any, len(terms))
	for i, term := range terms {
		switch {
		case term.IsIRI():
			row[i] = cell{Kind: "iri", Value: term.Value()}
		case term.IsBlank():
			row[i] = cell{Kind: "blank", Value: "_:" + term.Value()}
		case term.IsTriple():
			t := term.Triple()
			row[i] = cell{Kind: "triple", Value: term.String(), Parts: cells(t.Subject, t.Predicate, t.Object)}
		case term.Datatype() == rdf.XSDString:
			row[i] = term.Value()
		case term.IsLiteral():
			row[i] = cell{"literal", term.Value(), term.Datatype(), term.Language(), term.Direction(), nil}
		}
	}
	return row
}

// eachRow reads lines that each have a list of rows, as cells made them. Every row must have width terms.
func eachRow(in *json.Decoder, width int, take func([]rdf.Term) error) error {
	for in.More() {
		var rows [][]any
		if err := in.Decode(&rows); err != nil {
			return err
		}
		for _, row := range rows {
			if len(row) != width {
				return errNoTable
			}
			if err := take(termsOf(row)); err != nil {
				return err
			}
		}
	}
	return nil
}

// termsOf is the inverse of cells, after JSON.
func termsOf(row []any) []rdf.Term {
	terms := make([]rdf.Term, len(row))
	for i, value := range row {
		fields, _ := value.(map[string]any)
		field := func(name string) string { text, _ := fields[name].(string); return text }
		parts, _ := fields["parts"].([]any)
		switch text, isString := value.(string); {
		case isString:
			terms[i] = rdf.String(text)
		case field("kind") == "iri":
			terms[i] = rdf.IRI(field("value"))
		case field("kind") == "blank":
			terms[i] = rdf.Blank(strings.TrimPrefix(field("value"), "_:"))
		case len(parts) == 3:
			terms[i] = rdf.TripleTerm(tripleOf(termsOf(parts)))
		case field("language") != "":
			terms[i] = rdf.DirLangString(field("value"), field("language"), field("direction"))
		case field("kind") == "literal":
			terms[i] = rdf.Literal(field("value"), field("datatype"))
		}
	}
	return terms
}

func tripleOf(terms []rdf.Term) rdf.Triple {
	return rdf.Triple{Subject: terms[0], Predicate: terms[1], Object: terms[2]}
}
