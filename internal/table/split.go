package table

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"strings"
	"unicode/utf8"
)

// Faults in the quoting of a row.
var (
	errBareQuote = errors.New("a cell that is not in quotes holds a quote")
	errOpenQuote = errors.New("a cell starts with a quote, but does not end with one")
)

// splitter cuts delimited text into rows. Unlike encoding/csv, it takes any quote and either way to escape it.
type splitter struct {
	text                      *bufio.Reader
	delimiter, quote, comment string
	backslash                 bool
	// trimStart and trimEnd allow space outside a cell's quotes.
	trimStart, trimEnd bool
	// lenient takes a quote for text unless it encloses a whole cell.
	lenient bool

	// line counts the lines that have been read, and rest is what is left of the last one.
	line int
	rest string
	// delimiters holds the number of delimiters in each line of the last row, if that has a quote or an escape.
	delimiters []int
	cells      []string
}

func newSplitter(text *bufio.Reader, d Dialect) *splitter {
	s := &splitter{text: text, delimiter: string(d.Delimiter), comment: d.Comment, backslash: d.Backslash,
		trimStart: d.TrimStart, trimEnd: d.TrimEnd}
	if d.Quote != None {
		s.quote = string(cmp.Or(d.Quote, '"'))
	}
	return s
}

func (s *splitter) readLine() error {
	line, err := s.text.ReadString('\n')
	if err != nil && (line == "" || !errors.Is(err, io.EOF)) {
		return err
	}
	s.line++
	s.rest = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
	return nil
}

// next returns the next row, whose cells are valid until the next call. A comment gives a row without cells.
func (s *splitter) next() (Row, error) {
	if err := s.readLine(); err != nil {
		return Row{}, err
	}
	row := Row{Line: s.line}
	s.cells, s.delimiters = s.cells[:0], s.delimiters[:0]
	if s.comment != "" && strings.HasPrefix(s.rest, s.comment) {
		return row, nil
	}
	plain := !s.hasQuote(s.rest) && (!s.backslash || !strings.Contains(s.rest, `\`))
	if !plain {
		s.delimiters = append(s.delimiters, strings.Count(s.rest, s.delimiter))
	}
	for more := true; more; s.rest, more = strings.CutPrefix(s.rest, s.delimiter) {
		if s.trimStart {
			s.rest = s.withoutSpace(s.rest)
		}
		if plain {
			s.cells = append(s.cells, s.upToDelimiter())
			continue
		}
		cell, err := s.cell()
		if err != nil {
			return row, err
		}
		s.cells = append(s.cells, cell)
	}
	row.Cells = s.cells
	return row, nil
}

func (s *splitter) hasQuote(text string) bool {
	return s.quote != "" && strings.Contains(text, s.quote)
}

func (s *splitter) withoutSpace(text string) string {
	for text != "" && (text[0] == ' ' || text[0] == '\t') && text[0] != s.delimiter[0] {
		text = text[1:]
	}
	return text
}

func (s *splitter) atCellEnd() bool { return s.rest == "" || strings.HasPrefix(s.rest, s.delimiter) }

func (s *splitter) upToDelimiter() string {
	cell, _, _ := strings.Cut(s.rest, s.delimiter)
	s.rest = s.rest[len(cell):]
	return cell
}

func (s *splitter) cell() (string, error) {
	if s.quote == "" || !strings.HasPrefix(s.rest, s.quote) {
		return s.unquoted()
	}
	whole, line := s.rest, s.line
	s.rest = s.rest[len(s.quote):]
	cell, err := s.quoted()
	if s.trimEnd {
		s.rest = s.withoutSpace(s.rest)
	}
	switch {
	case err != nil, s.atCellEnd():
		return cell, err
	case s.lenient && s.line == line:
		s.rest = whole
		return s.unquoted()
	}
	return "", errOpenQuote
}

func (s *splitter) unquoted() (string, error) {
	whole := s.rest
	cell := s.upToDelimiter()
	// The \N of database exports is a mark for no value, and no escaped letter.
	if !s.backslash || cell == `\N` {
		if !s.lenient && s.hasQuote(cell) {
			return "", errBareQuote
		}
		return cell, nil
	}
	var text strings.Builder
	for s.rest = whole; !s.atCellEnd(); {
		if err := s.copyCharacter(&text); err != nil {
			return "", err
		}
	}
	return text.String(), nil
}

// quoted reads on to the quote that closes a cell.
func (s *splitter) quoted() (string, error) {
	var text strings.Builder
	stops := s.quote
	if s.backslash {
		stops += `\`
	}
	for {
		end := strings.IndexAny(s.rest, stops)
		if end < 0 {
			end = len(s.rest)
		}
		part := s.rest[:end]
		rest, isQuote := strings.CutPrefix(s.rest[end:], s.quote)
		s.rest = rest
		closed := isQuote && (s.backslash || !strings.HasPrefix(rest, s.quote))
		if closed && text.Len() == 0 {
			return part, nil
		}
		text.WriteString(part)
		if closed {
			return text.String(), nil
		}
		if err := s.copyCharacter(&text); err != nil {
			return "", err
		}
	}
}

// copyCharacter moves one character, which may be escaped or a line break, to a cell's text.
func (s *splitter) copyCharacter(text *strings.Builder) error {
	if s.backslash {
		s.rest = strings.TrimPrefix(s.rest, `\`)
	}
	if s.rest != "" {
		_, size := utf8.DecodeRuneInString(s.rest)
		text.WriteString(s.rest[:size])
		s.rest = s.rest[size:]
		return nil
	}
	err := s.readLine()
	if errors.Is(err, io.EOF) {
		return errOpenQuote
	}
	text.WriteByte('\n')
	s.delimiters = append(s.delimiters, strings.Count(s.rest, s.delimiter))
	return err
}
