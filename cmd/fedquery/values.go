package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/table"
	"github.com/fedquery/fedquery/rdf"
)

// readValues reads a table whose header names variables and whose cells are strings, or unbound if empty.
// A title in another letter case, or with spaces, stands for the one of the wanted variables that it matches.
func readValues(path string, wanted []string) (vars []string, rows [][]rdf.Term, err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return nil, nil, fileFault("read", path, err)
		}
		defer file.Close()
	}
	options := table.Options{File: path, Warn: func(message string) { warn(message) }}
	for _, name := range wanted {
		options.Columns = append(options.Columns, name, "?"+name, "$"+name, strings.ReplaceAll(name, "_", " "))
	}
	reader, err := table.CSV(file, options)
	if err != nil {
		return nil, nil, tableFault(path, err)
	}
	vars, columns, err := headerVariables(path, reader.Header, wanted)
	if err != nil {
		return nil, nil, err
	}
	var trimmed int
	var keyless []int
	for {
		row, err := reader.Next()
		if errors.Is(err, io.EOF) {
			if trimmed > 0 {
				warn(path + ": the space around " + count(trimmed, "cell") + " is left out")
			}
			if len(keyless) > 0 && len(keyless) < len(rows) {
				warn(fmt.Sprintf("%s:%d: the row has no value for a variable of the query, so it joins with every solution (%s in all)",
					path, keyless[0], count(len(keyless), "such row")))
			}
			return vars, rows, nil
		}
		if err != nil {
			return nil, nil, tableFault(path, err)
		}
		terms, keyed := make([]rdf.Term, len(vars)), false
		for i, column := range columns {
			// A stray space cannot be seen in a spreadsheet, and would keep its row from joining.
			cell := strings.TrimSpace(row.Cells[column])
			if cell != row.Cells[column] {
				trimmed++
			}
			if cell != "" {
				terms[i], keyed = rdf.String(cell), keyed || slices.Contains(wanted, vars[i])
			}
		}
		if !keyed {
			keyless = append(keyless, row.Line)
		}
		rows = append(rows, terms)
	}
}

func tableFault(path string, err error) error {
	if exitCode(err) == exitBadInput {
		return err
	}
	return fileFault("read", path, err)
}

func headerVariables(path string, header, wanted []string) (vars []string, columns []int, err error) {
	place := diag.Position{File: path}
	names := make([]string, len(header))
	for i, title := range header {
		names[i] = asName(title)
	}
	for column, name := range names {
		if !slices.Contains(wanted, name) {
			alike := slices.DeleteFunc(slices.Clone(wanted), func(v string) bool { return !sameLetters(v, name) || slices.Contains(names, v) })
			if slices.Sort(alike); len(slices.Compact(alike)) == 1 {
				name = alike[0]
			}
		}
		switch {
		case header[column] == "":
		case name == "":
			warn(path + ": the column \"" + header[column] + "\" is left out, as that is not a variable's name")
		case slices.Contains(vars, name):
			return nil, nil, diag.At(place, "two columns are named ?%s; rename one", name)
		default:
			vars, columns = append(vars, name), append(columns, column)
		}
	}
	if len(vars) == 0 {
		return nil, nil, diag.At(place, "the header %q names no variable; use letters, digits and _", header)
	}
	if len(wanted) > 0 && !slices.ContainsFunc(vars, func(v string) bool { return slices.Contains(wanted, v) }) {
		warn(path + ": none of its columns (" + strings.Join(vars, ", ") + ") is a variable of the query, so each row joins with every solution")
	}
	return vars, columns, nil
}

func withoutSigil(name string) string { return strings.TrimLeft(strings.TrimSpace(name), "?$") }

func isVariableName(name string) bool { return name != "" && name == asName(name) }

// asName turns a title such as "Area (km)" into the variable's name Area_km.
func asName(title string) string {
	return strings.Join(strings.FieldsFunc(title, func(r rune) bool {
		return r != '_' && !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
	}), "_")
}

func sameLetters(a, b string) bool {
	return strings.EqualFold(strings.ReplaceAll(a, "_", ""), strings.ReplaceAll(b, "_", ""))
}
