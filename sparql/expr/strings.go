package expr

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"math"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

func stringFunctions() table {
	ofText := func(f func(site call, a value) value) function {
		return ternary(1, 1, func(site call, a, _, _ value) value {
			if !a.isText() {
				return value{}
			}
			return f(site, a)
		})
	}
	mapping := func(f func(string) string) function {
		return ofText(func(_ call, a value) value { return a.withText(f(a.text())) })
	}
	test := func(f func(text, part string) bool) function {
		return ofCompatible(func(a value, part string) value { return booleanValue(f(a.text(), part)) })
	}
	return table{
		"STRLEN":    ofText(func(_ call, a value) value { return integerValue(utf8.RuneCountInString(a.text())) }),
		"SUBSTR":    ternary(2, 3, substring),
		"UCASE":     mapping(func(s string) string { return changeCase(s, strings.ToUpper, cases.Upper) }),
		"LCASE":     mapping(func(s string) string { return changeCase(s, strings.ToLower, cases.Lower) }),
		"STRSTARTS": test(strings.HasPrefix),
		"STRENDS":   test(strings.HasSuffix),
		"CONTAINS":  test(strings.Contains),
		"STRBEFORE": ofCompatible(func(a value, part string) value {
			if before, _, found := strings.Cut(a.text(), part); found {
				return a.withText(before)
			}
			return stringValue("")
		}),
		"STRAFTER": ofCompatible(func(a value, part string) value {
			if _, after, found := strings.Cut(a.text(), part); found {
				return a.withText(after)
			}
			return stringValue("")
		}),
		"ENCODE_FOR_URI": ofText(func(site call, a value) value {
			return site.built(rdf.String(strings.ReplaceAll(url.QueryEscape(a.text()), "+", "%20")), nil)
		}),
		"CONCAT":      variadic(0, anyNumber, concat),
		"LANGMATCHES": binary(languageMatches),
		"REGEX":       {2, 3, compileRegex},
		"REPLACE":     {3, 4, compileReplace},
		"MD5":         hashing(md5.New),
		"SHA1":        hashing(sha1.New),
		"SHA256":      hashing(sha256.New),
		"SHA384":      hashing(sha512.New384),
		"SHA512":      hashing(sha512.New),

		fnNamespace + "concat": variadic(0, anyNumber, func(args []rdf.Term) (rdf.Term, error) {
			for i, arg := range args {
				args[i] = castToString(value{term: arg}).term
			}
			return concat(args)
		}),
		fnNamespace + "normalize-space": mapping(func(s string) string {
			return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(whitespace, r) }), " ")
		}),
	}
}

// ofCompatible makes a function of two strings, of which the second has the first's language or none.
func ofCompatible(f func(a value, part string) value) function {
	return binary(func(a, b value) value {
		sameTag := a.term.Language() == b.term.Language() && a.term.Direction() == b.term.Direction()
		if a.isText() && (b.isSimple() || b.isText() && sameTag) {
			return f(a, b.text())
		}
		return value{}
	})
}

// changeCase needs Unicode's full mappings, by which ß becomes SS, only beyond ASCII.
func changeCase(text string, ascii func(string) string, full func(language.Tag, ...cases.Option) cases.Caser) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return full(language.Und).String(text)
	}
	return ascii(text)
}

// substring keeps the characters whose position, counted from 1, is at least start and less than start + length.
func substring(_ call, text, start, length value) value {
	if !text.isText() || !start.asNumber().Valid() || !length.isError() && !length.asNumber().Valid() {
		return value{}
	}
	first, end := start.asNumber().Round().Float64(), math.Inf(1)
	if !length.isError() {
		end = first + length.asNumber().Round().Float64()
	}
	if !(first < end) { // NaN too
		return text.withText("")
	}
	s := text.text()
	from, to, position := len(s), len(s), 1.0
	for at := range s {
		if position >= first {
			from = min(from, at)
		}
		if position >= end {
			to = at
			break
		}
		position++
	}
	return text.withText(s[from:to])
}

func concat(args []rdf.Term) (rdf.Term, error) {
	var text strings.Builder
	size := 0
	for _, arg := range args {
		size += len(arg.Value())
	}
	text.Grow(size)
	var language, direction string
	for i, arg := range args {
		switch {
		case !(value{term: arg}).isText():
			return rdf.Term{}, xsd.ErrUndefined
		case i == 0:
			language, direction = arg.Language(), arg.Direction()
		case arg.Language() != language || arg.Direction() != direction:
			language = ""
		}
		text.WriteString(arg.Value())
	}
	return rdf.DirLangString(text.String(), language, direction), nil
}

func languageMatches(tagValue, rangeValue value) value {
	if !tagValue.isSimple() || !rangeValue.isSimple() {
		return value{}
	}
	tag, wanted := tagValue.text(), rangeValue.text()
	if wanted == "*" {
		return booleanValue(tag != "")
	}
	if len(tag) > len(wanted) && tag[len(wanted)] == '-' {
		tag = tag[:len(wanted)]
	}
	return booleanValue(strings.EqualFold(tag, wanted))
}

func hashing(newHash func() hash.Hash) function {
	return unary(func(a value) value {
		if !a.isSimple() {
			return value{}
		}
		h := newHash()
		h.Write([]byte(a.text()))
		return stringValue(hex.EncodeToString(h.Sum(nil)))
	})
}
