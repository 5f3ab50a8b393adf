package unfold

import (
	"fmt"
	"slices"

	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml"
)

// Cells are the lexical forms of the values in one row of a query. A null is nil.
type Cells [][]byte

// builder makes terms. The values of its forms are columns of the query.
type builder struct{ buffer []byte }

// term returns the zero Term if a value is null.
func (b *builder) term(f *form, cells Cells) (rdf.Term, error) {
	b.buffer = append(b.buffer[:0], f.texts[0]...)
	for i, value := range f.values {
		cell := cells[value.Index]
		switch {
		case cell == nil:
			return rdf.Term{}, nil
		case f.encoding == rml.Verbatim || isSafeInIRI(value):
			b.buffer = append(b.buffer, cell...)
		default:
			b.buffer = f.encoding.Append(b.buffer, string(cell))
		}
		b.buffer = append(b.buffer, f.texts[i+1]...)
	}
	text := string(b.buffer)
	if f.base != "" && !rml.HasScheme(text) {
		text = f.base + text
	}
	switch {
	case f.tag != nil:
		return b.tagged(f, text, cells)
	case f.kind != rdf.KindIRI || len(f.values) == 0:
	case !rml.HasScheme(text):
		return rdf.Term{}, fmt.Errorf("the value %.80q is not an absolute IRI; use rr:template, "+
			"give the member an fq:baseIRI, or list the value under rml:null", text)
	case f.encoding == rml.Verbatim && lexical.HasNonIRIChar(text):
		return rdf.Term{}, fmt.Errorf("the value %.80q is not a valid IRI; an rr:template would percent-encode it", text)
	}
	return f.term(text), nil
}

func (b *builder) tagged(f *form, text string, cells Cells) (rdf.Term, error) {
	tag, err := b.term(f.tag, cells)
	switch {
	case err != nil:
		return rdf.Term{}, err
	case f.datatype == "" && tag.IsZero():
		return rdf.String(text), nil
	case tag.IsZero():
		return f.term(text), nil
	case f.datatype != "":
		return rdf.Literal(text, tag.Value()), nil
	case !rml.IsLanguageTag(tag.Value()):
		return rdf.Term{}, fmt.Errorf("the value %.80q is not a language tag; tags look like en or pt-BR", tag.Value())
	}
	return rdf.LangString(text, tag.Value()), nil
}

// formIn returns the form that a packed variable has in a row, or nil.
func (b binding) formIn(cells Cells) *form {
	if len(b.variants) == 0 {
		return nil
	}
	shape := 0
	if when := b.variants[0].when; when.Op == Equal {
		tag := cells[when.Args[0].Index]
		if tag == nil {
			return nil
		}
		for _, digit := range tag {
			shape = 10*shape + int(digit-'0')
		}
	}
	return &b.variants[shape].form
}

// Reader returns a function that takes each row of the plan's query, and gives emit its solution, if it has one.
// The function is not safe for concurrent use.
func (p *Plan) Reader(emit func([]rdf.Term) error) func(Cells) error {
	var b builder
	bindings := mapped(p.request.Vars, func(name string) binding { return p.vars[name] })
	row, hasKey := make([]rdf.Term, len(bindings)), keyTest(p.request)
	return func(cells Cells) (err error) {
		for i, bound := range bindings {
			row[i] = rdf.Term{}
			if f := bound.formIn(cells); f != nil {
				row[i], err = b.term(f, cells)
			}
			if err != nil {
				return err
			}
		}
		if !hasKey(row) {
			return nil
		}
		return emit(row)
	}
}

// keyTest returns a function that tells whether a solution has one of the request's keys. The query tests each
// variable by itself, and some not at all.
func keyTest(request members.Request) func(row []rdf.Term) bool {
	if len(request.KeyVars) == 0 {
		return func([]rdf.Term) bool { return true }
	}
	known := make(map[string]bool, len(request.Keys))
	for _, key := range request.Keys {
		known[keyOf(key)] = true
	}
	places := mapped(request.KeyVars, func(name string) int { return slices.Index(request.Vars, name) })
	var key []byte
	return func(row []rdf.Term) bool {
		key = key[:0]
		for _, place := range places {
			key = append(row[place].Append(key), '\n')
		}
		return known[string(key)]
	}
}

func keyOf(terms []rdf.Term) string {
	var key []byte
	for _, term := range terms {
		key = append(term.Append(key), '\n')
	}
	return string(key)
}
