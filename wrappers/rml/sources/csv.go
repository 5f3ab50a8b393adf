package sources

import (
	"errors"
	"io"

	"github.com/fedquery/fedquery/internal/table"
)

var remedies = table.Remedies{
	Delimiter: "set fq:delimiter on the logical source",
	HeaderRow: "set fq:headerRow on the logical source",
	Workbook:  "set rml:referenceFormulation to fq:XLSX",
	Encoding:  `set rml:encoding on the source, for example to "windows-1252"`,
}

// CSV is delimited text, whose references are column names. Fields that are zero are found out from the text.
type CSV struct {
	Delimiter rune
	HeaderRow int
}

// MediaType implements [Format].
func (CSV) MediaType() string { return "text/csv" }

// Compile implements [Format].
func (CSV) Compile(column string) (Path, error) { return column, nil }

// Read implements [Format].
func (c CSV) Read(document Document, scans []Scan) error {
	options := tableOptions(document, scans, c.HeaderRow)
	options.Delimiter = c.Delimiter
	rows, err := table.CSV(document.text(), options)
	if err != nil {
		return err
	}
	return scanTable(rows, scans)
}

func tableOptions(document Document, scans []Scan, headerRow int) table.Options {
	options := table.Options{HeaderRow: headerRow, Remedies: remedies, Warn: document.Warn}
	for _, scan := range scans {
		for _, reference := range scan.References {
			options.Columns = append(options.Columns, reference.(string))
		}
	}
	return options
}

func scanTable(reader *table.Reader, scans []Scan) error {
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
