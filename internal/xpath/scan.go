package xpath

import (
	"fmt"
	"strings"

	"github.com/fedquery/fedquery/internal/lexical"
)

// parser reads the text without a separate lexer, since it depends on the place whether * and div are operators.
type parser struct {
	text       string
	at, depth  int
	namespaces map[string]string
	names      []string
}

func (p *parser) fail(format string, args ...any) { panic(fault{fmt.Errorf(format, args...)}) }

func (p *parser) expected(what string) {
	switch rest := p.skipSpace(); {
	case rest == "":
		p.fail("expected %s at its end", what)
	case rest[0] == '@':
		p.fail("expected %s, found %.20q; an element's attribute is written element/@attribute", what, rest)
	default:
		p.fail("expected %s, found %.20q", what, rest)
	}
}

// skipSpace moves over white space, and returns the rest.
func (p *parser) skipSpace() string {
	rest := strings.TrimLeftFunc(p.text[p.at:], isSpace)
	p.at = len(p.text) - len(rest)
	return rest
}

// accept moves over a symbol if it comes next.
func (p *parser) accept(symbol string) bool {
	found := strings.HasPrefix(p.skipSpace(), symbol)
	if found {
		p.at += len(symbol)
	}
	return found
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.expected(symbol)
	}
}

// nameAt returns the name without a colon that text starts with, or "".
func nameAt(text string) string {
	for i, r := range text {
		if i == 0 && !lexical.IsPNCharsU(r) || r != '.' && !lexical.IsPNChars(r) {
			return text[:i]
		}
	}
	return text
}

// nameBefore returns the next name if a symbol follows it, and else "". It does not move over them.
func (p *parser) nameBefore(symbol string) string {
	rest := p.skipSpace()
	name := nameAt(rest)
	if !strings.HasPrefix(strings.TrimLeftFunc(rest[len(name):], isSpace), symbol) {
		return ""
	}
	return name
}

// operatorAt returns what would be the operator at the start of text.
func operatorAt(text string) string {
	switch {
	case nameAt(text) != "":
		return nameAt(text)
	case len(text) > 1 && text[1] == '=' && strings.IndexByte("!<>", text[0]) >= 0:
		return text[:2]
	}
	return text[:min(len(text), 1)]
}

// numberAt returns the number that text starts with, or "".
func numberAt(text string) string {
	rest := strings.TrimLeftFunc(text, lexical.IsDigit)
	rest = strings.TrimLeftFunc(strings.TrimPrefix(rest, "."), lexical.IsDigit)
	if number := text[:len(text)-len(rest)]; number != "." {
		return number
	}
	return ""
}

func isQuoted(text string) bool { return strings.HasPrefix(text, "'") || strings.HasPrefix(text, `"`) }

// quoted reads the string whose opening quote comes next.
func (p *parser) quoted() string {
	rest := p.skipSpace()
	text, _, closed := strings.Cut(rest[1:], rest[:1])
	if !closed {
		p.fail("the string %.20s has no closing quote", rest)
	}
	p.at += len(text) + 2
	return text
}
