package lexical

import (
	"strings"
	"unicode/utf8"
)

// The datatypes that have a short form. Package rdf, which also names them, imports this one.
const (
	xsd        = "http://www.w3.org/2001/XMLSchema#"
	xsdInteger = xsd + "integer"
	xsdDecimal = xsd + "decimal"
	xsdDouble  = xsd + "double"
	xsdBoolean = xsd + "boolean"
)

// Abbreviate writes an IRI as a prefixed name, given namespaces by prefix. The longest namespace wins, then the
// prefix that sorts first. It gives up on a local name that would need a backslash, since not every server reads those.
func Abbreviate(iri string, prefixes map[string]string) (name string, ok bool) {
	var best string
	longest := 0
	for prefix, namespace := range prefixes {
		better := len(namespace) > longest || len(namespace) == longest && prefix < best
		if better && strings.HasPrefix(iri, namespace) && isPlainLocalName(iri[len(namespace):]) && IsPrefix(prefix) {
			best, longest = prefix, len(namespace)
		}
	}
	if longest == 0 {
		return "", false
	}
	return best + ":" + iri[longest:], true
}

// IsPrefix reports whether text can stand before the colon of a prefixed name. The empty text can.
func IsPrefix(text string) bool { return isName(text, IsPNCharsBase) }

func isPlainLocalName(text string) bool {
	return isName(text, func(r rune) bool { return IsPNCharsU(r) || IsDigit(r) })
}

func isName(text string, canStart func(rune) bool) bool {
	for i, r := range text {
		if i == 0 && !canStart(r) || r != '.' && !IsPNChars(r) {
			return false
		}
	}
	return !strings.HasSuffix(text, ".") && utf8.ValidString(text)
}

// Number measures the INTEGER, DECIMAL or DOUBLE, with or without a sign, at the start of text, and returns its
// datatype. The length is 0 where there is none.
func Number[T string | []byte](text T) (length int, datatype string) {
	skipSign := func(at int) int {
		if at < len(text) && (text[at] == '+' || text[at] == '-') {
			return at + 1
		}
		return at
	}
	skipDigits := func(at int) int {
		for at < len(text) && IsDigit(rune(text[at])) {
			at++
		}
		return at
	}
	start := skipSign(0)
	end := skipDigits(start)
	if end > start {
		length, datatype = end, xsdInteger
	}
	if end < len(text) && text[end] == '.' {
		point := end
		if end = skipDigits(point + 1); end > point+1 {
			length, datatype = end, xsdDecimal
		}
	}
	if length > 0 && end < len(text) && (text[end] == 'e' || text[end] == 'E') {
		start = skipSign(end + 1)
		if end = skipDigits(start); end > start {
			return end, xsdDouble
		}
	}
	return length, datatype
}

// IsBare reports whether a literal reads back as the same term when written without quotes, as 5, 1.5, 1e3 and true do.
func IsBare(text, datatype string) bool {
	if datatype == xsdBoolean {
		return text == "true" || text == "false"
	}
	length, implied := Number(text)
	return length > 0 && length == len(text) && implied == datatype
}
