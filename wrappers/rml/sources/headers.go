package sources

import (
	"path"
	"strings"

	"github.com/fedquery/fedquery/internal/table"
)

// Header returns the names of a document's columns.
func (c CSV) Header(document Document) ([]string, error) {
	rows, err := table.CSV(document.text(), table.Options{Dialect: c.Dialect})
	if err != nil {
		return nil, err
	}
	return rows.Header, nil
}

// Sheet is a sheet of a workbook, with the names of its columns.
type Sheet struct {
	Name   string
	Header []string
}

// Sheets returns a workbook's visible sheets that are not empty.
func (x XLSX) Sheets(document Document) (sheets []Sheet, err error) {
	book, err := x.openBook(document, nil)
	if err != nil {
		return nil, err
	}
	defer book.close()
	for _, name := range book.file.GetSheetList() {
		if visible, err := book.file.GetSheetVisible(name); err == nil && !visible {
			continue
		}
		rows, err := book.open(name)
		if rows != nil && rows.Header == nil {
			continue
		} else if err != nil {
			return nil, err
		}
		// A sheet with one line is a note.
		if sheet := (Sheet{name, rows.Header}); len(rows.Peek(1, 1)) > 0 || len(book.file.GetSheetList()) == 1 {
			sheets = append(sheets, sheet)
		}
	}
	return sheets, nil
}

// MatchesEnd reports whether a path ends in the steps of a pattern, in which * stands for any part of a step.
func MatchesEnd(pattern, whole string) bool {
	steps := strings.Split(whole, "/")
	end := steps[max(0, len(steps)-1-strings.Count(pattern, "/")):]
	literal := strings.NewReplacer(`\`, `\\`, "[", `\[`, "?", `\?`).Replace(pattern)
	matches, _ := path.Match(literal, strings.Join(end, "/")) // It has no special character but *.
	return matches
}
