package results

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/fedquery/fedquery/internal/packed"
	"github.com/fedquery/fedquery/rdf"
)

// shapes reads the rows that differ from an earlier one only inside the strings that are their terms' values, as most
// do. Comparing the rest with that row is several times as fast as parsing it, and proves as much. Such rows bypass
// the decoder. All else, and so every fault, is left to it.
type shapes struct {
	in *bufio.Reader
	// known is in order of last use.
	known []*shape
	// bypassed counts the bytes that the decoder has not seen.
	bypassed int64
	// credit rises with each row of a known shape. It keeps a document of ever new shapes from paying for them all.
	credit int

	// These describe the row that the decoder has read. It is irregular if a shape cannot describe it.
	written   []byte
	field     field
	fields    []field
	irregular bool

	values    [][]byte
	unescaped []byte
}

// shape is a row without its values. tail is what follows the last of them.
type shape struct {
	fields []field
	tail   string
}

// field is one term of a shape.
type field struct {
	// before is the text from the end of the previous value to this one, with their quotes.
	before string
	column int
	// class is the term without its value.
	class    rdf.Term
	spelling Spelling
	// start and end bound the value, with its quotes, in the row from which the shape is learned.
	start, end int
}

const maxShapes, maxShapeBytes = 16, 16 << 10

// Read feeds the decoder. It stops at each closing brace, so that the decoder holds nothing beyond a row's end.
func (s *shapes) Read(into []byte) (int, error) {
	if _, err := s.in.Peek(1); err != nil {
		return 0, err
	}
	data, _ := s.in.Peek(min(s.in.Buffered(), len(into)))
	if end := bytes.IndexByte(data, '}'); end >= 0 {
		data = data[:end+1]
	}
	return s.in.Discard(copy(into, data))
}

func (s *shapes) begin(written []byte) {
	s.written, s.field, s.fields, s.irregular = written, field{}, s.fields[:0], false
}

func (s *shapes) endField() {
	s.irregular = s.irregular || s.field.end == 0 || s.written[s.field.start] != '"'
	s.fields, s.field = append(s.fields, s.field), field{}
}

// learn makes a shape of the row that the decoder has read.
func (s *shapes) learn() {
	const price, debt = 8, 16 * maxShapes
	fixed := len(s.written)
	for _, f := range s.fields {
		fixed -= f.end - f.start
	}
	if s.credit = min(s.credit+1, 0); s.irregular || s.credit < -debt || fixed > maxShapeBytes {
		return
	}
	if _, length := s.match(s.written); length > 0 {
		return
	}
	s.credit -= price
	learned, from := &shape{fields: slices.Clone(s.fields)}, 0
	for i, f := range s.fields {
		learned.fields[i].before, from = string(s.written[from:f.start+1]), f.end-1
	}
	learned.tail = string(s.written[from:])
	s.known = slices.Insert(s.known[:min(len(s.known), maxShapes-1)], 0, learned)
}

// readKnownRows follows a row. It reads on for as long as whole rows of known shapes have arrived.
func (s *shapes) readKnownRows(d *document) error {
	for {
		data, _ := s.in.Peek(s.in.Buffered())
		row := skipSpace(data)
		if len(row) == 0 || row[0] != ',' {
			return nil
		}
		row = skipSpace(row[1:])
		found, length := s.match(row)
		if found == nil {
			// A row that the buffer has cut in two is worth waiting for, as the decoder would have to.
			if len(data) > s.in.Size()/2 || bytes.Count(row, []byte("{")) <= bytes.Count(row, []byte("}")) {
				return nil
			}
			if more, _ := s.in.Peek(len(data) + 1); len(more) == len(data) {
				return nil // The decoder meets the same end.
			}
			continue
		}
		for i := range found.fields {
			f := &found.fields[i]
			d.row[f.column] = packed.WithText(f.class, string(s.values[i]))
			if d.observe != nil && f.class.IsLiteral() {
				d.observe(f.spelling)
			}
		}
		length, _ = s.in.Discard(len(data) - len(row) + length)
		s.bypassed, s.credit = s.bypassed+int64(length), s.credit+1
		if err := d.endRow(); err != nil {
			return err
		}
	}
}

func skipSpace(data []byte) []byte {
	for len(data) > 0 && (data[0] == ' ' || data[0] == '\n' || data[0] == '\r' || data[0] == '\t') {
		data = data[1:]
	}
	return data
}

// match returns the shape and the length of the row at the start of data, or nil, and sets values.
func (s *shapes) match(data []byte) (*shape, int) {
shapes:
	for place, known := range s.known {
		rest := data
		s.values, s.unescaped = s.values[:0], s.unescaped[:0]
		for i := range known.fields {
			before := known.fields[i].before
			if len(rest) < len(before) || string(rest[:len(before)]) != before {
				continue shapes
			}
			length := s.addValue(rest[len(before)-1:])
			if length < 0 {
				return nil, 0
			}
			rest = rest[len(before)+length:]
		}
		if len(rest) >= len(known.tail) && string(rest[:len(known.tail)]) == known.tail {
			if place > 0 {
				copy(s.known[1:], s.known[:place])
				s.known[0] = known
			}
			return known, len(data) - len(rest) + len(known.tail)
		}
	}
	return nil, 0
}

// addValue adds the string at the start of data to values, and returns its length between the quotes. It returns -1 if
// the string does not end in data, or is not plainly valid.
func (s *shapes) addValue(data []byte) int {
	end, escaped := 1+plainBytes(data[1:]), false
	for end+2 <= len(data) && data[end] == '\\' {
		end, escaped = end+2+plainBytes(data[end+2:]), true
	}
	if end == len(data) || data[end] != '"' {
		return -1
	}
	value := data[1:end]
	if escaped {
		grown, err := jsontext.AppendUnquote(s.unescaped, data[:end+1])
		if err != nil {
			return -1
		}
		value, s.unescaped = grown[len(s.unescaped):], grown
	}
	s.values = append(s.values, value)
	return end - 1
}

// plainBytes counts the bytes before the first quote, backslash or control character.
func plainBytes(data []byte) (n int) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	// Eight bytes at a time: subtracting sets the high bit of the first byte that is below the amount.
	for ; n+8 <= len(data); n += 8 {
		word := binary.LittleEndian.Uint64(data[n:])
		if found := ((word - ones*' ') | (word ^ ones*'"' - ones) | (word ^ ones*'\\' - ones)) &^ word & highs; found != 0 {
			return n + bits.TrailingZeros64(found)/8
		}
	}
	for n < len(data) && data[n] >= ' ' && data[n] != '"' && data[n] != '\\' {
		n++
	}
	return n
}
