package results

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/packed"
	"github.com/fedquery/fedquery/rdf"
)

// maxShared bounds the table of datatypes and language tags, of which a result has few.
const maxShared = 256

// jsonReader has the decoder check a row at a time, and walks it with a cursor. That is faster than reading tokens.
// Rows that look like an earlier one take a shorter way still (json_shapes.go).
type jsonReader struct {
	*document
	jsonCursor
	tokens  *jsontext.Decoder
	hasRows bool
	shared  map[string]string
	shapes
}

func readJSON(in *bufio.Reader, d *document) error {
	r := &jsonReader{document: d, shared: map[string]string{}, shapes: shapes{in: in}}
	// Looking for duplicate names is slow. Half a surrogate pair, which public data sets hold, reads as U+FFFD.
	tokens := jsontext.NewDecoder(&r.shapes, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	r.tokens = tokens
	r.top()
	if r.err == nil {
		var syntax *jsontext.SyntacticError
		if _, err := tokens.ReadToken(); err == nil || errors.As(err, &syntax) {
			r.err = errors.New("text follows the end of the result")
		} else if !errors.Is(err, io.EOF) {
			r.err = err
		}
	}
	switch r.err = d.input.Cause(r.err); {
	case r.err == nil:
		return nil
	case errors.Is(r.err, io.EOF), errors.Is(r.err, io.ErrUnexpectedEOF):
		return errCutShort
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](r.err); ok {
		rest := io.MultiReader(bytes.NewReader(tokens.UnreadBuffer()), in)
		return interrupted(fmt.Sprintf("the JSON is invalid after byte %d", syntax.ByteOffset+r.bypassed), rest)
	}
	return r.err
}

func (r *jsonReader) top() {
	for r.enter('{'); r.next('}'); {
		switch string(r.text()) {
		case "head":
			r.load()
			r.readHead()
		case "results":
			r.readResults()
		case "boolean":
			r.load()
			value, err := parseBoolean(string(r.text()))
			r.isBoolean, r.boolean = true, value
			r.fail(err)
		case "error", "exception":
			r.load()
			if value := r.value(); r.err == nil && string(value) != "null" && string(value) != "false" {
				r.fail(fmt.Errorf("the result reports an error: %.300q", bytes.Trim(value, `"`)))
			}
		default:
			r.load()
		}
	}
	if !r.hasRows && !r.isBoolean {
		r.fail(errNoAnswer)
	}
}

func (r *jsonReader) readHead() {
	if r.peek() == 'n' {
		return
	}
	for r.open('{'); r.more('}'); {
		if string(r.text()) != "vars" {
			r.value()
			continue
		}
		for r.open('['); r.more(']'); {
			r.head = append(r.head, string(r.text()))
		}
	}
}

func (r *jsonReader) readResults() {
	for r.enter('{'); r.next('}'); {
		if string(r.text()) != "bindings" {
			r.load()
			continue
		}
		r.hasRows = true
		for r.enter('['); r.next(']'); {
			r.readRow()
			if r.err == nil && len(r.tokens.UnreadBuffer()) == 0 {
				r.err = r.readKnownRows(r.document)
			}
		}
	}
}

// readRow also takes null for a solution that binds nothing, as QLever writes it, and for an unbound variable.
func (r *jsonReader) readRow() {
	r.begin(r.rest)
	if r.peek() != 'n' {
		for r.open('{'); r.more('}'); {
			if column := r.column(r.text()); column >= 0 && r.peek() != 'n' {
				r.row[column] = r.term(0)
				r.field.column, r.field.class = column, packed.WithText(r.row[column], "")
				r.endField()
			} else {
				r.value()
			}
		}
	}
	if r.err == nil {
		r.learn()
		r.err = r.endRow()
	}
}

func (r *jsonReader) term(depth int) rdf.Term {
	var (
		kind                                 rdf.Kind
		value, datatype, language, direction string
		hasValue, legacy                     bool
		triple                               rdf.Term
	)
	for r.open('{'); r.more('}'); {
		switch string(r.text()) {
		case "type":
			name := r.text()
			kind, legacy = r.kind(name), string(name) == "typed-literal"
		case "value":
			if r.peek() == '{' {
				triple = r.triple(depth + 1)
			} else {
				r.field.start = len(r.written) - len(r.rest)
				value, hasValue = string(r.text()), true
				r.field.end = len(r.written) - len(r.rest)
			}
		case "datatype":
			datatype = r.sharedText()
		case "xml:lang":
			language = r.sharedText()
		case "its:dir":
			direction = r.sharedText()
		default:
			r.value()
		}
	}
	switch {
	case kind == rdf.KindIRI && hasValue:
		return rdf.IRI(value)
	case kind == rdf.KindLiteral && hasValue:
		r.field.spelling = Spelling{Datatype: datatype, Language: language, Legacy: legacy}
		term, err := r.literal(value, r.field.spelling, direction)
		r.fail(err)
		return term
	case kind == rdf.KindBlank && hasValue:
		return rdf.Blank(value)
	case kind != rdf.KindTriple || triple.IsZero():
		r.fail(errors.New("a term lacks its type or its value"))
	}
	return triple
}

func (r *jsonReader) kind(name []byte) rdf.Kind {
	switch string(name) {
	case "uri":
		return rdf.KindIRI
	case "literal", "typed-literal":
		return rdf.KindLiteral
	case "bnode":
		return rdf.KindBlank
	case "triple":
		return rdf.KindTriple
	}
	r.fail(fmt.Errorf("%.40q is not a type of term", name))
	return rdf.Unbound
}

func (r *jsonReader) triple(depth int) rdf.Term {
	r.irregular = true
	if depth > diag.MaxNesting {
		r.fail(errTooDeep)
	}
	var parts [3]rdf.Term
	for r.open('{'); r.more('}'); {
		if i := slices.Index(tripleParts[:], string(r.text())); i >= 0 {
			parts[i] = r.term(depth)
		} else {
			r.value()
		}
	}
	term, err := tripleTerm(parts)
	r.fail(err)
	return term
}

// enter reads the bracket that starts an object or an array that is too large to load.
func (r *jsonReader) enter(bracket jsontext.Kind) {
	if r.err != nil {
		return
	}
	if token, err := r.tokens.ReadToken(); err != nil {
		r.err = err
	} else if token.Kind() != bracket {
		r.err = fmt.Errorf("found %.40q where a result has %q", token.String(), bracket.String())
	}
}

// next loads the next name or element of what was entered, or else reads the closing bracket.
func (r *jsonReader) next(bracket jsontext.Kind) bool {
	if r.err == nil && r.tokens.PeekKind() == bracket {
		_, r.err = r.tokens.ReadToken()
		return false
	}
	r.load()
	return r.err == nil
}

// load has the decoder check the next value, and puts the cursor at its start.
func (r *jsonReader) load() {
	if r.err == nil {
		r.rest, r.err = r.tokens.ReadValue()
	}
}

// sharedText reads a string that many terms have in common, without a copy for each. A null counts as none.
func (r *jsonReader) sharedText() string {
	if r.peek() == 'n' {
		r.value()
		return ""
	}
	raw := r.text()
	text, ok := r.shared[string(raw)]
	if !ok {
		if text = string(raw); len(r.shared) < maxShared {
			r.shared[text] = text
		}
	}
	return text
}
