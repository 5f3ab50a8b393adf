package results

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
)

// maxShared bounds the table of datatypes and language tags, of which a result has few.
const maxShared = 256

// jsonReader keeps its first error, after which every loop ends and every read gives nothing.
type jsonReader struct {
	*document
	tokens    *jsontext.Decoder
	err       error
	hasRows   bool
	unescaped []byte
	shared    map[string]string
}

func readJSON(in io.Reader, d *document) error {
	// Looking for duplicate names is slow. Half a surrogate pair, which public data sets hold, reads as U+FFFD.
	tokens := jsontext.NewDecoder(in, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	r := &jsonReader{document: d, tokens: tokens, shared: map[string]string{}}
	r.top()
	if r.err == nil {
		var syntax *jsontext.SyntacticError
		if _, err := tokens.ReadToken(); err == nil || errors.As(err, &syntax) {
			r.err = errors.New("text follows the end of the result")
		} else if !errors.Is(err, io.EOF) {
			r.err = err
		}
	}
	switch {
	case r.err == nil:
		return nil
	case errors.Is(r.err, io.EOF), errors.Is(r.err, io.ErrUnexpectedEOF):
		return errCutShort
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](r.err); ok {
		// What follows is often the server's own account of what went wrong.
		rest, _ := io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(tokens.UnreadBuffer()), in), 300))
		return fmt.Errorf("the JSON is invalid after byte %d, near %q", syntax.ByteOffset, bytes.TrimSpace(rest))
	}
	return r.err
}

func (r *jsonReader) top() {
	for r.open('{'); r.more('}'); {
		switch string(r.text()) {
		case "head":
			r.readHead()
		case "results":
			r.readResults()
		case "boolean":
			value, err := parseBoolean(string(r.text()))
			r.isBoolean, r.boolean = true, value
			r.fail(err)
		case "error", "exception":
			if value := r.value(); r.err == nil && string(value) != "null" && string(value) != "false" {
				r.fail(fmt.Errorf("the result reports an error: %.300q", bytes.Trim(value, `"`)))
			}
		default:
			r.value()
		}
	}
	if !r.hasRows && !r.isBoolean {
		r.fail(errNoAnswer)
	}
}

func (r *jsonReader) readHead() {
	if r.tokens.PeekKind() == 'n' {
		r.value()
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
	for r.open('{'); r.more('}'); {
		if string(r.text()) != "bindings" {
			r.value()
			continue
		}
		r.hasRows = true
		for r.open('['); r.more(']'); {
			r.readRow()
		}
	}
}

func (r *jsonReader) readRow() {
	for r.open('{'); r.more('}'); {
		if column := r.column(r.text()); column >= 0 {
			r.row[column] = r.term(0)
		} else {
			r.value()
		}
	}
	if r.err == nil {
		r.err = r.endRow()
	}
}

func (r *jsonReader) term(depth int) rdf.Term {
	var (
		kind                                 rdf.Kind
		value, datatype, language, direction string
		hasValue                             bool
		triple                               rdf.Term
	)
	for r.open('{'); r.more('}'); {
		switch string(r.text()) {
		case "type":
			kind = r.kind()
		case "value":
			if r.tokens.PeekKind() == '{' {
				triple = r.triple(depth + 1)
			} else {
				value, hasValue = string(r.text()), true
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
		term, err := literal(value, datatype, language, direction)
		r.fail(err)
		return term
	case kind == rdf.KindBlank && hasValue:
		return rdf.Blank(value)
	case kind != rdf.KindTriple || triple.IsZero():
		r.fail(errors.New("a term lacks its type or its value"))
	}
	return triple
}

func (r *jsonReader) kind() rdf.Kind {
	name := r.text()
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

func (r *jsonReader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// open reads the bracket that starts an object or an array.
func (r *jsonReader) open(bracket jsontext.Kind) {
	if r.err != nil {
		return
	}
	if token, err := r.tokens.ReadToken(); err != nil {
		r.err = err
	} else if token.Kind() != bracket {
		r.err = fmt.Errorf("found %.40q where a result has %q", token.String(), bracket.String())
	}
}

// more reports whether the open object or array goes on. If not, it reads the closing bracket.
func (r *jsonReader) more(bracket jsontext.Kind) bool {
	if r.err != nil {
		return false
	}
	if kind := r.tokens.PeekKind(); kind != bracket && kind != jsontext.KindInvalid {
		return true
	}
	_, r.err = r.tokens.ReadToken()
	return false
}

// value returns the next value as it is written. It is valid until the next read.
func (r *jsonReader) value() (value []byte) {
	if r.err == nil {
		value, r.err = r.tokens.ReadValue()
	}
	return value
}

// text returns the content of a string, or a number or boolean as written. It is valid until the next read.
func (r *jsonReader) text() []byte {
	value := r.value()
	switch {
	case r.err != nil:
		return nil
	case value[0] == '"' && bytes.IndexByte(value, '\\') < 0:
		return value[1 : len(value)-1]
	case value[0] == '"':
		r.unescaped, _ = jsontext.AppendUnquote(r.unescaped[:0], value) // The decoder has checked the string.
		return r.unescaped
	case value[0] == '{', value[0] == '[', value[0] == 'n':
		r.err = fmt.Errorf("found %.40q where a result has a string", value)
	}
	return value
}

// sharedText reads a string that many terms have in common, without a copy for each. A null counts as none.
func (r *jsonReader) sharedText() string {
	if r.err == nil && r.tokens.PeekKind() == 'n' {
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
