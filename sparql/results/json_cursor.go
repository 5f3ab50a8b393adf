package results

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// jsonCursor walks one JSON value that is known to be valid, so it passes over commas and colons unchecked.
// It keeps its first error, after which every loop ends and every read gives nothing.
type jsonCursor struct {
	rest      []byte
	err       error
	unescaped []byte
}

func (c *jsonCursor) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// peek moves to the next token and returns its first byte, or 0 if there is none.
func (c *jsonCursor) peek() byte {
	if c.err == nil {
		for i, b := range c.rest {
			if b > ' ' && b != ',' && b != ':' {
				c.rest = c.rest[i:]
				return b
			}
		}
	}
	return 0
}

// open reads the bracket that starts an object or an array.
func (c *jsonCursor) open(bracket byte) {
	if c.peek() == bracket {
		c.rest = c.rest[1:]
	} else {
		c.fail(fmt.Errorf("found %.40q where a result has %q", c.value(), string(bracket)))
	}
}

// more reports whether the open object or array goes on. If not, it reads the closing bracket.
func (c *jsonCursor) more(bracket byte) bool {
	next := c.peek()
	if next == bracket {
		c.rest = c.rest[1:]
	}
	return next != bracket && next != 0
}

// value returns the next value as it is written.
func (c *jsonCursor) value() []byte {
	c.peek()
	start := c.rest
	for depth := 0; ; {
		length := 1
		switch c.peek() {
		case 0:
			return nil
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case '"':
			for ; c.rest[length] != '"'; length++ {
				if c.rest[length] == '\\' {
					length++
				}
			}
			length++
		default:
			if length = bytes.IndexAny(c.rest, ",]} \t\r\n"); length < 0 {
				length = len(c.rest)
			}
		}
		if c.rest = c.rest[length:]; depth == 0 {
			return start[:len(start)-len(c.rest)]
		}
	}
}

// text returns the content of a string, or a number or boolean as written. It is valid until the next read.
func (c *jsonCursor) text() []byte {
	switch c.peek() {
	case '"':
		content := c.rest[1:]
		if end := bytes.IndexByte(content, '"'); bytes.IndexByte(content[:end], '\\') < 0 {
			c.rest = content[end+1:]
			return content[:end]
		}
		c.unescaped, _ = jsontext.AppendUnquote(c.unescaped[:0], c.value()) // Half a surrogate pair becomes U+FFFD.
		return c.unescaped
	case '{', '[', 'n':
		c.fail(fmt.Errorf("found %.40q where a result has a string", c.value()))
	}
	return c.value()
}
