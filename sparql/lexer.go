package sparql

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/fedquery/fedquery/internal/lexical"
)

type tokenKind uint8

const (
	tokenEnd      tokenKind = iota
	tokenFault              // text is the message
	tokenSign               // punctuation or an operator
	tokenWord               // text is in upper case, except for "a"
	tokenIRI                // text is not yet resolved
	tokenName               // text is the local name, and detail the prefix
	tokenBlank              // text is the label
	tokenVariable           // text is the name
	tokenString             // text has its escapes decoded
	tokenNumber             // detail is the datatype
	tokenLanguage           // text is all that follows "@"
)

type token struct {
	kind         tokenKind
	text, detail string
	start, end   int
}

// lexer cuts valid UTF-8 into tokens. As in SPARQL 1.2, \u escapes count only in strings and IRIs.
type lexer struct {
	text string
	at   int
	// colonless is where the last search for a prefix's colon gave up. It keeps "true-true-…" linear.
	colonless int
}

// signs has each sign before those that it starts with.
var signs = [...]string{
	"<<(", ")>>", "<<", ">>", "{|", "|}", "||", "&&", "^^", "!=", "<=", ">=",
	".", "(", ")", "{", "}", ";", ",", "[", "]", "=", "<", ">", "!", "+", "-", "*", "/", "|", "^", "?", "~",
}

func (l *lexer) next() token {
	l.skipSpace()
	if l.at == len(l.text) {
		return token{start: l.at, end: l.at}
	}
	start := l.at
	t := l.scan()
	if t.kind != tokenFault {
		t.start, t.end = start, l.at
	}
	return t
}

func (l *lexer) skipSpace() {
	for l.at < len(l.text) {
		switch l.text[l.at] {
		case ' ', '\t', '\r', '\n':
			l.at++
		case '#':
			l.at = l.span(l.at, func(r rune) bool { return r != '\n' && r != '\r' })
		default:
			return
		}
	}
}

func (l *lexer) scan() token {
	rest := l.text[l.at:]
	first := l.runeAt(l.at)
	switch {
	case first == '<':
		if t, ok := l.iri(); ok {
			return t
		}
	case (first == '?' || first == '$') && startsName(l.runeAt(l.at+1)):
		return l.take(tokenVariable, l.at+1, l.span(l.at+1, continuesVariable))
	case first == '"' || first == '\'':
		return l.quoted()
	case first == '@':
		return l.take(tokenLanguage, l.at+1, l.span(l.at+1, func(r rune) bool { return r == '-' || continuesWord(r) }))
	case strings.HasPrefix(rest, "_:"):
		if !startsName(l.runeAt(l.at + 2)) {
			return fault(l.at, "a blank node needs a label after _:")
		}
		return l.take(tokenBlank, l.at+2, l.dottedName(l.at+2))
	case first == ':' || lexical.IsPNCharsBase(first):
		return l.nameOrWord()
	}
	if length, datatype := lexical.Number(rest); length > 0 {
		l.at += length
		return token{kind: tokenNumber, text: rest[:length], detail: datatype}
	}
	for _, sign := range signs {
		if sign[0] == rest[0] && strings.HasPrefix(rest, sign) {
			return l.take(tokenSign, l.at, l.at+len(sign))
		}
	}
	return fault(l.at, "unexpected character %q (%U)%s", first, first, characterAdvice(first))
}

func (l *lexer) take(kind tokenKind, start, end int) token {
	l.at = end
	return token{kind: kind, text: l.text[start:end]}
}

func fault(at int, format string, args ...any) token {
	return token{kind: tokenFault, text: fmt.Sprintf(format, args...), start: at, end: at}
}

// runeAt returns 0 at the end of the text.
func (l *lexer) runeAt(at int) rune {
	if at >= len(l.text) {
		return 0
	}
	r, _ := utf8.DecodeRuneInString(l.text[at:])
	return r
}

// span returns the end of the run of characters that starts at from and that accept takes.
func (l *lexer) span(from int, accept func(rune) bool) int {
	for i, r := range l.text[from:] {
		if !accept(r) {
			return from + i
		}
	}
	return len(l.text)
}

func startsName(r rune) bool        { return lexical.IsPNCharsU(r) || lexical.IsDigit(r) }
func continuesVariable(r rune) bool { return r != '-' && lexical.IsPNChars(r) }
func continuesWord(r rune) bool     { return lexical.IsLetter(r) || lexical.IsDigit(r) }

func isVariableName(name string) bool {
	for i, r := range name {
		if i == 0 && !startsName(r) || !continuesVariable(r) {
			return false
		}
	}
	return name != "" && utf8.ValidString(name)
}

// dottedName returns the end of a name that may hold dots but not end in one.
func (l *lexer) dottedName(from int) int {
	end := l.span(from, func(r rune) bool { return r == '.' || lexical.IsPNChars(r) })
	return from + len(strings.TrimRight(l.text[from:end], "."))
}

func (l *lexer) nameOrWord() token {
	if l.at >= l.colonless {
		end := l.dottedName(l.at)
		if l.runeAt(end) == ':' {
			prefix := l.text[l.at:end]
			l.at = end + 1
			return token{kind: tokenName, text: l.localName(), detail: prefix}
		}
		l.colonless = end
	}
	t := l.take(tokenWord, l.at, l.span(l.at, continuesVariable))
	if t.text != "a" {
		t.text = strings.ToUpper(t.text)
	}
	return t
}

func (l *lexer) localName() string {
	start := l.at
	for at := start; ; {
		switch r := l.runeAt(at); {
		case r == '\\' && lexical.IsLocalEscape(l.runeAt(at+1)):
			at += 2
		case r == '%' && lexical.IsHex(l.runeAt(at+1)) && lexical.IsHex(l.runeAt(at+2)):
			at += 3
		case r == ':' || startsName(r) || at > start && lexical.IsPNChars(r):
			at += utf8.RuneLen(r)
		case r == '.' && at > start:
			at++
			continue // a dot belongs to the name only if more follows
		default:
			return strings.ReplaceAll(l.text[start:l.at], `\`, "")
		}
		l.at = at
	}
}

// iri reports false where "<" does not open an IRI, and so is an operator.
func (l *lexer) iri() (token, bool) {
	end := l.span(l.at+1, func(r rune) bool { return r == '\\' || !lexical.IsNonIRIChar(r) })
	if l.runeAt(end) != '>' {
		return token{}, false
	}
	start := l.at
	t := l.unescaped(tokenIRI, start+1, end)
	if t.kind == tokenIRI && lexical.HasNonIRIChar(t.text) {
		return fault(start, "an escape in this IRI stands for a character that no IRI may hold; percent-encode it"), true
	}
	l.at = end + 1
	return t, true
}

func (l *lexer) quoted() token {
	quote := l.text[l.at : l.at+1]
	if long := strings.Repeat(quote, 3); strings.HasPrefix(l.text[l.at:], long) {
		quote = long
	}
	start := l.at + len(quote)
	for at := start; at < len(l.text); at++ {
		switch c := l.text[at]; {
		case c == '\\':
			at++
		case c == quote[0] && strings.HasPrefix(l.text[at:], quote):
			l.at = at + len(quote)
			return l.unescaped(tokenString, start, at)
		case len(quote) == 1 && (c == '\n' || c == '\r'):
			return fault(l.at, "this string has no closing %s on its line; a string of several lines needs three quotes", quote)
		}
	}
	return fault(l.at, "this string has no closing %s", quote)
}

func (l *lexer) unescaped(kind tokenKind, start, end int) token {
	text := l.text[start:end]
	if !strings.Contains(text, `\`) {
		return token{kind: kind, text: text}
	}
	var decoded []byte
	for at := 0; at < len(text); {
		if text[at] != '\\' {
			decoded = append(decoded, text[at])
			at++
			continue
		}
		r, length := lexical.Unescape(text[at:])
		switch {
		case length == 0 && strings.HasPrefix(strings.ToLower(text[at:]), `\u`):
			return fault(start+at, `\u takes four hexadecimal digits and \U eight, for a character that is not a surrogate`)
		case length <= 2 && kind == tokenIRI:
			return fault(start+at, `a backslash in an IRI must start a \u or \U escape`)
		case length == 0:
			return fault(start+at, `unknown escape; write \\ for a backslash, in a regular expression too`)
		}
		decoded = utf8.AppendRune(decoded, r)
		at += length
	}
	return token{kind: kind, text: string(decoded)}
}
