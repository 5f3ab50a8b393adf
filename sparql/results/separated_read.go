package results

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
)

// dialect is what differs between CSV and TSV.
type dialect interface {
	// record appends the cells of the next record, or returns io.EOF.
	record(in *bufio.Reader, cells []string) ([]string, error)
	variable(cell string) (string, error)
	// term reads a cell that is not empty.
	term(cell string) (rdf.Term, error)
}

func readSeparated(in *bufio.Reader, d *document, format dialect) error {
	cells, err := format.record(in, nil)
	if errors.Is(err, io.EOF) {
		return errCutShort
	} else if err != nil {
		return err
	}
	var columns []int
	for _, cell := range cells {
		if cell == "" && len(cells) == 1 {
			break
		}
		name, err := format.variable(cell)
		if err != nil {
			return err
		}
		d.head, columns = append(d.head, name), append(columns, d.column([]byte(name)))
	}
	for number := 1; ; number++ {
		cells, err = format.record(in, cells[:0])
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = fillRow(d, format, columns, cells)
		}
		if err != nil {
			return fmt.Errorf("row %d: %w", number, err)
		}
	}
}

func fillRow(d *document, format dialect, columns []int, cells []string) (err error) {
	if len(columns) == 0 && len(cells) == 1 && cells[0] == "" {
		cells = nil
	}
	if len(cells) != len(columns) {
		return fmt.Errorf("there are %d cells for %d variables, starting with %.200q", len(cells), len(columns), cells[0])
	}
	for i, cell := range cells {
		if cell != "" && columns[i] >= 0 {
			if d.row[columns[i]], err = format.term(cell); err != nil {
				return err
			}
		}
	}
	return d.endRow()
}

// readLine returns a line with its ending. A last line that has none may have lost more, so it is an error.
func readLine(in *bufio.Reader) (string, error) {
	line, err := in.ReadString('\n')
	if errors.Is(err, io.EOF) && line != "" {
		return "", errCutShort
	}
	return line, err
}

func withoutEnding(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
}

// csvDialect does without encoding/csv, which skips empty lines and so loses solutions that bind nothing, and which
// changes line endings inside values.
type csvDialect struct{}

func (csvDialect) record(in *bufio.Reader, cells []string) ([]string, error) {
	rest, err := readLine(in)
	for more := true; more && err == nil; {
		var cell string
		if strings.HasPrefix(rest, `"`) {
			if cell, rest, err = quotedCell(in, rest[1:]); err != nil {
				break
			}
			if rest, more = strings.CutPrefix(rest, ","); !more && withoutEnding(rest) != "" {
				err = fmt.Errorf("%.40q follows a closing quote", rest)
			}
		} else if cell, rest, more = strings.Cut(rest, ","); !more {
			cell = withoutEnding(cell)
		}
		cells = append(cells, cell)
	}
	return cells, err
}

// quotedCell reads from after an opening quote to after the closing one, which may be on a later line.
func quotedCell(in *bufio.Reader, line string) (cell, rest string, err error) {
	var text strings.Builder
	for {
		before, after, found := strings.Cut(line, `"`)
		text.WriteString(before)
		switch {
		case !found:
			if line, err = readLine(in); errors.Is(err, io.EOF) {
				return "", "", errCutShort
			} else if err != nil {
				return "", "", err
			}
		case strings.HasPrefix(after, `"`):
			text.WriteByte('"')
			line = after[1:]
		default:
			return text.String(), after, nil
		}
	}
}

func (csvDialect) variable(cell string) (string, error) { return cell, nil }

func (csvDialect) term(cell string) (rdf.Term, error) { return rdf.String(cell), nil }

type tsvDialect struct{}

func (tsvDialect) record(in *bufio.Reader, cells []string) ([]string, error) {
	line, err := readLine(in)
	for cell := range strings.SplitSeq(withoutEnding(line), "\t") {
		cells = append(cells, cell)
	}
	return cells, err
}

func (tsvDialect) variable(cell string) (string, error) {
	if len(cell) < 2 || cell[0] != '?' && cell[0] != '$' {
		return "", fmt.Errorf("the header has %.40q where a variable such as ?name belongs", cell)
	}
	return cell[1:], nil
}

func (tsvDialect) term(cell string) (rdf.Term, error) {
	term, err := syntax.ParseTerm(cell)
	if err != nil {
		// A faulty result is not the user's input, so the parser's error type must not show through.
		return term, fmt.Errorf("%.200q is not a term: %s", cell, err.Error())
	}
	return term, nil
}
