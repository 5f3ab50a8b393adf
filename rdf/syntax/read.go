package syntax

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/fedquery/fedquery/internal/charset"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/rdf"
)

// Options says how to read a document. The zero value is ready for use.
type Options struct {
	// File names the document in errors.
	File string
	// Base is the IRI that relative IRIs resolve against. Without one they are an error.
	Base string
	// Encoding is the label of the character encoding, or "". It outranks an XML declaration, and a byte order mark
	// outranks both.
	Encoding string
	// BlankPrefix goes before every blank node's label, so that documents stay apart.
	// No document's prefix should start another's: "d1_" and "d12_" will do, "d1" and "d12" will not.
	BlankPrefix string
	// OnPrefix, if set, hears of each prefix that the document declares.
	OnPrefix func(prefix, namespace string)
	// OnPosition, if set, hears where each statement's object stands, just before the statement is emitted.
	// For JSON-LD the position holds only the file.
	OnPosition func(rdf.Quad, diag.Position)
	// Lenient keeps what real servers send although the grammar forbids it: IRIs that are relative or hold spaces
	// and the like, ill-formed language tags, and surrogate pairs written as two escapes.
	Lenient bool
	// FetchContext returns a remote JSON-LD context. Where it is nil, a document that needs one is refused.
	FetchContext func(url string) ([]byte, error)
	// MaxSize, unless 0, bounds the document.
	MaxSize limits.Size
	// Parallel parses N-Triples and N-Quads on every core, with the same statements, order and errors. It reads ahead,
	// and a term that is kept keeps much of the text around it in memory. OnPosition must be nil.
	Parallel bool
}

// Read passes each statement of a document to emit. Only JSON-LD is held in memory as a whole.
// Errors from r and from emit come back unchanged. A fault in the document is a [*diag.Error], and input
// past a limit is a [*limits.Error].
func Read(r io.Reader, format Format, options Options, emit func(rdf.Quad) error) error {
	if options.MaxSize > 0 {
		r = options.MaxSize.Reader(r, "the document")
	}
	text := charset.NewReader(r, options.Encoding)
	if format == JSONLD {
		return readJSONLD(text, options, emit)
	}
	if options.Parallel && (format == NTriples || format == NQuads) {
		return readLines(text, format, options, emit)
	}
	statement := limits.Record.Reader(text, "a statement")
	next := func(quad rdf.Quad) error {
		statement.Restart()
		return emit(quad)
	}
	if format == RDFXML {
		return readRDFXML(newXMLReader(statement, text.Decided, options), options, next)
	}
	return newParser(statement, format, options, next).document()
}

// ReadFile is [Read] for a file, whose name gives the format and, by default, Options.File and Options.Base.
// A file that cannot be read is a [*diag.Error] too.
func ReadFile(path string, options Options, emit func(rdf.Quad) error) error {
	if options.File == "" {
		options.File = path
	}
	if options.Base == "" {
		options.Base = FileURL(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return unreadable(options.File, err)
	}
	defer file.Close()
	format, err := FormatOfFile(path)
	if fault, unknown := errors.AsType[*diag.Error](err); unknown {
		fault.File = options.File
		return fault
	}
	content, read := io.Reader(bufio.NewReaderSize(file, windowSize)), Read
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		if content, err = limits.Unpack(content, gunzip); err != nil {
			return unreadable(options.File, CutShort(err))
		}
		read = ReadUnpacked
	}
	var emitErr error
	err = read(content, format, options, func(quad rdf.Quad) error {
		emitErr = emit(quad)
		return emitErr
	})
	if _, placed := errors.AsType[*diag.Error](err); err != nil && !placed && emitErr == nil {
		return unreadable(options.File, err)
	}
	return err
}

func gunzip(packed io.Reader) (io.Reader, error) { return gzip.NewReader(packed) }

func unreadable(name string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return diag.At(diag.Position{File: name}, "cannot read the file: %v", err)
}

// FileURL returns the file: URL of a path, which may be relative to the working directory.
func FileURL(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// ParseTerm parses one term in Turtle syntax, without prefixed names. It reads as [Options.Lenient] does, so check
// an IRI that comes from a user.
func ParseTerm(text string) (rdf.Term, error) {
	if last := len(text) - 1; last > 0 && strings.IndexByte(text, '\\') < 0 {
		switch inside := text[1:last]; {
		case text[0] == '<' && text[last] == '>' && strings.IndexByte(inside, '<') < 0:
			return rdf.IRI(inside), nil
		case text[0] == '"' && text[last] == '"' && strings.IndexByte(inside, '"') < 0:
			return rdf.String(inside), nil
		}
	}
	p := parser{scanner: scanner{window: []byte(text)}, options: Options{Lenient: true}, keepLabels: true}
	term := p.term(aTerm)
	if p.next() != endOfInput {
		p.expected("the end of the term")
	}
	if p.err != nil {
		return rdf.Term{}, p.err
	}
	return term, nil
}

// invalidIRI says what is wrong with a text that is not a valid IRI.
func invalidIRI(text string) string {
	if at := strings.IndexFunc(text, lexical.IsNonIRIChar); at >= 0 {
		return fmt.Sprintf("the IRI %q cannot hold %q; write it as %%%02X", text, text[at], text[at])
	}
	return fmt.Sprintf("the IRI %q is relative and there is no base; write it in full", text)
}
