package syntax

import (
	"bytes"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/fedquery/fedquery/internal/diag"
)

const (
	endOfInput = -1
	// windowSize is how much text passes before the scanner lets go of it.
	windowSize = 64 << 10
	// sourceReach is how much of a line an error keeps on either side of the fault.
	sourceReach = 400
)

// scanner is a window that slides over a document. Only release moves it, so an index into it lasts for a token.
//
// The first error sticks, and from then on the input seems to have ended. That unwinds the parser, which need not
// check an error at every step.
type scanner struct {
	file    string
	reader  io.Reader // nil once it has nothing more to give
	readErr error     // what the reader said last; it counts once the bytes before it are used up
	err     error

	window []byte
	at     int

	// Lines and columns are counted on demand. These count from 0 and describe window[counted].
	counted, line, column int
	afterCR               bool
}

// peek returns the byte that lies ahead by the given distance, or endOfInput.
func (s *scanner) peek(ahead int) int {
	if i := s.at + ahead; i < len(s.window) {
		return int(s.window[i])
	}
	return s.peekBeyond(ahead)
}

func (s *scanner) peekBeyond(ahead int) int {
	for s.at+ahead >= len(s.window) {
		if !s.fill() {
			if s.readErr != nil {
				s.stop(s.readErr)
			}
			return endOfInput
		}
	}
	return int(s.window[s.at+ahead])
}

// peekRune returns the character that starts at the given distance. Its size is 0 at the end and where it is not UTF-8.
func (s *scanner) peekRune(ahead int) (r rune, size int) {
	switch c := s.peek(ahead); {
	case c == endOfInput:
		return endOfInput, 0
	case c < utf8.RuneSelf:
		return rune(c), 1
	}
	if r, size = utf8.DecodeRune(s.ahead(ahead + utf8.UTFMax)[min(ahead, len(s.window)-s.at):]); size <= 1 {
		return endOfInput, 0
	}
	return r, size
}

// ahead returns the next n bytes, or as many as there are.
func (s *scanner) ahead(n int) []byte {
	for more := true; more && s.at+n > len(s.window); {
		more = s.fill()
	}
	return s.window[s.at:min(s.at+n, len(s.window))]
}

func (s *scanner) fill() bool {
	if s.reader == nil {
		return false
	}
	s.window = slices.Grow(s.window, 4096)
	n, err := s.reader.Read(s.window[len(s.window):cap(s.window)])
	s.window = s.window[:len(s.window)+n]
	if err != nil {
		s.reader = nil
		if err != io.EOF { // An error that wraps io.EOF tells of a broken connection.
			s.readErr = err
		}
	}
	return true
}

// advance moves over n bytes that have been peeked at.
func (s *scanner) advance(n int) {
	if s.err == nil {
		s.at += n
	}
}

// take moves over n bytes that have been peeked at, and returns them. They last until the next release.
func (s *scanner) take(n int) []byte {
	start := s.at
	s.advance(n)
	return s.window[start:s.at]
}

// lookingAt reports whether text comes next.
func (s *scanner) lookingAt(text string) bool {
	for i := range len(text) {
		if s.peek(i) != int(text[i]) {
			return false
		}
	}
	return true
}

// release lets go of the text that has been passed, but for what an error may have to show.
func (s *scanner) release() {
	if s.at < windowSize || s.reader == nil {
		return
	}
	s.position(s.at)
	passed := s.at - sourceReach
	s.window = s.window[:copy(s.window, s.window[passed:])]
	s.at, s.counted = sourceReach, sourceReach
}

// position returns the place of window[index]. Indexes must be asked for in rising order.
func (s *scanner) position(index int) diag.Position {
	if index > s.counted && s.err == nil {
		text := s.window[s.counted:index]
		s.line += countLines(text)
		if s.afterCR && text[0] == '\n' {
			s.line--
		}
		s.counted, s.afterCR = index, text[len(text)-1] == '\r'
		if last := bytes.LastIndexAny(text, "\r\n"); last >= 0 {
			text, s.column = text[last+1:], 0
		}
		for _, c := range text {
			if utf8.RuneStart(c) {
				s.column++
			}
		}
	}
	return diag.Position{File: s.file, Line: s.line + 1, Column: s.column + 1}
}

// countLines counts the line breaks, of any of the three kinds.
func countLines(text []byte) int {
	lines := bytes.Count(text, []byte("\n"))
	if returns := bytes.Count(text, []byte("\r")); returns > 0 {
		lines += returns - bytes.Count(text, []byte("\r\n"))
	}
	return lines
}

func (s *scanner) stop(err error) {
	if s.err == nil {
		s.err, s.reader, s.readErr, s.window, s.at = err, nil, nil, nil, 0
	}
}

// fail stops with a fault at the given distance ahead.
func (s *scanner) fail(ahead int, format string, args ...any) { s.failAt(s.at+ahead, format, args...) }

// failAt stops with a fault at an index of the window.
func (s *scanner) failAt(index int, format string, args ...any) {
	if s.err != nil {
		return
	}
	index = min(index, len(s.window))
	fault := diag.At(s.position(index), format, args...)
	for more := true; more && len(s.window) < index+sourceReach && !bytes.ContainsAny(s.window[index:], "\r\n"); {
		more = s.fill()
	}
	before := s.window[max(index-sourceReach, 0):index]
	before = before[bytes.LastIndexAny(before, "\r\n")+1:]
	for len(before) > 0 && !utf8.RuneStart(before[0]) {
		before = before[1:]
	}
	after := s.window[index:min(index+sourceReach, len(s.window))]
	if end := bytes.IndexAny(after, "\r\n"); end >= 0 {
		after = after[:end]
	}
	fault.Source = string(before) + string(after)
	fault.Skipped = max(fault.Column-1-utf8.RuneCount(before), 0)
	s.stop(fault)
}
