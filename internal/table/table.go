package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/limits"
)

// Options say what is known about a table. The zero value leaves everything to be found out.
type Options struct {
	// File names the table in errors.
	File string
	// Columns are names that the header is likely to hold. They tell it from a title; none of them has to be there.
	Columns []string
	Dialect
	// Remedies are quoted in errors.
	Remedies Remedies
	// Warn, if set, is told of rows that may not be read as they were meant.
	Warn func(message string)
}

// Remedies tell the user how to change a setting, for callers that offer it. Each is a clause such as "set --delimiter".
type Remedies struct {
	Delimiter, HeaderRow, Encoding, Workbook, Quotes, NoQuotes string
}

// Row is a row of cells with its line in the file, counted from 1.
type Row struct {
	Cells []string
	Line  int
}

// Reader gives the rows below a table's header. Faults in the table are of type *diag.Error.
type Reader struct {
	// Header holds the column names, without the space around them. A column without a name has "".
	Header []string

	options    Options
	headerLine int
	next       func() (Row, error)
	// ragged is set for sheets, whose rows end at their last value and cannot be split at a wrong place.
	ragged bool
	// lastLabel is the first value of the last row given, and lastLine its line.
	lastLabel string
	lastLine  int
	// peeked are the rows that were read ahead, and afterPeeked is the error that ended them.
	peeked      []Row
	afterPeeked error
	warned      *warned

	// lines and limit are set for delimited text.
	lines *splitter
	limit *limits.Reader
	// A reader of a part knows whether more of the table follows, and whether all its text is valid UTF-8.
	goesOn, valid bool
}

// warned keeps a warning from being given for each row.
type warned struct{ span, repeat atomic.Bool }

// FromRows reads a sheet. The function next returns its rows in order, then io.EOF.
func FromRows(rows func() (Row, error), options Options) (*Reader, error) {
	next := func() (Row, error) {
		row, err := rows()
		return options.apply(row), err
	}
	var top []Row
	for len(top) < sampleRows {
		row, err := next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if row.Line >= options.start() && (!isEmpty(row.Cells) || len(top) > 0 && len(top) < options.HeaderRows) {
			top = append(top, Row{slices.Clone(row.Cells), row.Line})
		}
	}
	if options.start() == 0 {
		at, _ := findHeader(top, options.Columns)
		top = top[at:]
	}
	reader := &Reader{options: options, ragged: true, warned: &warned{}, next: func() (Row, error) {
		if len(top) == 0 {
			return next()
		}
		row := top[0]
		top = top[1:]
		return row, nil
	}}
	return reader, reader.readHeader()
}

func (r *Reader) readHeader() error {
	row, err := r.nextFilled()
	if errors.Is(err, io.EOF) {
		return r.errorf(0, "the table has no header row that names its columns")
	} else if err != nil {
		return err
	}
	r.headerLine = row.Line
	if r.options.HeaderRows == None {
		r.nameByNumber(row)
		return nil
	}
	row, err = r.chooseHeader(row)
	if err != nil {
		return err
	}
	for _, name := range row.Cells {
		r.Header = append(r.Header, strings.TrimSpace(name))
	}
	for r.Header[len(r.Header)-1] == "" {
		r.Header = r.Header[:len(r.Header)-1]
	}
	return nil
}

// nameByNumber names the columns of a table without a header, and puts its first row back.
func (r *Reader) nameByNumber(first Row) {
	for i := range first.Cells {
		r.Header = append(r.Header, fmt.Sprint("_col.", i+1))
	}
	rest := r.next
	r.next = func() (Row, error) {
		r.next = rest
		return first, nil
	}
}

// chooseHeader reads the further rows of the header, and returns the one that names the expected columns.
func (r *Reader) chooseHeader(first Row) (Row, error) {
	rows := []Row{{slices.Clone(first.Cells), first.Line}}
	for len(rows) < r.options.HeaderRows {
		row, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return Row{}, err
		}
		if isComment := row.Cells == nil && !r.ragged; !isComment {
			rows = append(rows, Row{slices.Clone(row.Cells), row.Line})
		}
	}
	at, _ := findHeader(rows, r.options.Columns)
	return rows[at], nil
}

// Peek returns the first rows, up to a number of them or of bytes, and leaves them for Next.
// A fault ends them, and is left for Next too.
func (r *Reader) Peek(rows, bytes int) []Row {
	for len(r.peeked) < rows && bytes > 0 && r.afterPeeked == nil {
		var row Row
		row, r.afterPeeked = r.read()
		if r.afterPeeked != nil {
			break
		}
		r.peeked = append(r.peeked, Row{slices.Clone(row.Cells), row.Line})
		for _, cell := range row.Cells {
			bytes -= len(cell) + cellOverhead
		}
	}
	return r.peeked
}

const cellOverhead = 16

// Next returns the next row that is not empty, with one cell for each column, or io.EOF.
// The next call overwrites the slice of cells.
func (r *Reader) Next() (Row, error) {
	if len(r.peeked) > 0 {
		row := r.peeked[0]
		r.peeked = r.peeked[1:]
		return row, nil
	}
	if r.afterPeeked != nil {
		return Row{}, r.afterPeeked
	}
	return r.read()
}

func (r *Reader) read() (Row, error) {
	row, err := r.nextFilled()
	for err == nil && r.repeatsHeader(row.Cells) {
		if !r.warned.repeat.Swap(true) {
			r.warnf("line %d repeats the header, so it is left out, as are later rows that do", row.Line)
		}
		row, err = r.nextFilled()
	}
	if errors.Is(err, io.EOF) && !r.goesOn && isTotal(r.lastLabel) {
		r.warnf("line %d looks like a row of totals and is read as data; remove it if it is none", r.lastLine)
	}
	r.lastLabel = ""
	if err != nil {
		return Row{}, err
	}
	r.lastLabel, r.lastLine = cmp.Or(row.Cells...), row.Line
	width := len(r.Header)
	if !r.ragged && (len(row.Cells) < width || !isEmpty(row.Cells[width:])) {
		return Row{}, r.errorf(row.Line,
			"the row has %d cells but the header on line %d has %d; complete or remove the row, and quote cells that hold the delimiter%s",
			len(row.Cells), r.headerLine, width, r.layoutRemedy())
	}
	for len(row.Cells) < width {
		row.Cells = append(row.Cells, "")
	}
	row.Cells = row.Cells[:width]
	return row, nil
}

// repeatsHeader spots where two exports were joined. With one column, a value may equal its name by chance.
func (r *Reader) repeatsHeader(cells []string) bool {
	return len(r.Header) > 1 && len(cells) >= len(r.Header) && slices.Equal(cells[:len(r.Header)], r.Header)
}

func (r *Reader) nextFilled() (Row, error) {
	for {
		row, err := r.next()
		if err != nil {
			return Row{}, err
		}
		for i := 0; i < len(row.Cells) && !r.valid; i++ {
			if cell := row.Cells[i]; !utf8.ValidString(cell) {
				return Row{}, r.errorf(row.Line, "%+.40q is not UTF-8; save the file as UTF-8%s", cell, clause(", or ", r.options.Remedies.Encoding))
			}
		}
		if !isEmpty(row.Cells) {
			return row, nil
		}
	}
}

// Has reports whether a column has that name, in any letter case.
func (r *Reader) Has(name string) bool {
	return slices.ContainsFunc(r.Header, func(column string) bool { return sameName(column, name) })
}

// Column returns the index of the column with that name. An exact match goes before one in another letter case.
func (r *Reader) Column(name string) (int, error) {
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, sameName} {
		matches := func(column string) bool { return same(column, name) }
		at := slices.IndexFunc(r.Header, matches)
		if at < 0 {
			continue
		}
		if again := slices.IndexFunc(r.Header[at+1:], matches); again >= 0 {
			return 0, r.errorf(r.headerLine, "columns %d and %d are both named %q; rename one", at+1, at+again+2, name)
		}
		return at, nil
	}
	return 0, r.errorf(r.headerLine, "there is no column %q; the nearest is %.80q%s", name, diag.Nearest(name, r.Header), r.layoutRemedy())
}

func (r *Reader) layoutRemedy() string {
	text := clause(". If the header is in another row, ", r.options.Remedies.HeaderRow)
	if !r.ragged {
		text += clause(fmt.Sprintf(". If the delimiter is not %q, ", r.options.Delimiter), r.options.Remedies.Delimiter)
	}
	return text
}

func clause(lead, remedy string) string {
	if remedy == "" {
		return ""
	}
	return lead + remedy
}

func (r *Reader) warnf(format string, args ...any) {
	if r.options.Warn != nil {
		r.options.Warn(fmt.Sprintf(format, args...))
	}
}

func (r *Reader) errorf(line int, format string, args ...any) error {
	return diag.At(diag.Position{File: r.options.File, Line: line}, format, args...)
}
