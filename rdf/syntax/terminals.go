package syntax

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/rdf"
)

const notUTF8 = "the text is not UTF-8; save the file as UTF-8"

// next moves over white space and comments and returns the byte that follows. Inside a statement of N-Triples or
// N-Quads it stops at the end of the line.
func (p *parser) next() int {
	for inComment := false; ; p.at++ {
		if p.at >= windowSize && p.reader != nil {
			p.release()
		}
		switch c := p.peek(0); c {
		case ' ', '\t':
		case '\n', '\r':
			if p.withinLine {
				return c
			}
			inComment = false
		case '#':
			inComment = true
		default:
			if !inComment || c == endOfInput {
				return c
			}
		}
	}
}

// accept moves over the given punctuation if it comes next.
func (p *parser) accept(mark string) bool {
	if p.next() != int(mark[0]) || !p.lookingAt(mark) {
		return false
	}
	p.advance(len(mark))
	return true
}

func (p *parser) expect(mark, purpose string) {
	if !p.accept(mark) {
		p.expected(fmt.Sprintf("%q %s", mark, purpose))
	}
}

func (p *parser) expected(what string) {
	found := "the end of the input"
	switch c := p.next(); c {
	case endOfInput:
	case '\n', '\r':
		found = "the end of the line"
	default:
		if _, size := p.peekRune(0); size == 0 {
			p.fail(0, notUTF8)
		}
		text := p.ahead(40)
		if end := bytes.IndexAny(text, " \t\r\n"); end >= 0 {
			text = text[:end]
		}
		found = "'" + strings.ToValidUTF8(string(text), "") + "'"
		if strings.ContainsFunc(found, func(r rune) bool { return !unicode.IsPrint(r) }) {
			found = fmt.Sprintf("%+q", text)
		}
	}
	p.fail(0, "expected %s, found %s", what, found)
}

// plainInIRI marks the bytes that an IRI takes without a second look.
var plainInIRI = func() (plain [256]bool) {
	for c := range utf8.RuneSelf {
		plain[c] = !lexical.IsNonIRIChar(rune(c))
	}
	return plain
}()

// iriRef reads <...> and resolves it.
func (p *parser) iriRef() string {
	start := p.at
	p.advance(1)
	p.text = p.text[:0]
	for {
		rest := p.window[p.at:]
		n := 0
		for n < len(rest) && plainInIRI[rest[n]] {
			n++
		}
		if text, ok := p.cut(start+1, n, '>'); ok {
			return p.resolve(text, start)
		}
		p.text = append(p.text, p.take(n)...)
		var r rune
		var size int
		switch c := p.peek(0); {
		case c == '>':
			p.advance(1)
			return p.resolve(string(p.text), start)
		case c == endOfInput, c == '\n', c == '\r':
			p.failAt(start, `this IRI has no closing ">"`)
			return ""
		case c == '\\' && (p.peek(1) == 'u' || p.peek(1) == 'U'):
			r, size = p.escape()
		default:
			r, size = p.character()
		}
		if lexical.IsNonIRIChar(r) && !p.options.Lenient {
			p.fail(0, "an IRI cannot hold %q; write it as %%%02X", r, r)
		}
		p.text = utf8.AppendRune(p.text, r)
		p.advance(size)
	}
}

// cut saves the copying of a token that has no escape. If the next n bytes are all of its text, which begins at
// start, it returns them and moves over them and the closing mark.
func (p *parser) cut(start, n int, closing byte) (text string, ok bool) {
	end := start + n
	if p.at != start || end >= len(p.shared) || p.shared[end] != closing {
		return "", false
	}
	p.at = end + 1
	return p.shared[start:end], true
}

func (p *parser) resolve(reference string, start int) string {
	switch {
	case lexical.IsAbsoluteIRI(reference), p.options.Lenient && p.base == "":
		return reference
	case p.isLineBased() && !p.options.Lenient:
		p.failAt(start, "%s takes only absolute IRIs, such as <http://example.org/a>", p.format)
	case p.base == "":
		p.failAt(start, "the IRI <%s> is relative and there is no base; write it in full or declare a BASE", reference)
	}
	return lexical.ResolveIRI(p.base, reference)
}

// character returns the next character without moving over it.
func (p *parser) character() (r rune, size int) {
	if r, size = p.peekRune(0); size == 0 {
		p.peek(utf8.UTFMax - 1) // A read error that cut the character short comes first.
		p.fail(0, notUTF8)
	}
	return r, size
}

// escape decodes the escape that comes next without moving over it.
func (p *parser) escape() (r rune, size int) {
	const pairLength = len(`\uD83C\uDCA1`)
	text := string(p.ahead(pairLength))
	if r, size = lexical.Unescape(text); size > 0 {
		return r, size
	}
	var high, low rune
	n, _ := fmt.Sscanf(text, `\u%4x\u%4x`, &high, &low)
	if r = utf16.DecodeRune(high, low); r != unicode.ReplacementChar && p.options.Lenient {
		return r, pairLength
	}
	p.peek(pairLength - 1) // A read error that cut the escape short comes first.
	if n > 0 && utf16.IsSurrogate(high) {
		p.fail(0, `an escape cannot stand for a surrogate; write the character itself, or \U and eight digits`)
	}
	p.fail(0, `this is not a valid escape; write a backslash as \\`)
	return 0, 0
}

// quoted reads a string in any of the four kinds of quotes.
func (p *parser) quoted() string {
	start, quote := p.at, byte(p.peek(0))
	marks := 1
	isTriple := func() bool { return p.peek(1) == int(quote) && p.peek(2) == int(quote) }
	if !p.isLineBased() && isTriple() {
		marks = 3
	}
	p.advance(marks)
	p.text = p.text[:0]
	for {
		rest := p.window[p.at:]
		n := 0
		for n < len(rest) && rest[n] >= ' ' && rest[n] < utf8.RuneSelf && rest[n] != quote && rest[n] != '\\' {
			n++
		}
		if text, ok := p.cut(start+1, n, quote); ok {
			return text
		}
		p.text = append(p.text, p.take(n)...)
		var r rune
		var size int
		switch c := p.peek(0); {
		case c == int(quote) && (marks == 1 || isTriple()):
			p.advance(marks)
			return string(p.text)
		case c == endOfInput:
			p.failAt(start, "this string has no closing quote")
			return ""
		case marks == 1 && (c == '\n' || c == '\r'):
			p.failAt(start, `this string has no closing quote on its line; write a line break as \n`)
			return ""
		case c == '\\':
			r, size = p.escape()
		default:
			r, size = p.character()
		}
		p.text = utf8.AppendRune(p.text, r)
		p.advance(size)
	}
}

// languageTag reads @tag or @tag--direction.
func (p *parser) languageTag() (language, direction string) {
	start, n := p.at, 1
	for c := rune(p.peek(n)); lexical.IsLetter(c) || lexical.IsDigit(c) || c == '-' || c == '_'; c = rune(p.peek(n)) {
		n++
	}
	language, direction, directed := strings.Cut(strings.TrimPrefix(string(p.take(n)), "@"), "--")
	switch {
	case language == "", !p.options.Lenient && !lexical.IsLanguageTag(language):
		p.failAt(start, "%q is not a language tag, such as en or pt-BR", language)
	case directed && !isDirection(direction):
		p.failAt(start, "a base direction is --ltr or --rtl, not --%s", direction)
	}
	return language, direction
}

// nameEnd returns the distance to the end of the run of name characters that starts at the given distance.
// A name holds dots, but does not end in one.
func (p *parser) nameEnd(from int) int {
	for end := from; ; {
		r, size := p.peekRune(from)
		if r != '.' && !lexical.IsPNChars(r) {
			return end
		}
		if from += size; r != '.' {
			end = from
		}
	}
}

// wordLength measures the keyword or prefix that comes next.
func (p *parser) wordLength() int {
	if r, _ := p.peekRune(0); !lexical.IsPNCharsBase(r) {
		return 0
	}
	return p.nameEnd(0)
}

// keyword returns the word that comes next, unless it is a prefix, without moving over it.
func (p *parser) keyword() []byte {
	if n := p.wordLength(); p.peek(n) != ':' {
		return p.ahead(n)
	}
	return nil
}

func (p *parser) blankLabel() rdf.Term {
	p.advance(len("_:"))
	if r, _ := p.peekRune(0); !lexical.IsPNCharsU(r) && !lexical.IsDigit(r) {
		p.fail(0, `a blank node's label starts with a letter, a digit or "_"`)
	}
	label := string(p.take(p.nameEnd(0)))
	if p.keepLabels {
		return rdf.Blank(p.blanks.prefix + label)
	}
	return p.blanks.labelled(label)
}

// prefixedName reads a name whose prefix has the given length.
func (p *parser) prefixedName(prefixLength int) string {
	prefix := p.ahead(prefixLength)
	namespace, declared := p.prefixes[string(prefix)]
	if !declared {
		p.fail(0, "the prefix %s: is not declared; add a line PREFIX %[1]s: <...> before it is used", prefix)
	}
	p.advance(prefixLength + 1)
	p.text = append(p.text[:0], namespace...)
	end, textEnd := 0, len(p.text)
	for n := 0; ; {
		r, size := p.peekRune(n)
		switch {
		case r == ':', lexical.IsPNCharsU(r), lexical.IsDigit(r), n > 0 && (r == '.' || lexical.IsPNChars(r)):
			p.text = utf8.AppendRune(p.text, r)
		case r == '%':
			if !lexical.IsHex(rune(p.peek(n+1))) || !lexical.IsHex(rune(p.peek(n+2))) {
				p.fail(n, `in a prefixed name, two hexadecimal digits follow "%%"`)
			}
			p.text = append(p.text, '%')
		case r == '\\':
			escaped := rune(p.peek(n + 1))
			if !lexical.IsLocalEscape(escaped) {
				p.fail(n, "a prefixed name cannot hold this escape; write the IRI in full, between < and >")
			}
			p.text, size = append(p.text, byte(escaped)), 2
		default:
			p.advance(end)
			return string(p.text[:textEnd])
		}
		if n += size; r != '.' {
			end, textEnd = n, len(p.text)
		}
	}
}

// number reads a bare number, and returns the zero Term if none comes next.
func (p *parser) number() rdf.Term {
	n := 0
	for c := rune(p.peek(n)); lexical.IsDigit(c) || strings.ContainsRune("+-.eE", c); c = rune(p.peek(n)) {
		n++
	}
	n, datatype := lexical.Number(p.ahead(n))
	if n == 0 {
		return rdf.Term{}
	}
	return rdf.Literal(string(p.take(n)), datatype)
}
