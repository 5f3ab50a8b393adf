package fno

import (
	"crypto/md5" //nolint:gosec // Mappings make keys with it.
	"crypto/rand"
	"crypto/sha1" //nolint:gosec // The same.
	"crypto/sha256"
	"fmt"
	"html"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"github.com/fedquery/fedquery/rdf"
)

func textFunctions() library {
	sub := parameter("string_sub", "param_string_sub")
	mode := parameter("modeParameter", "modeParam")
	change := func(f func(string) string, p Parameter) func() Function {
		return each(func(args []rdf.Term) ([]rdf.Term, error) { return text(f(args[0].Value())) }, p)
	}
	test := func(f func(s, sub string) bool) func() Function {
		return each(func(args []rdf.Term) ([]rdf.Term, error) {
			return boolean(f(args[0].Value(), args[1].Value()))
		}, value, sub)
	}
	find := func(f func(s, sub string) int) func() Function {
		return each(func(args []rdf.Term) ([]rdf.Term, error) {
			at := f(args[0].Value(), args[1].Value())
			if at > 0 {
				at = utf8.RuneCountInString(args[0].Value()[:at])
			}
			return integer(at)
		}, value, sub)
	}
	digest := func(f func([]byte) any) func() Function {
		return change(func(s string) string { return fmt.Sprintf("%x", f([]byte(s))) }, value)
	}
	concat := func(args []rdf.Term) ([]rdf.Term, error) {
		return text(args[0].Value() + args[2].Value() + args[1].Value())
	}
	return library{
		GREL + "toUpperCase":         change(upper, value),
		GREL + "toLowerCase":         change(lower, value),
		GREL + "string_toTitlecase":  change(title, value),
		GREL + "string_trim":         change(strings.TrimSpace, value),
		GREL + "string_strip":        change(strings.TrimSpace, value),
		GREL + "string_toString":     change(func(s string) string { return s }, anyValue),
		GREL + "string_startsWith":   test(strings.HasPrefix),
		GREL + "string_endsWith":     test(strings.HasSuffix),
		GREL + "string_contains":     test(strings.Contains),
		GREL + "string_indexOf":      find(strings.Index),
		GREL + "string_lastIndexOf":  find(strings.LastIndex),
		GREL + "string_substring":    each(substring, value, from, to),
		GREL + "string_replaceChars": each(replaceChars, value, findText, replacement),
		GREL + "escape":              each(escape, value, mode),
		GREL + "string_unescape":     each(unescape, value, mode),
		GREL + "string_md5":          digest(func(b []byte) any { return md5.Sum(b) }),  //nolint:gosec // As above.
		GREL + "string_sha1":         digest(func(b []byte) any { return sha1.Sum(b) }), //nolint:gosec // As above.
		Morph + "hash":               digest(func(b []byte) any { return sha256.Sum256(b) }),
		GREL + "string_length": each(func(args []rdf.Term) ([]rdf.Term, error) {
			return integer(utf8.RuneCountInString(args[0].Value()))
		}, value),
		GREL + "string_chomp": each(func(args []rdf.Term) ([]rdf.Term, error) {
			return text(strings.TrimSuffix(args[0].Value(), args[1].Value()))
		}, value, separator),
		IDLab + "concat": each(concat, str, parameter("otherStr"), optional(parameter("delimiter"))),
		Morph + "concat": each(concat, parameter("valueParameter1", "valueParam1"), value2,
			optional(separator)),
		IDLab + "slugify":          change(slug, str),
		IDLab + "toUpperCaseURL":   change(upperURL, str),
		IDLab + "alwaysReturnsABC": each(func([]rdf.Term) ([]rdf.Term, error) { return text("ABC") }),
		IDLab + "random":           randomUUID,
		Morph + "uuid":             randomUUID,
	}
}

// upper and lower follow Unicode's full rules, as Java and Python do, so that ß becomes SS.
func upper(s string) string {
	if utf8.RuneCountInString(s) == len(s) {
		return strings.ToUpper(s)
	}
	return cases.Upper(language.Und).String(s)
}

func lower(s string) string {
	if utf8.RuneCountInString(s) == len(s) {
		return strings.ToLower(s)
	}
	return cases.Lower(language.Und).String(s)
}

func title(s string) string {
	first := true
	return strings.Map(func(r rune) rune {
		if first {
			r = unicode.ToTitle(r)
		}
		first = unicode.IsSpace(r)
		return r
	}, lower(s))
}

func upperURL(s string) string {
	if s = upper(s); strings.HasPrefix(s, "HTTP://") {
		return s
	}
	return "http://" + s
}

// slug keeps the ASCII letters and digits, without their accents, and joins their runs with dashes.
func slug(s string) string {
	plain := strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(s))
	between := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.Join(strings.FieldsFunc(plain, between), "-")
}

func substring(args []rdf.Term) ([]rdf.Term, error) {
	characters := []rune(args[0].Value())
	start, end, err := bounds(len(characters), args[1], args[2])
	if err != nil || start > len(characters) {
		return nil, err
	}
	return text(string(characters[start:end]))
}

func replaceChars(args []rdf.Term) ([]rdf.Term, error) {
	old, with := []rune(args[1].Value()), []rune(args[2].Value())
	if len(old) != len(with) {
		return nil, usagef("%q and %q must have as many characters", string(old), string(with))
	}
	return text(strings.Map(func(r rune) rune {
		for i := range old {
			if old[i] == r {
				return with[i]
			}
		}
		return r
	}, args[0].Value()))
}

var (
	htmlEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")
	// urlRepairs makes Go's escaping that of JavaScript's encodeURIComponent.
	urlRepairs = strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")
)

func escape(args []rdf.Term) ([]rdf.Term, error) {
	switch s := args[0].Value(); strings.ToLower(args[1].Value()) {
	case "html":
		return text(htmlEscapes.Replace(s))
	case "xml":
		return text(strings.ReplaceAll(htmlEscapes.Replace(s), "'", "&apos;"))
	case "url":
		return text(urlRepairs.Replace(url.QueryEscape(s)))
	}
	return nil, usagef("the mode %.80q is not html, xml or url", args[1].Value())
}

func unescape(args []rdf.Term) ([]rdf.Term, error) {
	switch s := args[0].Value(); strings.ToLower(args[1].Value()) {
	case "html", "xml":
		return text(html.UnescapeString(s))
	case "url":
		decoded, err := url.QueryUnescape(s)
		if err != nil || !utf8.ValidString(decoded) {
			return nil, fmt.Errorf("%.80q is not percent-encoded UTF-8", s)
		}
		return text(decoded)
	}
	return nil, usagef("the mode %.80q is not html, xml or url", args[1].Value())
}

func randomUUID() Function {
	seed := rand.Text()
	return Function{Unstable: true, Apply: func(arguments Arguments) ([]rdf.Term, error) {
		b := sha256.Sum256([]byte(seed + arguments(0)[0].Value()))
		b[6], b[8] = b[6]&0x0F|0x40, b[8]&0x3F|0x80
		return text(fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:16]))
	}}
}
