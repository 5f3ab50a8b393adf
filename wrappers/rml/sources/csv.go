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

func scanTable(reader *table.Reader, scans []Scan, sheet bool) error {
	columns, rows := make([][]int, len(scans)), make([]*Row, len(scans))
	for i, scan := range scans {
		rows[i] = scan.newRow()
		for _, reference := range scan.References {
			column, err := reader.Column(reference.(string))
			if err != nil {
				return err
			}
			columns[i] = append(columns[i], column)
		}
	}
	top := reader.Peek(sampleRows, sampleBytes)
	for i, row := range rows {
		row.Sheet = sheet
		for _, next := range top {
			cells := make([]string, len(columns[i]))
			for reference, column := range columns[i] {
				cells[reference] = next.Cells[column]
			}
			row.Sample = append(row.Sample, cells)
		}
	}
	for {
		next, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for i, row := range rows {
			row.Number, row.Line = row.Number+1, next.Line
			for reference, column := range columns[i] {
				value := Value{Text: next.Cells[column]}
				if value.Text == "" {
					value.Kind = EmptyCell
				}
				row.Values[reference] = append(row.Values[reference][:0], value)
			}
			if err := scans[i].Visit(row); err != nil {
				return err
			}
		}
	}
}
