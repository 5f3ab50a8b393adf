package table

import "strings"

// Dialect is what has been declared about a table's layout. What is left zero is found out, or has its usual value.
type Dialect struct {
	// HeaderRow is the header's line in the file or row in the sheet, counted from 1.
	HeaderRow int
	// HeaderRows is the number of rows that the header takes, or [None]. Without a header, the table starts at
	// HeaderRow and its columns are named _col.1, _col.2 and so on, as in CSVW.
	HeaderRows int
	// SkipColumns is the number of columns at the left that are no part of the table.
	SkipColumns int
	// TrimStart and TrimEnd remove the space around cells. KeepStart keeps it even if every delimiter has one after it.
	TrimStart, TrimEnd, KeepStart bool

	// Delimiter separates the cells of a CSV file.
	Delimiter rune
	// Quote encloses cells, or is [None].
	Quote rune
	// Backslash says that a backslash escapes the next character, and that quotes are not doubled.
	Backslash bool
	// Comment starts the lines that are no rows.
	Comment string
}

// None says that a table has no header, or no quoting.
const None = -1

// apply leaves out the columns and the space that are no part of the table.
func (d Dialect) apply(row Row) Row {
	if d.SkipColumns > 0 {
		row.Cells = row.Cells[min(d.SkipColumns, len(row.Cells)):]
	}
	if !d.TrimStart && !d.TrimEnd {
		return row
	}
	for i, cell := range row.Cells {
		if d.TrimStart {
			cell = strings.TrimLeft(cell, " \t")
		}
		if d.TrimEnd {
			cell = strings.TrimRight(cell, " \t")
		}
		row.Cells[i] = cell
	}
	return row
}

// start returns the row at which the table is declared to start, or 0 if its header has to be looked for.
func (d Dialect) start() int {
	if d.HeaderRows > 1 || d.HeaderRows == None {
		return max(d.HeaderRow, 1)
	}
	return d.HeaderRow
}
