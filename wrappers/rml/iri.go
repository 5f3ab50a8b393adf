package rml

import (
	"strings"
	"unicode/utf8"
)

// appendSafe appends text with all but its unreserved characters percent-encoded: those of RFC 3987, or of
// RFC 3986 if only ASCII may remain.
func appendSafe(b []byte, text string, ascii bool) []byte {
	const hex = "0123456789ABCDEF"
	for i := 0; i < len(text); {
		c := text[i]
		if isLetter(c) || isDigit(c) || c == '-' || c == '.' || c == '_' || c == '~' {
			b = append(b, c)
			i++
			continue
		}
		if r, size := utf8.DecodeRuneInString(text[i:]); !ascii && isUCSChar(r) {
			b = append(b, text[i:i+size]...)
			i += size
			continue
		}
		b = append(b, '%', hex[c>>4], hex[c&15])
		i++
	}
	return b
}

func isUCSChar(r rune) bool {
	return 0xA0 <= r && r <= 0xD7FF || 0xF900 <= r && r <= 0xFDCF || 0xFDF0 <= r && r <= 0xFFEF ||
		(0x10000 <= r && r < 0xE0000 || 0xE1000 <= r && r < 0xF0000) && r&0xFFFF <= 0xFFFD
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }

func hasScheme(iri string) bool {
	for i := range len(iri) {
		switch c := iri[i]; {
		case c == ':':
			return i > 0
		case isLetter(c), i > 0 && (isDigit(c) || c == '+' || c == '-' || c == '.'):
		default:
			return false
		}
	}
	return false
}

// fitsIRI reports whether every character of text may stand in an IRI, or in a URI if ascii is set.
func fitsIRI(text string, ascii bool) bool {
	for i := range len(text) {
		switch c := text[i]; c {
		case '<', '>', '"', '{', '}', '|', '^', '`', '\\', 0x7F:
			return false
		default:
			if c <= ' ' || ascii && c >= utf8.RuneSelf {
				return false
			}
		}
	}
	return true
}

// isLanguageTag checks the shape that BCP 47 gives tags. No language has a code of more than three letters.
func isLanguageTag(tag string) bool {
	first := true
	for subtag := range strings.SplitSeq(tag, "-") {
		shortest, longest := 1, 8
		private := len(tag) > 1 && (strings.EqualFold(subtag, "x") || strings.EqualFold(subtag, "i"))
		if first && !private {
			shortest, longest = 2, 3
		}
		if len(subtag) < shortest || len(subtag) > longest {
			return false
		}
		for i := range len(subtag) {
			if !isLetter(subtag[i]) && (first || !isDigit(subtag[i])) {
				return false
			}
		}
		first = false
	}
	return true
}
