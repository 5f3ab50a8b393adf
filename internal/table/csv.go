package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/charset"
	"github.com/fedquery/fedquery/internal/limits"
)

const sampleBytes = 64 << 10

// CSV reads delimited text up to its header. The rest is streamed, in constant memory.
func CSV(input io.Reader, options Options) (*Reader, error) {
	row := limits.Record.Reader(input, "a row")
	text := bufio.NewReaderSize(charset.NewReader(row, ""), sampleBytes)
	sample, err := text.Peek(sampleBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	reader := &Reader{options: options, warned: &warned{}, limit: row}
	if bytes.HasPrefix(sample, []byte("PK\x03\x04")) {
		return nil, reader.errorf(0, "this is a workbook or a zip archive, not CSV; save the table as CSV%s", clause(", or ", options.Remedies.Workbook))
	}
	if at := bytes.IndexByte(sample, 0); at >= 0 {
		return nil, reader.errorf(1+bytes.Count(sample[:at], []byte("\n")),
			"a NUL byte says that this is not UTF-8 text; save the file as CSV in UTF-8%s", clause(", or ", options.Remedies.Encoding))
	}
	if end := bytes.IndexAny(sample, "\r\n"); end >= 0 && sample[end] == '\r' && !bytes.Contains(sample, []byte("\r\n")) {
		sample = bytes.ReplaceAll(sample, []byte("\r"), []byte("\n"))
		text = bufio.NewReaderSize(macLines{text}, sampleBytes)
	}
	found := findLayout(sample, options)
	reader.options.Delimiter = found.delimiter

	// A title need not be valid CSV, so it is skipped as lines.
	rows := newSplitter(text, reader.options.Dialect)
	for rows.line+1 < max(found.header.Line, options.start()) {
		if err := rows.readLine(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
	}
	rows.trimStart = rows.trimStart || found.padded() && !options.KeepStart
	rows.lenient = found.delimiter == '\t' || len(found.header.Cells) == 1
	reader.lines = rows
	reader.next = func() (Row, error) {
		row.Restart()
		return reader.split(rows)
	}
	return reader, reader.readHeader()
}

func (r *Reader) split(rows *splitter) (Row, error) {
	row, err := rows.next()
	switch {
	case errors.Is(err, errBareQuote), errors.Is(err, errOpenQuote):
		return Row{}, r.errorf(row.Line, `%v; put the whole cell in quotes and write "" for each quote inside it%s%s`,
			err, clause(". If quotes are plain text, ", r.options.Remedies.NoQuotes), r.layoutRemedy())
	case err == nil && len(rows.delimiters) > 1 && r.options.Delimiter == '\t' && r.options.Quote == 0:
		err = r.checkSpan(row.Line, rows.delimiters)
	}
	return r.options.apply(row), err
}

// checkSpan judges a quoted cell of several lines in TSV. Spreadsheets write such cells, but the format itself has no
// quoting, so two stray quotes would swallow the rows between them.
func (r *Reader) checkSpan(line int, tabs []int) error {
	cause := fmt.Sprintf("a quote opens a cell that goes on to line %d", line+len(tabs)-1)
	remedy := clause(". If quotes are plain text, ", r.options.Remedies.NoQuotes) +
		clause(". If they enclose cells, ", r.options.Remedies.Quotes)
	if slices.Min(tabs) == slices.Max(tabs) && tabs[0] > 0 && tabs[0]+1 >= len(r.Header) {
		return r.errorf(line, "%s, but each of those lines could be a row of its own; remove the quotes, "+
			"or save the table as CSV%s", cause, remedy)
	}
	if !r.warned.span.Swap(true) {
		r.warnf("line %d: %s, and is read as one cell%s", line, cause, remedy)
	}
	return nil
}

// layout is one way to read the top of a file.
type layout struct {
	delimiter rune
	header    Row
	// named counts the expected columns in the header, and even the rows that are as wide as it, itself included.
	named, even int
}

func findLayout(sample []byte, options Options) layout {
	if options.Delimiter != 0 {
		return tryLayout(sample, options.Delimiter, options)
	}
	best := tryLayout(sample, ',', options)
	for _, delimiter := range ";\t|" {
		if l := tryLayout(sample, delimiter, options); slices.Compare(l.rank(), best.rank()) > 0 {
			best = l
		}
	}
	return best
}

func tryLayout(sample []byte, delimiter rune, options Options) layout {
	options.Delimiter = delimiter
	lines := newSplitter(bufio.NewReader(bytes.NewReader(sample)), options.Dialect)
	lines.lenient = true
	for lines.line+1 < options.start() {
		if lines.readLine() != nil {
			break
		}
	}
	var rows []Row
	for len(rows) < sampleRows {
		row, err := lines.next()
		if err != nil {
			break
		}
		// Excel's "sep=;" line is no part of the table.
		if !isEmpty(row.Cells) && (row.Line > 1 || !strings.HasPrefix(row.Cells[0], "sep=")) {
			rows = append(rows, Row{slices.Clone(row.Cells), row.Line})
		}
	}
	l := layout{delimiter: delimiter}
	if len(rows) == 0 {
		return l
	}
	searched := rows
	if options.start() > 0 {
		searched = rows[:1]
	}
	at, named := findHeader(searched, options.Columns)
	l.header, l.named = rows[at], named
	for _, row := range rows[at:] {
		if len(row.Cells) > 1 && len(row.Cells) == len(l.header.Cells) {
			l.even++
		}
	}
	return l
}

func (l layout) rank() []int { return []int{l.named, l.even, len(l.header.Cells)} }

// padded reports whether the file was typed with a space after each delimiter.
func (l layout) padded() bool {
	cells := l.header.Cells
	return len(cells) > 1 && l.delimiter != '\t' && l.delimiter != ' ' &&
		!slices.ContainsFunc(cells[1:], func(cell string) bool { return !strings.HasPrefix(cell, " ") })
}

// macLines reads text whose lines end in a carriage return, as Excel's "CSV (Macintosh)" does.
type macLines struct{ io.Reader }

func (m macLines) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}
