package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fedquery/fedquery/internal/limits"
)

const sampleBytes = 64 << 10

// CSV reads delimited text up to its header. The rest is streamed, in constant memory.
func CSV(input io.Reader, options Options) (*Reader, error) {
	row := limits.Record.Reader(input, "a row")
	text := bufio.NewReaderSize(transform.NewReader(row, unicode.BOMOverride(transform.Nop)), sampleBytes)
	sample, err := text.Peek(sampleBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	reader := &Reader{options: options}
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
	skipped := max(found.header.Line, options.HeaderRow, 1) - 1
	for range skipped {
		if _, err := text.ReadString('\n'); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
	}
	records := csv.NewReader(text)
	records.Comma, records.FieldsPerRecord, records.ReuseRecord = found.delimiter, -1, true
	records.TrimLeadingSpace = found.padded()
	reader.next = func() (Row, error) {
		row.Restart()
		cells, err := records.Read()
		if err == nil {
			line, _ := records.FieldPos(0)
			return Row{cells, skipped + line}, nil
		}
		if fault, ok := errors.AsType[*csv.ParseError](err); ok {
			err = reader.errorf(skipped+fault.StartLine, `%v; put the whole cell in quotes and write "" for each quote inside it%s`,
				fault.Err, reader.layoutRemedy())
		}
		return Row{}, err
	}
	return reader, reader.readHeader()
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
	skipped := max(options.HeaderRow-1, 0)
	for range skipped {
		_, sample, _ = bytes.Cut(sample, []byte("\n"))
	}
	records := csv.NewReader(bytes.NewReader(sample))
	records.Comma, records.FieldsPerRecord, records.LazyQuotes = delimiter, -1, true
	var rows []Row
	for len(rows) < sampleRows {
		cells, err := records.Read()
		if err != nil {
			break
		}
		// Excel's "sep=;" line is no part of the table.
		if line, _ := records.FieldPos(0); !isEmpty(cells) && (line > 1 || !strings.HasPrefix(cells[0], "sep=")) {
			rows = append(rows, Row{cells, skipped + line})
		}
	}
	l := layout{delimiter: delimiter}
	if len(rows) == 0 {
		return l
	}
	searched := rows
	if options.HeaderRow > 0 {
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
