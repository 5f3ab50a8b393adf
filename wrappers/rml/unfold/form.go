package unfold

import (
	"net/url"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml"
)

// class is what two terms must share, besides their text, to be equal.
type class struct {
	kind                          rdf.Kind
	datatype, language, direction string
	// row marks the blank nodes that stand for rows, and so equal none that is made of data.
	row bool
}

// rowMark starts the label of a blank node that stands for a row.
const rowMark = "\x1f"

var stringClass = class{kind: rdf.KindLiteral, datatype: rdf.XSDString}

func classOf(term rdf.Term) class {
	return class{term.Kind(), term.Datatype(), term.Language(), term.Direction(),
		term.IsBlank() && strings.HasPrefix(term.Value(), rowMark)}
}

func (c class) term(text string) rdf.Term {
	switch {
	case c.kind == rdf.KindIRI:
		return rdf.IRI(text)
	case c.kind == rdf.KindBlank:
		return rdf.Blank(text)
	case c.language != "":
		return rdf.DirLangString(text, c.language, c.direction)
	}
	return rdf.Literal(text, c.datatype)
}

// form is a way to build a term from values, none of which is null. Without values it is a constant.
type form struct {
	class
	// texts stand around the values, and are one more.
	texts    []string
	values   []*Expr
	encoding rml.Encoding
	// base, unless "", is put before an IRI that turns out to be relative.
	base string
	// tag gives the language or, if the class has a datatype, the datatype. Only a scan can read such a form.
	tag *form
}

func constantForm(term rdf.Term) form {
	return form{class: classOf(term), texts: []string{term.Value()}}
}

func literalForm(datatype string, value *Expr) form {
	return form{class: class{kind: rdf.KindLiteral, datatype: datatype}}.of(value)
}

// of returns the form of the same class whose whole text is one value.
func (f form) of(value *Expr) form {
	return form{class: f.class, texts: []string{"", ""}, values: []*Expr{value}}
}

func (f form) isConstant() bool   { return len(f.values) == 0 && f.tag == nil }
func (f form) constant() rdf.Term { return f.term(f.texts[0]) }

// isBare reports whether the form's text is that of its only value.
func (f form) isBare() bool {
	return len(f.values) == 1 && f.texts[0] == "" && f.texts[1] == "" && f.encoding == rml.Verbatim && f.base == ""
}

func (f form) mapValues(change func(*Expr) *Expr) form {
	f.values = mapped(f.values, change)
	if f.tag != nil {
		f.tag = new(f.tag.mapValues(change))
	}
	return f
}

// alike reports whether two forms differ in nothing but the sources of their values.
func alike(f, g form) bool {
	return f.class == g.class && f.base == g.base && (f.encoding == g.encoding || len(f.values) == 0) &&
		slices.Equal(f.texts, g.texts) && sameTypes(f.values, g.values)
}

func sameTypes(a, b []*Expr) bool {
	return slices.EqualFunc(a, b, func(x, y *Expr) bool { return x.Type == y.Type })
}

// text returns the whole text of the terms. No back end is asked to percent-encode.
func (f form) text() *Expr {
	if f.encoding != rml.Verbatim && !all(f.values, isSafeInIRI) {
		return inexpressible
	}
	text := concat(f.texts, f.values)
	if f.base != "" {
		return apply(Absolute, Text, text, constant(Text, f.base))
	}
	return text
}

// segment is a stretch of a form between separators, which are the characters that no encoded value has.
// Its texts are decoded. Two forms give the same text exactly if they have the same separators and each pair of
// segments gives the same text.
type segment struct {
	texts  []string
	values []*Expr
}

func (f form) split(encoding rml.Encoding) (segments []segment, separators []string) {
	if encoding == rml.Verbatim {
		return []segment{{f.texts, f.values}}, nil
	}
	var current segment
	for i, text := range f.texts {
		var decoded []byte
		for text != "" {
			size, character, ok := nextCharacter(text, encoding)
			if ok {
				decoded = append(decoded, character...)
			} else {
				current.texts = append(current.texts, string(decoded))
				segments, separators = append(segments, current), append(separators, text[:size])
				current, decoded = segment{}, nil
			}
			text = text[size:]
		}
		current.texts = append(current.texts, string(decoded))
		if i < len(f.values) {
			current.values = append(current.values, f.values[i])
		}
	}
	return append(segments, current), separators
}

// nextCharacter decodes the first character of a text, unless the encoding would not write it in that way.
func nextCharacter(text string, encoding rml.Encoding) (size int, character string, ok bool) {
	if 'a' <= text[0] && text[0] <= 'z' {
		return 1, text[:1], true // Most of a template is small letters, which no encoding changes.
	}
	if text[0] != '%' {
		character = string([]rune(text[:min(len(text), 4)])[0])
		size = min(len(character), len(text))
		return size, character, string(encoding.Append(nil, character)) == text[:size]
	}
	for size = 3; size <= min(len(text), 12); size += 3 {
		if character, ok = decode(text[:size], encoding); ok {
			return size, character, true
		}
	}
	return 1, "", false
}

// decode returns the value that the encoding turns into text, if there is one.
func decode(text string, encoding rml.Encoding) (value string, ok bool) {
	if encoding == rml.Verbatim {
		return text, true
	}
	value, err := url.PathUnescape(text)
	return value, err == nil && Text.IsCanonical(value) && string(encoding.Append(nil, value)) == text
}

// joined is the reverse of split.
func (f form) joined(segments []segment, separators []string) form {
	f.texts, f.values = []string{""}, nil
	for i, s := range segments {
		for j, text := range s.texts {
			if j > 0 {
				f.texts, f.values = append(f.texts, ""), append(f.values, s.values[j-1])
			}
			f.texts[len(f.texts)-1] += string(f.encoding.Append(nil, text))
		}
		if i < len(separators) {
			f.texts[len(f.texts)-1] += separators[i]
		}
	}
	return f
}

func (s segment) whole() segment {
	return segment{[]string{"", ""}, []*Expr{concat(s.texts, s.values)}}
}

// isAmbiguous reports whether different values can give the same text, as "a-b" and "c" or "a" and "b-c" do in
// {x}-{y}. They cannot if, for all values but one, reading from the left or from the right shows where each ends.
func (s segment) isAmbiguous() bool {
	ends := func(value *Expr, neighbour string, at int, own string) bool {
		known := value.Type == Integer || value.Type == Date
		return value.Type == UUID ||
			known && value.purity() == Pure && neighbour != "" && !strings.Contains(own, neighbour[at:at+1])
	}
	first, last := 0, len(s.values)-1
	for first < last && ends(s.values[first], s.texts[first+1], 0, "0123456789") {
		first++
	}
	for first < last && ends(s.values[last], s.texts[last], len(s.texts[last])-1, "-0123456789") {
		last--
	}
	return first < last
}

// injective returns a form for the same terms in which different values give different terms.
func (f form) injective() form {
	if f.base != "" {
		return f.of(f.text())
	}
	if len(f.values) < 2 || f.encoding != rml.Verbatim && all(f.texts[1:len(f.values)], f.startsWithSeparator) {
		return f
	}
	segments, separators := f.split(f.encoding)
	for i, s := range segments {
		if s.isAmbiguous() {
			segments[i] = s.whole()
		}
	}
	return f.joined(segments, separators)
}

func (f form) startsWithSeparator(text string) bool {
	if text == "" {
		return false
	}
	_, _, encoded := nextCharacter(text, f.encoding)
	return !encoded
}

// unify rewrites injective forms of one class so that they are alike.
func unify(forms []form) []form {
	if all(forms, func(f form) bool { return alike(f, forms[0]) }) {
		return forms
	}
	if unified, ok := unifySegments(forms); ok {
		return unified
	}
	return mapped(forms, func(f form) form { return f.of(f.text()) })
}

func unifySegments(forms []form) (unified []form, ok bool) {
	model := forms[max(0, slices.IndexFunc(forms, func(f form) bool { return !f.isConstant() }))]
	_, separators := model.split(model.encoding)
	segments := make([][]segment, len(forms))
	for i, f := range forms {
		var own []string
		segments[i], own = f.split(model.encoding)
		if !f.isConstant() && f.encoding != model.encoding || !slices.Equal(own, separators) {
			return nil, false
		}
	}
	for at, first := range segments[0] {
		agree := all(segments, func(own []segment) bool {
			return slices.Equal(own[at].texts, first.texts) && sameTypes(own[at].values, first.values)
		})
		for i := 0; !agree && i < len(segments); i++ {
			segments[i][at] = segments[i][at].whole()
		}
	}
	return mapped(segments, func(own []segment) form { return model.joined(own, separators) }), true
}

// disjoint returns true only if the forms can never give the same term.
func disjoint(f, g form) bool {
	switch {
	case f.tag != nil || g.tag != nil:
		return f.kind != g.kind
	case f.class != g.class:
		return true
	case f.isConstant():
		return g.match(f.constant()) == never
	case g.isConstant():
		return f.match(g.constant()) == never
	case f.base != "" || g.base != "":
		return false
	case (segment{f.texts, f.values}).excludes(segment{g.texts, g.values}):
		return true
	case f.encoding != g.encoding || alike(f, g):
		return false
	}
	left, leftSeparators := f.split(f.encoding)
	right, rightSeparators := g.split(g.encoding)
	return !slices.Equal(leftSeparators, rightSeparators) ||
		!slices.EqualFunc(left, right, func(a, b segment) bool { return !a.excludes(b) })
}

// excludes returns true only if the segments can never give the same text.
func (s segment) excludes(other segment) bool {
	if len(s.values) == 0 {
		s, other = other, s
	}
	if len(other.values) == 0 {
		return form{texts: s.texts, values: s.values}.matchText(other.texts[0]) == never
	}
	if len(s.texts[0]) > len(other.texts[0]) {
		s, other = other, s
	}
	rest, starts := strings.CutPrefix(other.texts[0], s.texts[0])
	number := s.values[0].Type == Integer && s.values[0].purity() == Pure
	end, otherEnd := s.texts[len(s.values)], other.texts[len(other.values)]
	return !starts || number && rest != "" && !strings.ContainsAny(rest[:1], "-0123456789") ||
		!strings.HasSuffix(end, otherEnd) && !strings.HasSuffix(otherEnd, end)
}

// sameTerm returns the condition under which two forms give the same term.
func sameTerm(f, g form) *Expr {
	switch {
	case f.isConstant():
		return g.match(f.constant())
	case g.isConstant():
		return f.match(g.constant())
	case disjoint(f, g):
		return never
	}
	pair := unify([]form{f.injective(), g.injective()})
	if !all(slices.Concat(pair[0].values, pair[1].values), (*Expr).isExpressible) {
		return inexpressible
	}
	return equalAll(pair[0].values, func(i int) *Expr { return pair[1].values[i] })
}
