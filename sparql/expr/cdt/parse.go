package cdt

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/rdf"
)

// ParseList returns the elements of a cdt:List literal. A null is the zero Term, and a nested list or map a literal.
func ParseList(t rdf.Term) ([]rdf.Term, error) {
	if t.Datatype() != List {
		return nil, ErrIllFormed
	}
	p := parser{text: t.Value()}
	elements, _ := p.whole(List)
	return elements, p.err
}

// ParseMap returns the entries of a cdt:Map literal in the order of CompareKeys.
func ParseMap(t rdf.Term) ([]Entry, error) {
	if t.Datatype() != Map {
		return nil, ErrIllFormed
	}
	p := parser{text: t.Value()}
	_, entries := p.whole(Map)
	return entries, p.err
}

type parser struct {
	text      string
	at, depth int
	err       error

	// With relabel set, rewritten is the new text for text[:copied].
	relabel   func(string) string
	rewritten []byte
	copied    int
}

const whitespace = " \t\r\n"

// fail keeps the first error and skips the remaining text, which ends every loop.
func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
	p.at = len(p.text)
}

func (p *parser) require(condition bool) {
	if !condition {
		p.fail(ErrIllFormed)
	}
}

func (p *parser) skipSpace() {
	for p.at < len(p.text) && p.text[p.at] <= ' ' && strings.IndexByte(whitespace, p.text[p.at]) >= 0 {
		p.at++
	}
}

// adjacent takes token if it comes next.
func (p *parser) adjacent(token string) bool {
	found := strings.HasPrefix(p.text[p.at:], token)
	if found {
		p.at += len(token)
	}
	return found
}

// accept takes token if it comes next after any white space.
func (p *parser) accept(token string) bool {
	start := p.at
	p.skipSpace()
	if !p.adjacent(token) {
		p.at = start
		return false
	}
	return true
}

func (p *parser) span(belongs func(rune) bool) string {
	rest := p.text[p.at:]
	rest = rest[:len(rest)-len(strings.TrimLeftFunc(rest, belongs))]
	p.at += len(rest)
	return rest
}

func (p *parser) replace(start int, text string) {
	p.rewritten = append(append(p.rewritten, p.text[p.copied:start]...), text...)
	p.copied = p.at
}

func (p *parser) whole(datatype string) (elements []rdf.Term, entries []Entry) {
	if datatype == List {
		p.require(p.accept("["))
		p.items("]", func() { elements = append(elements, p.element()) })
	} else {
		p.require(p.accept("{"))
		entries = p.entries()
	}
	p.skipSpace()
	p.require(p.at == len(p.text))
	return elements, entries
}

func (p *parser) nested(read func()) {
	if p.depth++; p.depth > MaxDepth {
		p.fail(ErrTooDeep)
	} else {
		read()
	}
	p.depth--
}

func (p *parser) items(closer string, item func()) {
	p.nested(func() {
		if p.accept(closer) {
			return
		}
		for item(); p.accept(","); {
			item()
		}
		p.require(p.accept(closer))
	})
}

func (p *parser) entries() (entries []Entry) {
	p.items("}", func() {
		key := p.term()
		p.require(IsKey(key) && p.accept(":"))
		entries = append(entries, Entry{key, p.element()})
	})
	slices.SortFunc(entries, byKey)
	for i := 1; i < len(entries); i++ {
		p.require(entries[i-1].Key != entries[i].Key)
	}
	return entries
}

func (p *parser) element() rdf.Term {
	p.skipSpace()
	start := p.at
	switch {
	case start < len(p.text) && lexical.IsDigit(rune(p.text[start])):
		return p.number()
	case p.adjacent("null"):
		return rdf.Term{}
	case p.adjacent("["):
		p.items("]", func() { p.element() })
		return rdf.Literal(p.text[start:p.at], List)
	case p.adjacent("{"):
		p.entries()
		return rdf.Literal(p.text[start:p.at], Map)
	}
	t := p.term()
	if p.relabel != nil && p.err == nil {
		// A quoted list comes back unquoted, since quoting it again would double its escapes at every level.
		if changed := relabelAt(t, p.relabel, p.depth); changed != t {
			p.replace(start, changed.Value())
		}
	}
	return t
}

func (p *parser) term() (t rdf.Term) {
	p.skipSpace()
	switch {
	case p.adjacent("<<("):
		p.nested(func() {
			triple := rdf.Triple{Subject: p.term(), Predicate: p.term(), Object: p.term()}
			p.require((triple.Subject.IsIRI() || triple.Subject.IsBlank()) && triple.Predicate.IsIRI() && p.accept(")>>"))
			t = rdf.TripleTerm(triple)
		})
		return t
	case p.adjacent("<"):
		return rdf.IRI(p.iri())
	case p.adjacent("_:"):
		return p.blank()
	case p.adjacent("true"):
		return rdf.Literal("true", rdf.XSDBoolean)
	case p.adjacent("false"):
		return rdf.Literal("false", rdf.XSDBoolean)
	}
	if p.at < len(p.text) && (p.text[p.at] == '"' || p.text[p.at] == '\'') {
		for _, quote := range [...]string{`"""`, `'''`, `"`, `'`} {
			if p.adjacent(quote) {
				return p.literal(quote)
			}
		}
	}
	return p.number()
}

func (p *parser) number() rdf.Term {
	start := p.at
	length, datatype := lexical.Number(p.text[start:])
	p.at += length
	p.require(length > 0)
	return rdf.Literal(p.text[start:p.at], datatype)
}

func (p *parser) iri() string { return p.delimited(">", "<\"{}|^` \t\r\n") }

func (p *parser) literal(quote string) rdf.Term {
	forbidden := "\r\n"
	if len(quote) > 1 {
		forbidden = ""
	}
	text := p.delimited(quote, forbidden)
	switch {
	case p.accept("^^"):
		p.require(p.accept("<"))
		return rdf.Literal(text, p.iri())
	case p.accept("@"):
		tag := p.span(func(r rune) bool { return lexical.IsLetter(r) || lexical.IsDigit(r) || r == '-' })
		language, direction, directed := strings.Cut(tag, "--")
		p.require(language != "" && lexical.IsLetter(rune(language[0])) && !strings.HasSuffix(language, "-"))
		p.require(!directed || direction == "ltr" || direction == "rtl")
		return rdf.DirLangString(text, language, direction)
	}
	return rdf.String(text)
}

// delimited reads up to and past closer, and undoes escapes.
func (p *parser) delimited(closer, forbidden string) string {
	var unescaped []byte
	for start := p.at; p.at < len(p.text); {
		switch c := p.text[p.at]; {
		case c == closer[0] && p.adjacent(closer):
			return string(unescaped) + p.text[start:p.at-len(closer)]
		case c == '\\':
			unescaped = append(unescaped, p.text[start:p.at]...)
			unescaped = utf8.AppendRune(unescaped, p.escape())
			start = p.at
		case strings.IndexByte(forbidden, c) >= 0:
			p.fail(ErrIllFormed)
		default:
			p.at++
		}
	}
	p.fail(ErrIllFormed)
	return ""
}

func (p *parser) escape() rune {
	r, length := lexical.Unescape(p.text[p.at:])
	p.at += length
	p.require(length > 0)
	return r
}

func (p *parser) blank() rdf.Term {
	start := p.at - len("_:")
	label := p.span(func(r rune) bool { return lexical.IsPNChars(r) || r == '.' })
	p.require(label != "" && label[0] != '-' && label[0] != '.' && !strings.HasSuffix(label, "."))
	if p.relabel != nil && p.err == nil {
		p.replace(start, rdf.Blank(p.relabel(label)).String())
	}
	return rdf.Blank(unescapeLabel(label))
}

// unescapeLabel undoes what [rdf.Term.String] does to a label. Text that it would not have written stays as it is.
func unescapeLabel(written string) string {
	if written == "_-" {
		return ""
	}
	parts := strings.Split(written, "_-")
	label := []byte(parts[0])
	for _, part := range parts[1:] {
		c, err := strconv.ParseUint(part[:min(2, len(part))], 16, 8)
		if err != nil || len(part) < 2 {
			return written
		}
		label = append(append(label, byte(c)), part[2:]...)
	}
	if len(parts) > 1 && rdf.Blank(string(label)).String() != "_:"+written {
		return written
	}
	return string(label)
}
