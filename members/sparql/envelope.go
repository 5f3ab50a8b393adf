package sparql

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/results"
)

// Virtuoso writes XML several times as fast as JSON, but not as XML is meant: it leaves carriage returns bare, refers to
// control characters, and garbles some terms. So this file reads just what is known to stand for the same terms as its
// JSON does. At anything else the request is made again for JSON.

// envelopeType is Virtuoso's XML results inside a SOAP envelope. Other stores do not offer it, so a request can prefer
// it before it is known which store this is.
const envelopeType = "application/soap+xml"

var errUnsure = errors.New("its reply in XML may not hold the terms as they are stored")

const (
	rowsStart   = `<results distinct="false" ordered="true">`
	rowEnd      = "</result>"
	envelopeEnd = "</results></sparql></query-result></soapenv:Body></soapenv:Envelope>"
	longestRow  = 1 << 20
)

// suitsEnvelope reports whether a pattern gives only stored terms and keys, and the same if it is asked again.
// A computed literal, such as a MAX, can lose its datatype or language in Virtuoso's XML, and nothing shows that.
func suitsEnvelope(pattern algebra.Op) bool {
	for op := range algebra.All(pattern) {
		switch op.(type) {
		case *algebra.BGP, *algebra.Join, *algebra.LeftJoin, *algebra.Union, *algebra.Minus, *algebra.Filter, *algebra.Graph,
			*algebra.Values, *algebra.Project, *algebra.Distinct, *algebra.OrderBy, *algebra.Slice:
		default:
			return false
		}
	}
	return unrepeatable(pattern, "NOW") == ""
}

// readEnvelope is [results.ReadObserved] for that format. observe may be nil.
func readEnvelope(body io.Reader, columns []string, observe func(results.Spelling), emit func([]rdf.Term) error) error {
	pieces := bufio.NewScanner(body)
	pieces.Buffer(make([]byte, 16<<10), longestRow)
	pieces.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if end := bytes.Index(data, []byte(rowEnd)); end >= 0 {
			return end + len(rowEnd), data[:end+len(rowEnd)], nil
		} else if atEOF && len(data) > 0 {
			return len(data), data, nil
		}
		return 0, nil, nil
	})
	r := envelopeRow{columns: columns, terms: make([]rdf.Term, len(columns)), observe: observe}
	ended := false
	for started := false; pieces.Scan(); {
		if r.rest = pieces.Bytes(); !started {
			_, r.rest, started = bytes.Cut(r.rest, []byte(rowsStart))
		}
		if !r.read() {
			ended = string(bytes.Join(bytes.Fields(r.rest), nil)) == envelopeEnd && !r.begun
			break
		}
		if err := emit(r.terms); err != nil {
			return err
		}
	}
	switch err := pieces.Err(); {
	case err != nil && !errors.Is(err, bufio.ErrTooLong):
		return err
	case !ended:
		return errUnsure
	}
	return nil
}

// envelopeRow reads one result element at a time from rest.
type envelopeRow struct {
	rest  []byte
	begun bool

	columns []string
	terms   []rdf.Term
	observe func(results.Spelling)
}

// take passes over white space and then a text, if that comes next.
func (r *envelopeRow) take(text string) bool {
	rest, found := bytes.CutPrefix(bytes.TrimLeft(r.rest, " \n"), []byte(text))
	if found {
		r.rest = rest
	}
	return found
}

// textUntil returns the unescaped text before a delimiter, and passes over both.
func (r *envelopeRow) textUntil(delimiter string) (text string, ok bool) {
	raw, rest, found := bytes.Cut(r.rest, []byte(delimiter))
	r.rest = rest
	if !found || bytes.IndexByte(raw, '<') >= 0 || !utf8.Valid(raw) {
		return "", false
	}
	return unescaped(string(raw))
}

func (r *envelopeRow) read() bool {
	clear(r.terms)
	if r.begun = r.take("<result>"); !r.begun {
		return false
	}
	for r.take(`<binding name="`) {
		name, named := r.textUntil(`">`)
		term, ok := r.term()
		if !named || !ok || !r.take("</binding>") || !isASCII(name) {
			return false
		}
		if column := slices.Index(r.columns, name); column >= 0 {
			r.terms[column] = term
		}
	}
	return r.take(rowEnd)
}

func (r *envelopeRow) term() (rdf.Term, bool) {
	spelling, ok := results.Spelling{Legacy: true}, true
	switch {
	case r.take("<uri>"):
		iri, ok := r.textUntil("</uri>")
		return rdf.IRI(iri), ok && !looksEncodedTwice(iri)
	case r.take("<bnode>"):
		label, ok := r.textUntil("</bnode>")
		return rdf.Blank(label), ok
	case r.take(`<literal datatype="`):
		spelling.Datatype, ok = r.textUntil(`">`)
	case r.take(`<literal xml:lang="`):
		spelling.Language, ok = r.textUntil(`">`)
	case !r.take("<literal>"):
		return rdf.Term{}, false
	}
	lexical, ended := r.textUntil("</literal>")
	if tag := spelling.Datatype + spelling.Language; !ok || !ended || !isASCII(tag) || strings.Contains(tag, `"`) {
		return rdf.Term{}, false
	}
	if r.observe != nil {
		r.observe(spelling)
	}
	if spelling.Language != "" {
		return rdf.DirLangString(lexical, spelling.Language, ""), true
	}
	if bit, isWord := bits[lexical]; isWord && spelling.Datatype == rdf.XSDBoolean {
		lexical = bit
	}
	return rdf.Literal(lexical, spelling.Datatype), true
}

// bits are the booleans of Virtuoso's JSON. One query may read both formats, and must find the same terms.
var bits = map[string]string{"true": "1", "false": "0"}

func isASCII(text string) bool { return len(text) == utf8.RuneCountInString(text) }

// looksEncodedTwice reports whether a text may be UTF-8 that was taken for Latin-1 and encoded again.
func looksEncodedTwice(text string) bool {
	if isASCII(text) {
		return false
	}
	var narrowed []byte
	for _, r := range text {
		if r > 0xff {
			return false
		}
		narrowed = append(narrowed, byte(r))
	}
	return utf8.Valid(narrowed)
}

var entities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "quot": '"'}

// unescaped resolves references to XML's own entities and to ASCII characters.
func unescaped(text string) (string, bool) {
	if !strings.Contains(text, "&") {
		return text, true
	}
	var plain strings.Builder
	for {
		before, reference, found := strings.Cut(text, "&")
		if plain.WriteString(before); !found {
			return plain.String(), true
		}
		name, rest, closed := strings.Cut(reference, ";")
		character, known := entities[name]
		if digits, isCode := strings.CutPrefix(name, "#"); isCode {
			code, err := strconv.ParseUint(digits, 10, 7)
			character, known = rune(code), err == nil
		}
		if !closed || !known {
			return "", false
		}
		plain.WriteRune(character)
		text = rest
	}
}
