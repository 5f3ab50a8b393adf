// Package diag describes faults in what a user supplied: a query, a description, a data file or an option.
package diag

import (
	"fmt"
	"strings"
	"unicode"
)

// MaxNesting is the deepest nesting that a parser accepts.
const MaxNesting = 1000

// Position is a place in a file. Lines and columns count from 1, columns in characters; 0 means unknown.
type Position struct {
	File         string
	Line, Column int
}

// String returns "file:line:column", without the parts that are unknown.
func (p Position) String() string {
	text := p.File
	if p.Line > 0 {
		text += fmt.Sprintf(":%d", p.Line)
		if p.Column > 0 {
			text += fmt.Sprintf(":%d", p.Column)
		}
	}
	return strings.TrimPrefix(text, ":")
}

// Error is a fault in a user's input.
type Error struct {
	Position
	// Message names the cause and, where there is one, the remedy.
	Message string
	// Source is the line at Position, or "". Where a line is too long to keep, it starts Skipped characters in.
	Source  string
	Skipped int
}

// Errorf returns an Error that has no position.
func Errorf(format string, args ...any) *Error { return At(Position{}, format, args...) }

// At returns an Error at a position.
func At(position Position, format string, args ...any) *Error {
	return &Error{Position: position, Message: fmt.Sprintf(format, args...)}
}

// Error returns the position and the message, then the source line with a mark under the column.
func (e *Error) Error() string {
	text := e.Message
	if place := e.String(); place != "" {
		text = place + ": " + text
	}
	if e.Source == "" {
		return text
	}
	const reach = 80
	line := []rune(strings.Map(printable, strings.TrimRight(e.Source, "\r\n")))
	at := min(max(e.Column-1-e.Skipped, 0), len(line))
	start := max(at-reach, 0)
	return fmt.Sprintf("%s\n    %s\n    %*s", text, string(line[start:min(at+reach, len(line))]), at-start+1, "^")
}

func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}
