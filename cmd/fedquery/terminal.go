package main

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"unicode"
	"unicode/utf8"
)

// steers reports whether a character could command a terminal, or reorder what it shows.
func steers(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// terminal writes an answer of any format to a screen, with the characters that steer one as \u escapes.
// In JSON and Turtle those mean the same. Files and pipes get the answer as it is.
type terminal struct {
	screen io.Writer
	// held is the start of a character whose other bytes have not been written yet.
	held []byte
}

func (t *terminal) Write(p []byte) (int, error) {
	var shown []byte
	text := slices.Concat(t.held, p)
	for utf8.FullRune(text) {
		r, size := utf8.DecodeRune(text)
		switch text = text[size:]; {
		case r == '\r' && bytes.HasPrefix(text, []byte("\n")):
		case steers(r) && r != '\n' && r != '\t':
			shown = fmt.Appendf(shown, `\u%04X`, r)
		default:
			shown = utf8.AppendRune(shown, r)
		}
	}
	t.held = text
	if _, err := t.screen.Write(shown); err != nil {
		return 0, err
	}
	return len(p), nil
}
