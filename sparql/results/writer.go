package results

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/fedquery/fedquery/rdf"
)

// writeSize is how much output a Writer gathers before it writes.
const writeSize = 32 << 10

// askColumn heads the one column of a boolean in CSV and TSV, whose standard has no booleans. Jena uses this name.
const askColumn = "_askResult"

var errClosed = errors.New("the result writer is closed")

// encoder appends the parts of one document.
type encoder interface {
	head(b []byte) []byte
	row(b []byte, terms []rdf.Term) ([]byte, error)
	tail(b []byte) []byte
}

// binaryFile gathers a document that can be written only once it has all its rows.
type binaryFile interface {
	start() error
	row(terms []rdf.Term) error
	writeTo(out io.Writer) error
	// release removes its temporary files.
	release()
}

// Writer writes the answer to a SELECT query. After an error, every method returns that error.
type Writer struct {
	out io.Writer
	// It has either an encoder or a file.
	encoder encoder
	file    binaryFile
	columns int
	pending []byte
	err     error
}

// NewWriter returns a Writer for rows with the given variables. Only Text uses prefixes, which map names without
// their colon to namespaces.
func NewWriter(out io.Writer, format Format, vars []string, prefixes map[string]string) *Writer {
	w := &Writer{out: out, columns: len(vars)}
	switch format {
	case JSON:
		w.encoder = newJSONEncoder(vars)
	case XML:
		w.encoder = newXMLEncoder(vars)
	case CSV:
		w.encoder = &csvEncoder{vars: vars}
	case TSV:
		w.encoder = tsvEncoder{vars}
	case Text:
		w.encoder = newTableEncoder(vars, prefixes)
	case XLSX:
		w.file = &workbook{vars: vars}
	case Parquet:
		w.file = &parquetFile{vars: vars}
	default:
		w.err = fmt.Errorf("there is no result format %d", format)
		return w
	}
	if w.file != nil {
		w.err = w.file.start()
		return w
	}
	w.pending = w.encoder.head(nil)
	return w
}

// Row writes one solution, with a zero term for each unbound variable. It keeps no reference to the slice.
func (w *Writer) Row(terms []rdf.Term) error {
	if w.err == nil && len(terms) != w.columns {
		w.err = fmt.Errorf("a row has %d terms for %d variables", len(terms), w.columns)
	}
	if w.err != nil {
		return w.err
	}
	if w.file != nil {
		w.err = w.file.row(terms)
		return w.err
	}
	w.pending, w.err = w.encoder.row(w.pending, terms)
	if len(w.pending) >= writeSize {
		return w.Flush()
	}
	return w.err
}

// Flush writes out the rows so far, except those that a Text table still holds back to measure its columns.
// A binary format writes nothing before Close.
func (w *Writer) Flush() error {
	if w.err == nil && len(w.pending) > 0 {
		_, w.err = w.out.Write(w.pending)
		w.pending = w.pending[:0]
	}
	return w.err
}

// Close ends the document and flushes it. It does not close the underlying writer.
// After a failure call Abandon in its place: JSON and XML then do not parse as a complete answer.
func (w *Writer) Close() error {
	defer w.Abandon()
	if w.err != nil {
		return w.err
	}
	if w.file != nil {
		w.err = w.file.writeTo(w.out)
		return w.err
	}
	w.pending = w.encoder.tail(w.pending)
	return w.Flush()
}

// Abandon frees what the Writer holds, and writes no more. It does nothing after Close.
func (w *Writer) Abandon() {
	if w.file != nil {
		w.file.release()
	}
	w.file, w.err = nil, cmp.Or(w.err, errClosed)
}

// WriteBoolean writes the answer to an ASK query.
func WriteBoolean(out io.Writer, format Format, answer bool) error {
	var layout string
	switch format {
	case JSON:
		layout = `{"head":{},"boolean":%t}` + "\n"
	case XML:
		layout = xmlStart + "<head/>\n<boolean>%t</boolean>\n</sparql>\n"
	case CSV:
		layout = askColumn + "\r\n%t\r\n"
	case TSV:
		layout = "?" + askColumn + "\n%t\n"
	case Text:
		layout = "%t\n"
	case XLSX, Parquet:
		w := NewWriter(out, format, []string{askColumn}, nil)
		_ = w.Row([]rdf.Term{rdf.Literal(strconv.FormatBool(answer), rdf.XSDBoolean)}) // Close has the error.
		return w.Close()
	default:
		return fmt.Errorf("there is no result format %d", format)
	}
	_, err := fmt.Fprintf(out, layout, answer)
	return err
}

// appendLabel appends a blank node's label as N-Triples spells it, so that it is the same in every format.
func appendLabel(b []byte, blank rdf.Term) []byte {
	start := len(b)
	b = blank.Append(b)
	return append(b[:start], b[start+len("_:"):]...)
}

func notAValue(term rdf.Term) error { return fmt.Errorf("%s cannot be part of a result", term) }
