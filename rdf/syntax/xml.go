package syntax

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"github.com/fedquery/fedquery/internal/charset"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/lexical"
)

const (
	xmlNamespace = "http://www.w3.org/XML/1998/namespace"
	itsNamespace = "http://www.w3.org/2005/11/its"
)

// xmlReader feeds encoding/xml from a scanner, which knows lines and keeps the first error. It tracks namespaces
// itself, because an XML literal keeps its prefixes and the decoder would drop them.
type xmlReader struct {
	scanner
	decoder  *xml.Decoder
	onPrefix func(prefix, namespace string)

	// isDecoded reports whether the text is UTF-8 by now, whatever its XML declaration says.
	isDecoded func() bool

	start      int // where in the window the current token starts
	state      xmlState
	given      int64 // how many bytes the decoder has got
	elements   []openElement
	namespaces map[string]string
	doctype
}

// xmlState says what the decoder's next byte is part of.
type xmlState uint8

const (
	inText     xmlState = iota
	afterAngle          // the byte after a "<" tells
	inTag
	inOther // a CDATA section, comment, declaration or processing instruction
)

type openElement struct {
	name     xml.Name
	shadowed [][2]string // each prefix that the element declares, and its meaning outside
}

func newXMLReader(r io.Reader, isDecoded func() bool, options Options) *xmlReader {
	x := &xmlReader{
		scanner: scanner{file: options.File, reader: r}, onPrefix: options.OnPrefix, isDecoded: isDecoded,
		namespaces: map[string]string{"xml": xmlNamespace},
	}
	x.decoder = xml.NewDecoder(x)
	x.decoder.CharsetReader = x.switchEncoding
	return x
}

// ReadByte serves the decoder, which knows no DOCTYPE and leaves attributes' values as they are. So it expands
// entities, and turns white space within a tag into spaces.
func (x *xmlReader) ReadByte() (byte, error) {
	c := x.nextByte()
	for c == '&' && (x.state == inText || x.state == inTag) && x.expandEntity() {
		c = x.nextByte()
	}
	switch {
	case c == endOfInput:
		return 0, io.EOF
	case x.state == inText && c == '<':
		x.state = afterAngle
	case x.state == afterAngle && (c == '!' || c == '?'):
		x.state = inOther
	case x.state == afterAngle:
		x.state = inTag
	case x.state == inTag && (c == '\t' || c == '\n'):
		c = ' '
	}
	x.given++
	return byte(c), nil
}

// nextByte returns the next byte of the entities being expanded, or else of the document. Line ends become "\n".
func (x *xmlReader) nextByte() int {
	for len(x.expanding) > 0 && x.err == nil {
		if rest := &x.expanding[len(x.expanding)-1]; *rest != "" {
			c := (*rest)[0]
			*rest = (*rest)[1:]
			return int(c)
		}
		x.expanding = x.expanding[:len(x.expanding)-1]
	}
	c := x.peek(0)
	if c == endOfInput {
		return c
	}
	x.at++
	x.documentSize++
	if c == '\r' {
		if x.peek(0) == '\n' {
			x.at++
		}
		return '\n'
	}
	return c
}

// Read makes x an io.Reader, which the decoder asks for although it calls only ReadByte.
func (x *xmlReader) Read([]byte) (int, error) { return 0, errors.ErrUnsupported }

func (x *xmlReader) switchEncoding(label string, _ io.Reader) (io.Reader, error) {
	// Text in which a declaration of UTF-16 can be read is not UTF-16 any more.
	if x.isDecoded() || strings.HasPrefix(strings.ToLower(label), "utf-16") {
		return x, nil
	}
	var rest io.Reader = bytes.NewReader(bytes.Clone(x.window[x.at:]))
	if x.reader != nil {
		rest = io.MultiReader(rest, x.reader)
	}
	x.window, x.reader = x.window[:x.at], charset.NewReader(rest, label)
	return x, charset.Check(label)
}

// reject stops with a fault at the current token.
func (x *xmlReader) reject(format string, args ...any) { x.failAt(x.start, format, args...) }

// token returns the next token, without namespace declarations, or nil at the end and after an error.
func (x *xmlReader) token() xml.Token {
	if x.err != nil {
		return nil
	}
	unread := int(x.given - x.decoder.InputOffset())
	x.at -= unread
	x.release()
	x.start = x.at
	x.advance(unread)
	if unread == 0 { // Otherwise the decoder has seen the "<" that ended a text.
		x.state = inText
	}
	token, err := x.decoder.RawToken()
	if err != nil || x.err != nil {
		x.explain(err)
		return nil
	}
	switch token := token.(type) {
	case xml.StartElement:
		return x.enter(token)
	case xml.EndElement:
		x.leave(token)
	case xml.Directive:
		if len(x.elements) > 0 {
			x.reject("a declaration cannot stand inside an element")
		}
		x.declare(string(token))
	}
	return token
}

func (x *xmlReader) explain(err error) {
	fault, isSyntax := errors.AsType[*xml.SyntaxError](err)
	switch {
	case x.err != nil:
	case errors.Is(err, io.EOF):
		if len(x.elements) > 0 {
			x.fail(0, "the document ends before </%s>", qualified(x.elements[len(x.elements)-1].name))
		}
	case !isSyntax:
		x.reject("%s", strings.TrimPrefix(err.Error(), "xml: "))
	case strings.Contains(fault.Msg, "character entity"):
		x.failAt(max(x.at-1, x.start), "%s; write & as &amp;, or declare the entity in the DOCTYPE "+
			"(external entities are never read)", fault.Msg)
	default:
		x.failAt(max(x.at-1, x.start), "this is not well-formed XML: %s", fault.Msg)
	}
}

func (x *xmlReader) enter(start xml.StartElement) xml.Token {
	if len(x.elements) >= diag.MaxNesting {
		x.reject(tooDeep, diag.MaxNesting)
		return nil
	}
	element, attributes := openElement{name: start.Name}, x.withDeclared(start)
	start.Attr = attributes[:0]
	seen := map[xml.Name]bool{}
	for _, attribute := range attributes {
		if seen[attribute.Name] {
			x.reject("the attribute %s comes twice", qualified(attribute.Name))
		}
		seen[attribute.Name] = true
		prefix := attribute.Name.Local
		if attribute.Name == (xml.Name{Local: "xmlns"}) {
			prefix = ""
		} else if attribute.Name.Space != "xmlns" {
			start.Attr = append(start.Attr, attribute)
			continue
		}
		element.shadowed = append(element.shadowed, [2]string{prefix, x.namespaces[prefix]})
		x.namespaces[prefix] = attribute.Value
		if x.onPrefix != nil && len(x.elements) == 0 {
			x.onPrefix(prefix, attribute.Value)
		}
	}
	x.elements = append(x.elements, element)
	return start
}

func (x *xmlReader) leave(end xml.EndElement) {
	if len(x.elements) == 0 {
		x.reject("</%s> closes nothing", qualified(end.Name))
		return
	}
	element := x.elements[len(x.elements)-1]
	if element.name != end.Name {
		x.reject("expected </%s>, found </%s>", qualified(element.name), qualified(end.Name))
	}
	x.elements = x.elements[:len(x.elements)-1]
	for _, outer := range element.shadowed {
		if x.namespaces[outer[0]] = outer[1]; outer[1] == "" {
			delete(x.namespaces, outer[0])
		}
	}
}

func (x *xmlReader) namespace(prefix string) string {
	if prefix != "" && x.namespaces[prefix] == "" {
		x.reject(`the prefix %s is not declared; add xmlns:%[1]s="..." to the root element`, prefix)
	}
	return x.namespaces[prefix]
}

func (x *xmlReader) attributeNamespace(attribute xml.Attr) string {
	if attribute.Name.Space == "" {
		return ""
	}
	return x.namespace(attribute.Name.Space)
}

func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

func isNameCharacter(r rune) bool { return r == '.' || lexical.IsPNChars(r) }

// isNCName reports whether text is an XML name without a colon.
func isNCName(text string) bool {
	return strings.IndexFunc(text, lexical.IsPNCharsU) == 0 && strings.TrimFunc(text, isNameCharacter) == ""
}
