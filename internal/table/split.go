package table

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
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
	// If text is nil, the lines come from unread.
	text   *bufio.Reader
	unread string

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
	var line string
	switch end := strings.IndexByte(s.unread, '\n'); {
	case end >= 0:
		line, s.unread = s.unread[:end], s.unread[end+1:]
	case s.unread != "":
		line, s.unread = s.unread, ""
	case s.text == nil:
		return io.EOF
	default:
		read, err := s.text.ReadString('\n')
		if err != nil && (read == "" || !errors.Is(err, io.EOF)) {
			return err
		}
		line = strings.TrimSuffix(read, "\n")
	}
	s.line++
	s.rest = strings.TrimSuffix(line, "\r")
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
	if plain && len(s.delimiter) == 1 && !s.trimStart {
		s.cells = cutAtByte(s.cells, s.rest, s.delimiter[0])
		row.Cells = s.cells
		return row, nil
	}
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

// cutAtByte appends the cells of a line. It looks at eight bytes at a time, since a scan spends most of its time here.
func cutAtByte(cells []string, line string, delimiter byte) []string {
	const ones, low = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	start, at := 0, 0
	for ; at+8 <= len(line); at += 8 {
		word := binary.LittleEndian.Uint64([]byte(line[at:at+8])) ^ ones*uint64(delimiter)
		for found := ^(word&low + low | word | low); found != 0; found &= found - 1 {
			end := at + bits.TrailingZeros64(found)/8
			cells, start = append(cells, line[start:end]), end+1
		}
	}
	for ; at < len(line); at++ {
		if line[at] == delimiter {
			cells, start = append(cells, line[start:at]), at+1
		}
	}
	return append(cells, line[start:])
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
