package lexical

import (
	"strings"
	"unicode/utf8"
)

// IsAbsoluteIRI reports whether text starts with a scheme and a colon.
func IsAbsoluteIRI(text string) bool { return schemeLength(text) > 0 }

// schemeLength counts the scheme and its colon. It is 0 where there is none.
func schemeLength(text string) int {
	for i := range len(text) {
		switch c := text[i]; {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z':
		case i == 0:
			return 0
		case c == ':':
			return i + 1
		case '0' <= c && c <= '9', c == '+', c == '-', c == '.':
		default:
			return 0
		}
	}
	return 0
}

// IsNonIRIChar reports whether Turtle and SPARQL forbid a character between < and >.
func IsNonIRIChar(r rune) bool {
	switch r {
	case '<', '>', '"', '{', '}', '|', '^', '`', '\\':
		return true
	}
	return r <= ' '
}

var forbiddenBytes = func() (table [256]bool) {
	for c := range table {
		table[c] = IsNonIRIChar(rune(c))
	}
	return table
}()

// IsNonIRIByte is IsNonIRIChar for one byte of UTF-8. That is enough, since every forbidden character is ASCII.
func IsNonIRIByte(c byte) bool { return forbiddenBytes[c] }

// HasNonIRIChar reports whether text holds a character that IRIs forbid. It runs on every IRI of a reply,
// so it decodes nothing.
func HasNonIRIChar(text string) bool {
	for i := range len(text) {
		if IsNonIRIByte(text[i]) {
			return true
		}
	}
	return false
}

// IsValidIRI reports whether text is an absolute IRI that can stand between < and > as it is.
// That is the test of the RDF and SPARQL grammars, which is looser than RFC 3987.
func IsValidIRI(text string) bool {
	return IsAbsoluteIRI(text) && !HasNonIRIChar(text) && utf8.ValidString(text)
}

// ResolveIRI resolves a reference against a base as RFC 3986, section 5.2, says.
// An absolute reference comes back unchanged, and so does any reference when the base is "".
func ResolveIRI(base, reference string) string {
	if base == "" || IsAbsoluteIRI(reference) {
		return reference
	}
	b, r := splitIRI(base), splitIRI(reference)
	switch {
	case r.authority != "":
		r.path = removeDotSegments(r.path)
		return b.scheme + r.authority + r.path + r.query + r.fragment
	case r.path == "":
		r.path = b.path
		if r.query == "" {
			r.query = b.query
		}
	case r.path[0] == '/':
		r.path = removeDotSegments(r.path)
	case b.authority != "" && b.path == "":
		r.path = removeDotSegments("/" + r.path)
	default:
		r.path = removeDotSegments(b.path[:strings.LastIndexByte(b.path, '/')+1] + r.path)
	}
	return b.scheme + b.authority + r.path + r.query + r.fragment
}

// iriParts holds each component with its delimiter, so that an empty component differs from an absent one.
type iriParts struct{ scheme, authority, path, query, fragment string }

func splitIRI(text string) (p iriParts) {
	if at := strings.IndexByte(text, '#'); at >= 0 {
		text, p.fragment = text[:at], text[at:]
	}
	if at := strings.IndexByte(text, '?'); at >= 0 {
		text, p.query = text[:at], text[at:]
	}
	at := schemeLength(text)
	p.scheme, text = text[:at], text[at:]
	if strings.HasPrefix(text, "//") {
		end := len(text)
		if at := strings.IndexByte(text[2:], '/'); at >= 0 {
			end = at + 2
		}
		p.authority, text = text[:end], text[end:]
	}
	p.path = text
	return p
}

func removeDotSegments(path string) string {
	if !strings.HasPrefix(path, ".") && !strings.Contains(path, "/.") {
		return path
	}
	var kept []string // each segment with its leading slash
	for path != "" {
		end := len(path)
		if at := strings.IndexByte(path[1:], '/'); at >= 0 {
			end = at + 1
		}
		segment := path[:end]
		path = path[end:]
		switch segment {
		case ".", "..":
			path = strings.TrimPrefix(path, "/")
		case "/.", "/..":
			if segment == "/.." && len(kept) > 0 {
				kept = kept[:len(kept)-1]
			}
			if path == "" {
				path = "/"
			}
		default:
			kept = append(kept, segment)
		}
	}
	return strings.Join(kept, "")
}
