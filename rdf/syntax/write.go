package syntax

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/rdf"
)

// Writer writes a document one statement at a time. Statements that follow each other and share a subject are grouped.
// Its first error sticks, so a document that lacks a statement is never closed.
type Writer struct {
	out     *bufio.Writer
	format  Format
	encoder encoder
	last    rdf.Quad
	err     error
}

// An encoder appends the parts of a document to a buffer. Before the first statement, last is the zero Quad.
type encoder interface {
	begin(b []byte) []byte
	statement(b []byte, last, quad rdf.Quad) ([]byte, error)
	end(b []byte, last rdf.Quad) []byte
}

// NewWriter returns a Writer. The prefixes, namespaces by name, shorten Turtle, TriG and RDF/XML.
// N-Triples and N-Quads are canonical, and JSON-LD is in expanded form.
func NewWriter(w io.Writer, format Format, prefixes map[string]string) *Writer {
	usable := map[string]string{}
	for prefix, namespace := range prefixes {
		if lexical.IsPrefix(prefix) && lexical.IsValidIRI(namespace) {
			usable[prefix] = namespace
		}
	}
	writer := &Writer{out: bufio.NewWriterSize(w, 32<<10), format: format}
	switch format {
	case Turtle, TriG:
		writer.encoder = turtleEncoder{usable}
	case RDFXML:
		writer.encoder = newXMLEncoder(usable)
	case JSONLD:
		writer.encoder = &jsonEncoder{}
	default:
		writer.encoder = &lineEncoder{}
	}
	_, writer.err = writer.out.Write(writer.encoder.begin(nil))
	return writer
}

// Write adds a statement, or fails if the format cannot express it.
// An IRI that holds a space or the like is kept, escaped; it takes [Options.Lenient] to read it back.
func (w *Writer) Write(quad rdf.Quad) error {
	if w.err != nil {
		return w.err
	}
	var text []byte
	err := w.check(quad)
	if err == nil {
		text, err = w.encoder.statement(w.out.AvailableBuffer(), w.last, quad)
	}
	if err != nil {
		w.err = fmt.Errorf("cannot write %.300s as %s: %w", quad, w.format, err)
		return w.err
	}
	w.last = quad
	_, w.err = w.out.Write(text)
	return w.err
}

// Flush passes on what has been written so far.
func (w *Writer) Flush() error {
	if w.err == nil {
		w.err = w.out.Flush()
	}
	return w.err
}

var errClosed = errors.New("the RDF document is closed")

// Close ends the document and flushes it. It leaves the underlying writer open.
// After a failed run, leave it out: RDF/XML and JSON-LD then do not parse as complete.
func (w *Writer) Close() error {
	if errors.Is(w.err, errClosed) {
		return nil
	}
	if w.err == nil {
		_, w.err = w.out.Write(w.encoder.end(nil, w.last))
	}
	if err := w.Flush(); err != nil {
		return err
	}
	w.err = errClosed
	return nil
}

func (w *Writer) check(quad rdf.Quad) error {
	switch {
	case quad.Graph.IsZero():
		return checkTriple(quad.Triple, w.last.Subject)
	case !w.format.HasGraphs():
		return errors.New("it has no named graphs; use N-Quads, TriG or JSON-LD")
	case !isNode(quad.Graph):
		return errors.New("a graph's name must be an IRI or a blank node")
	}
	return errors.Join(checkTerm(quad.Graph), checkTriple(quad.Triple, w.last.Subject))
}

func isNode(term rdf.Term) bool { return term.IsIRI() || term.IsBlank() }

// checkTriple does not look into a subject that is known to be sound.
func checkTriple(triple rdf.Triple, sound rdf.Term) error {
	if !isNode(triple.Subject) {
		return errors.New("a subject must be an IRI or a blank node")
	}
	if !triple.Predicate.IsIRI() {
		return errors.New("a predicate must be an IRI")
	}
	if triple.Subject != sound {
		if err := checkTerm(triple.Subject); err != nil {
			return err
		}
	}
	if err := checkTerm(triple.Predicate); err != nil {
		return err
	}
	return checkTerm(triple.Object)
}

func checkTerm(term rdf.Term) error {
	switch {
	case term.IsBlank():
	case term.IsTriple():
		return checkTriple(term.Triple(), rdf.Term{})
	case !utf8.ValidString(term.Value()):
		return errors.New("its text is not UTF-8")
	case !term.IsIRI():
		return checkLiteral(term)
	case !lexical.IsAbsoluteIRI(term.Value()):
		return fmt.Errorf("%s is not an absolute IRI", term)
	}
	return nil
}

func checkLiteral(term rdf.Term) error {
	datatype := term.Datatype()
	switch {
	case datatype == rdf.XSDString:
		return nil
	case datatype == "":
		return fmt.Errorf("%s is not an RDF term", term)
	case !needsLanguage(datatype):
		return checkTerm(rdf.IRI(datatype))
	}
	switch language, direction := term.Language(), term.Direction(); {
	case language == "":
		return errors.New("a literal of this datatype needs a language")
	case !lexical.IsLanguageTag(language):
		return fmt.Errorf("%q is not a language tag", language)
	case direction != "" && !isDirection(direction):
		return fmt.Errorf("%q is not a base direction", direction)
	}
	return nil
}

func isDirection(text string) bool { return text == "ltr" || text == "rtl" }

// lineEncoder writes N-Triples and N-Quads.
type lineEncoder struct {
	// subject is the text of the last statement's, which the next most often shares.
	subject []byte
}

func (*lineEncoder) begin(b []byte) []byte           { return b }
func (*lineEncoder) end(b []byte, _ rdf.Quad) []byte { return b }

func (e *lineEncoder) statement(b []byte, last, quad rdf.Quad) ([]byte, error) {
	if quad.Subject != last.Subject {
		e.subject = append(quad.Subject.Append(e.subject[:0]), ' ')
	}
	b = append(b, e.subject...)
	for _, term := range [...]rdf.Term{quad.Predicate, quad.Object, quad.Graph} {
		if !term.IsZero() {
			b = append(term.Append(b), ' ')
		}
	}
	return append(b, ".\n"...), nil
}
