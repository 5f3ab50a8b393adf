package sources

import (
	"errors"
	"io"

	"github.com/fedquery/fedquery/internal/table"
)

var remedies = table.Remedies{
	Delimiter: "set fq:delimiter on the logical source",
	HeaderRow: "set fq:headerRow on the logical source",
	Quotes:    `set csvw:quoteChar '"' on the logical source`,
	NoQuotes:  `set csvw:quoteChar "" on the logical source`,
	Workbook:  "set rml:referenceFormulation to fq:XLSX",
	Encoding:  `set rml:encoding on the source, for example to "windows-1252"`,
}

// The rows from which the spelling of a table's values is decided. Very long ones make them fewer.
const (
	sampleRows  = 1000
	sampleBytes = 16 << 20
)

// CSV is delimited text, whose references are column names. Fields that are zero are found out from the text.
type CSV struct{ table.Dialect }

// MediaType implements [Format].
func (CSV) MediaType() string { return "text/csv" }

// Compile implements [Format].
func (CSV) Compile(column string) (Path, error) { return column, nil }

// Read implements [Format].
func (c CSV) Read(document Document, scans []Scan) error {
	rows, err := table.CSV(document.text(), tableOptions(document, scans, c.Dialect))
	if err != nil {
		return err
	}
	return scanTable(rows, scans, false)
}

func tableOptions(document Document, scans []Scan, dialect table.Dialect) table.Options {
	options := table.Options{Dialect: dialect, Remedies: remedies, Warn: document.Warn}
	for _, scan := range scans {
		for _, reference := range scan.References {
			options.Columns = append(options.Columns, reference.(string))
		}
	}
	return options
}

// Split implements [Splitter].
func (c CSV) Split(document Document, scan Scan, each func(Part) error) error {
	reader, err := table.CSV(document.text(), tableOptions(document, []Scan{scan}, c.Dialect))
	if err != nil {
		return err
	}
	columns, err := findColumns(reader, scan, false)
	if err != nil {
		return err
	}
	return reader.Split(func(rows *table.Reader) error { return each(tablePart{rows, columns}) })
}

type tablePart struct {
	rows    *table.Reader
	columns tableColumns
}

func (p tablePart) Read(needed []bool, visit func(*Row) error) error {
	return eachTableRow(p.rows, []*tableScan{p.columns.scan(needed, visit)})
}

// tableColumns says where a scan's references are in a table.
type tableColumns struct {
	places []int
	sample [][]string
	sheet  bool
}

func findColumns(reader *table.Reader, scan Scan, sheet bool) (tableColumns, error) {
	c := tableColumns{sheet: sheet}
	for _, reference := range scan.References {
		place, err := reader.Column(reference.(string))
		if err != nil {
			return c, err
		}
		c.places = append(c.places, place)
	}
	for _, next := range reader.Peek(sampleRows, sampleBytes) {
		cells := make([]string, len(c.places))
		for reference, place := range c.places {
			cells[reference] = next.Cells[place]
		}
		c.sample = append(c.sample, cells)
	}
	return c, nil
}

// tableScan copies cells into the values of a row.
type tableScan struct {
	row    Row
	places []int
	values []Value
	visit  func(*Row) error
	// references are the needed ones, and places their columns.
	references []int
}

func (c tableColumns) scan(needed []bool, visit func(*Row) error) *tableScan {
	s := &tableScan{row: Row{Values: make([][]Value, len(c.places)), Sample: c.sample, Sheet: c.sheet}, visit: visit}
	for reference, place := range c.places {
		if needed[reference] {
			s.references, s.places, s.values = append(s.references, reference), append(s.places, place), append(s.values, Value{})
		}
	}
	return s
}

func scanTable(reader *table.Reader, scans []Scan, sheet bool) error {
	running := make([]*tableScan, len(scans))
	for i, scan := range scans {
		columns, err := findColumns(reader, scan, sheet)
		if err != nil {
			return err
		}
		running[i] = columns.scan(scan.Needed, scan.Visit)
	}
	return eachTableRow(reader, running)
}

func eachTableRow(reader *table.Reader, scans []*tableScan) error {
	for {
		next, err := reader.Next()
		if err != nil {
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
		for _, s := range scans {
			s.row.Number, s.row.Line = next.Line, next.Line
			for i, place := range s.places {
				s.values[i] = Value{Text: next.Cells[place]}
				if next.Cells[place] == "" {
					s.values[i].Kind = EmptyCell
				}
				s.row.Values[s.references[i]] = s.values[i : i+1 : i+1]
			}
			if err := s.visit(&s.row); err != nil {
				return err
			}
		}
	}
}
