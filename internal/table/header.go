package table

import (
	"slices"
	"strings"
)

// sampleRows is how many rows are searched for the header.
const sampleRows = 50

// findHeader returns the index of the header among a table's first rows, and how many of the expected columns it names.
// It is the first row that names the most of them. A title fills one cell, so among equals a wider row goes before it.
func findHeader(rows []Row, expected []string) (at, named int) {
	wide := 0
	for _, row := range rows {
		if filled(row.Cells) > 1 {
			wide++
		}
	}
	for i, row := range rows {
		count := 0
		for _, name := range expected {
			if slices.ContainsFunc(row.Cells, func(cell string) bool { return sameName(cell, name) }) {
				count++
			}
		}
		// Where few rows are wide, the table has one column and those rows are faulty.
		belowTitle := filled(rows[at].Cells) == 1 && filled(row.Cells) > 1 && wide > 1 && 2*wide > len(rows)-i
		// Values may happen to equal a few expected names, so only all of them unseat a row that looks like a header.
		settled := named > 0 && filled(rows[at].Cells) > 1 && filled(rows[at].Cells) >= filled(row.Cells) && count < len(expected)
		if count > named && !settled || count == named && belowTitle {
			at, named = i, count
		}
	}
	return at, named
}

// sameName compares column names without regard to letter case and the amount of space.
func sameName(a, b string) bool {
	return slices.EqualFunc(strings.Fields(a), strings.Fields(b), strings.EqualFold)
}

func filled(cells []string) int {
	count := 0
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			count++
		}
	}
	return count
}

func isEmpty(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// isTotal reports whether a row's first value is a label for sums.
func isTotal(value string) bool {
	label := strings.TrimSuffix(strings.TrimSpace(value), ":")
	return slices.ContainsFunc([]string{"total", "totals", "grand total", "sum"},
		func(word string) bool { return len(word) == len(label) && strings.EqualFold(word, label) })
}
