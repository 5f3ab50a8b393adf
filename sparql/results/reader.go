package results

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/charset"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/rdf"
)

var (
	errCutShort = fmt.Errorf("the result is cut short: %w", io.ErrUnexpectedEOF)
	errNoAnswer = errors.New("the document has neither results nor a boolean")
	errTooDeep  = fmt.Errorf("the result nests deeper than the limit of %d", diag.MaxNesting)
)

// Read passes each solution of a document to row, as the values of vars with zero terms where unbound. Other
// variables are skipped. The slice is reused. An error of row is returned as it is.
//
// Rows are passed on as they are read, so an error can follow some. A document that is cut short, or has text after
// its end, is an error, but CSV and TSV cannot show a cut at the end of a line. In CSV every value is a string.
func Read(in io.Reader, format Format, vars []string, row func([]rdf.Term) error) error {
	return ReadObserved(in, format, vars, nil, row)
}

// Spelling is what a JSON or XML document says of a literal, and an [rdf.Term] does not keep.
type Spelling struct {
	// Datatype and Language are as written, and "" if they are left out.
	Datatype, Language string
	// Legacy is set for "typed-literal", JSON's name for a literal from before the standard.
	Legacy bool
}

// InterruptedError is a JSON document that turns into other text.
type InterruptedError struct {
	// Text is what follows, up to 64 KiB. It is often the server's own account of what went wrong.
	Text string
	// fault says where the document went wrong.
	fault string
}

func (e *InterruptedError) Error() string {
	return fmt.Sprintf("%s, near %.300q", e.fault, strings.TrimSpace(e.Text))
}

func interrupted(fault string, rest io.Reader) error {
	text, _ := io.ReadAll(io.LimitReader(rest, 64<<10)) // Whatever has arrived will do.
	return &InterruptedError{Text: string(text), fault: fault}
}

// ReadObserved is Read with a function that sees each literal before its row is passed on. It may be nil.
func ReadObserved(in io.Reader, format Format, vars []string, observe func(Spelling), row func([]rdf.Term) error) error {
	d := &document{row: make([]rdf.Term, len(vars)), columns: make(map[string]int, len(vars)), emit: row, observe: observe}
	for i, name := range vars {
		d.columns[name] = i
	}
	if err := d.read(in, format); err != nil {
		return err
	}
	if d.isBoolean {
		return errors.New("the result is a boolean where solutions were expected")
	}
	return nil
}

// Answer is a whole result.
type Answer struct {
	Vars []string
	Rows [][]rdf.Term
	// IsBoolean marks the answer to an ASK query, which is Boolean.
	IsBoolean, Boolean bool
}

// ReadAll reads a whole document. The tables that Virtuoso and Jena write in place of a boolean are read as one.
func ReadAll(in io.Reader, format Format) (*Answer, error) {
	var rows [][]rdf.Term
	d := &document{columns: map[string]int{}, grows: true, emit: func(row []rdf.Term) error {
		rows = append(rows, slices.Clone(row))
		return nil
	}}
	if err := d.read(in, format); err != nil {
		return nil, err
	}
	if d.isBoolean {
		return &Answer{IsBoolean: true, Boolean: d.boolean}, nil
	}
	for _, name := range d.head {
		d.column([]byte(name))
	}
	// The head gives the order, even where it came after the rows.
	answer := &Answer{}
	listed := map[string]bool{}
	for _, name := range append(d.head, d.seen...) {
		if !listed[name] {
			listed[name] = true
			answer.Vars = append(answer.Vars, name)
		}
	}
	for _, row := range rows {
		ordered := make([]rdf.Term, len(answer.Vars))
		for i, name := range answer.Vars {
			if column := d.columns[name]; column < len(row) {
				ordered[i] = row[column]
			}
		}
		answer.Rows = append(answer.Rows, ordered)
	}
	return asBoolean(answer), nil
}

// asBoolean returns the boolean that a table stands for, or else the table.
func asBoolean(table *Answer) *Answer {
	if len(table.Vars) != 1 || table.Vars[0] != "__ASK_RETVAL" && table.Vars[0] != askColumn || len(table.Rows) > 1 {
		return table
	}
	if len(table.Rows) == 0 {
		return &Answer{IsBoolean: true}
	}
	if value, err := parseBoolean(table.Rows[0][0].Value()); err == nil {
		return &Answer{IsBoolean: true, Boolean: value}
	}
	return table
}

func parseBoolean(text string) (bool, error) {
	if text != "true" && text != "1" && text != "false" && text != "0" {
		return false, fmt.Errorf("%.40q is not a boolean", text)
	}
	return text == "true" || text == "1", nil
}

// document is what the readers of all formats fill in.
type document struct {
	head               []string
	isBoolean, boolean bool

	columns map[string]int
	// With grows, every variable gets a column, in the order of seen.
	grows bool
	seen  []string

	input   *limits.Reader
	row     []rdf.Term
	emit    func([]rdf.Term) error
	emitErr error
	observe func(Spelling)
}

func (d *document) read(in io.Reader, format Format) error {
	d.input = limits.Record.Reader(in, "a solution")
	buffered := bufio.NewReader(charset.NewReader(d.input, ""))
	var err error
	switch format {
	case JSON:
		err = readJSON(buffered, d)
	case XML:
		err = readXML(buffered, d)
	case CSV:
		err = readSeparated(buffered, d, csvDialect{})
	case TSV:
		err = readSeparated(buffered, d, tsvDialect{})
	default:
		return fmt.Errorf("results cannot be read from the format %s", format)
	}
	if d.emitErr != nil {
		return d.emitErr
	}
	return err
}

// column returns the place of a variable in the row, or -1 if it is not wanted.
func (d *document) column(name []byte) int {
	if column, ok := d.columns[string(name)]; ok {
		return column
	}
	if !d.grows {
		return -1
	}
	d.columns[string(name)] = len(d.row)
	d.seen, d.row = append(d.seen, string(name)), append(d.row, rdf.Term{})
	return len(d.row) - 1
}

func (d *document) endRow() error {
	d.input.Restart()
	d.emitErr = d.emit(d.row)
	clear(d.row)
	return d.emitErr
}

// literal returns the literal that JSON and XML describe by these fields.
func (d *document) literal(lexical string, spelling Spelling, direction string) (rdf.Term, error) {
	if d.observe != nil {
		d.observe(spelling)
	}
	datatype, language := spelling.Datatype, spelling.Language
	switch {
	case direction != "" && direction != "ltr" && direction != "rtl":
		return rdf.Term{}, fmt.Errorf("%.40q is not a base direction", direction)
	case language != "":
		return rdf.DirLangString(lexical, language, direction), nil
	}
	return rdf.Literal(lexical, datatype), nil
}

func tripleTerm(parts [3]rdf.Term) (rdf.Term, error) {
	if missing := slices.IndexFunc(parts[:], rdf.Term.IsZero); missing >= 0 {
		return rdf.Term{}, fmt.Errorf("a triple term has no %s", tripleParts[missing])
	}
	return rdf.TripleTerm(rdf.Triple{Subject: parts[0], Predicate: parts[1], Object: parts[2]}), nil
}
