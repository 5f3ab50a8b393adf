package table

import (
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/fedquery/fedquery/internal/limits"
)

// Split takes the place of Next for delimited text. It gives each readers for one run of rows after the other, which
// can be used side by side, and returns its errors unchanged.
func (r *Reader) Split(each func(*Reader) error) error {
	first := *r
	if first.afterPeeked == nil {
		first.afterPeeked = io.EOF
	}
	if err := each(&first); err != nil || r.afterPeeked != nil {
		return err
	}
	line, rest := r.lines.line, ""
	for last := false; !last; {
		text, err := r.readOn(rest)
		last = errors.Is(err, io.EOF)
		if err != nil && !last {
			return err
		}
		end := len(text)
		if !last {
			// The last row with a value waits for the next part, since only the last part can tell a row of totals.
			filled := strings.TrimRight(text, " \t\r\n"+r.lines.delimiter)
			if len(text)-len(filled) > sampleBytes {
				filled = text
			}
			end = r.lines.endOfRows(filled)
		}
		rest = text[end:]
		if len(rest) > int(limits.Record) {
			return r.errorf(line+1, "%v; look for a quote that is not closed", limits.Record.Refuse("a row"))
		}
		if end == 0 && !last {
			continue
		}
		part := r.over(text[:end], line, last)
		line, r.lastLabel = line+strings.Count(text[:end], "\n"), ""
		if err := each(part); err != nil {
			return err
		}
	}
	return nil
}

// readOn returns a text with more after it, and at least as much, so that a long row is not searched again and again.
func (r *Reader) readOn(start string) (string, error) {
	r.limit.Restart()
	var text strings.Builder
	size := max(limits.PartBytes, min(len(start), int(limits.Record)/2))
	text.Grow(len(start) + size)
	text.WriteString(start)
	for size > 0 {
		more, err := r.lines.text.Peek(min(size, r.lines.text.Size()))
		text.Write(more)
		size -= len(more)
		_, _ = r.lines.text.Discard(len(more)) // They are in the buffer.
		if err != nil {
			return text.String(), err
		}
	}
	return text.String(), nil
}

// over returns a reader of whole rows that come after so many lines.
func (r *Reader) over(text string, line int, last bool) *Reader {
	part := *r
	part.peeked, part.lines, part.goesOn = nil, r.lines.over(text, line), !last
	part.next = func() (Row, error) {
		part.valid = utf8.ValidString(text)
		part.next = func() (Row, error) { return part.split(part.lines) }
		return part.next()
	}
	return &part
}

// over returns a splitter of the same dialect for a text.
func (s *splitter) over(text string, line int) *splitter {
	other := *s
	other.text, other.unread, other.line, other.cells, other.delimiters = nil, text, line, nil, nil
	return &other
}

// endOfRows returns where the last whole row ends in a text that starts with a row. If a row has faulty quotes, the
// rows before it still end there, so whoever reads them in order meets the fault.
func (s *splitter) endOfRows(text string) int {
	end := strings.LastIndexByte(text, '\n') + 1
	if !s.hasQuote(text) && (!s.backslash || !strings.Contains(text, `\`)) {
		return end
	}
	// Where quotes only enclose cells, an even number of them before a line break shows that it is in no cell.
	if !s.backslash && !s.lenient && s.comment == "" {
		quotes := strings.Count(text[:end], s.quote)
		for at := end; at > 0; {
			if quotes%2 == 0 {
				return at
			}
			before := strings.LastIndexByte(text[:at-1], '\n') + 1
			quotes, at = quotes-strings.Count(text[before:at], s.quote), before
		}
	}
	for trial := s.over(text[:end], 0); ; {
		start := end - len(trial.unread)
		switch _, err := trial.next(); {
		case errors.Is(err, errOpenQuote) && trial.unread == "":
			return start
		case err != nil:
			return end
		}
	}
}
