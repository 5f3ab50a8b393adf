package payload

import (
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"

	"github.com/fedquery/fedquery/rdf"
)

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{ *([\pL\pN_][\pL\pN_.-]*) *\}\}`) })

// Variables returns the names of a text's placeholders, each once.
func Variables(text string) (names []string) {
	for _, match := range placeholder().FindAllStringSubmatch(text, -1) {
		if !slices.Contains(names, match[1]) {
			names = append(names, match[1])
		}
	}
	return names
}

// Template is a body with placeholders. It is safe for concurrent use.
type Template struct {
	// A form has a field for each name=value pair. Any other body is one field.
	fields []field
	syntax syntax
	// charset is nil for UTF-8.
	charset encoding.Encoding
}

// field is its holes, each with the text before it, and then its tail.
type field struct {
	holes []hole
	tail  string
}

type hole struct {
	before, name string
	// enclosed is set inside a JSON string or an XML CDATA section.
	enclosed bool
}

type syntax int

const (
	plainSyntax syntax = iota
	jsonSyntax
	xmlSyntax
	formSyntax
)

// Parse reads a template. Its error says what to change.
func Parse(text, contentType string) (*Template, error) {
	mediaType, parameters, err := mime.ParseMediaType(contentType)
	if err != nil || !strings.Contains(mediaType, "/") {
		return nil, fmt.Errorf(`%q is not a media type; write one such as "application/json" or "text/xml; charset=utf-8"`, contentType)
	}
	t := &Template{}
	if name := parameters["charset"]; name != "" && !strings.EqualFold(strings.ReplaceAll(name, "-", ""), "utf8") {
		if t.charset, _ = ianaindex.IANA.Encoding(name); t.charset == nil {
			return nil, fmt.Errorf("unknown character encoding %q; use a name such as UTF-8, ISO-8859-1 or windows-1252", name)
		}
	}
	texts := []string{text}
	switch {
	case strings.HasSuffix(mediaType, "json"), mediaType == "application/graphql":
		t.syntax = jsonSyntax
	case strings.HasSuffix(mediaType, "/xml"), strings.HasSuffix(mediaType, "+xml"):
		t.syntax, texts[0] = xmlSyntax, strings.TrimSpace(text) // nothing may come before an XML declaration
	case mediaType == "application/x-www-form-urlencoded":
		t.syntax, texts = formSyntax, strings.Split(strings.TrimSpace(text), "&")
	case mediaType != "text/plain" && placeholder().MatchString(text) && placeholder().FindString(text) != text:
		return nil, fmt.Errorf("values cannot be escaped for %s; use JSON, XML, a form or text/plain, "+
			"or make one placeholder the whole body", mediaType)
	}
	for _, text := range texts {
		t.fields = append(t.fields, t.split(text))
	}
	if t.syntax == jsonSyntax && mediaType != "application/graphql" && !strings.HasSuffix(mediaType, "ndjson") && text != "" {
		sample, _ := t.fields[0].fill(nil, escapeJSON, true) // only a value can fail
		if err := json.Unmarshal([]byte(sample), new(any)); err != nil {
			return nil, fmt.Errorf("the body is not JSON (%w); write a placeholder as {{name}}, where a value or text belongs", err)
		}
	}
	return t, nil
}

func (t *Template) split(text string) (f field) {
	enclosed, from := false, 0
	for _, at := range placeholder().FindAllStringSubmatchIndex(text, -1) {
		before := text[from:at[0]]
		switch t.syntax {
		case jsonSyntax:
			quotes := strings.Count(strings.NewReplacer(`\\`, "", `\"`, "").Replace(before), `"`)
			enclosed = enclosed != (quotes%2 == 1)
		case xmlSyntax:
			if opened, closed := strings.LastIndex(before, "<![CDATA["), strings.LastIndex(before, "]]>"); opened != closed {
				enclosed = opened > closed
			}
		}
		f.holes, from = append(f.holes, hole{before, text[at[2]:at[3]], enclosed}), at[1]
	}
	f.tail = text[from:]
	return f
}

// Fill returns the body for some values. One that is missing is null in JSON, drops its pair from a form, and is
// empty elsewhere. An error means that a value cannot be sent.
func (t *Template) Fill(values map[string]rdf.Term) ([]byte, error) {
	escape := [...]escaper{escapePlain, escapeJSON, escapeXML, t.escapeForm}[t.syntax]
	var filled []string
	for _, f := range t.fields {
		if t.syntax == formSyntax && slices.ContainsFunc(f.holes, func(h hole) bool { return values[h.name].IsZero() }) {
			continue
		}
		text, err := f.fill(values, escape, t.syntax == jsonSyntax)
		if err != nil {
			return nil, err
		}
		filled = append(filled, text)
	}
	body := strings.Join(filled, "&")
	if t.syntax == formSyntax {
		return []byte(body), nil
	}
	body, err := t.encode(body)
	if err != nil {
		return nil, fmt.Errorf("the body %w", err)
	}
	return []byte(body), nil
}

func (f field) fill(values map[string]rdf.Term, escape escaper, hasArrays bool) (string, error) {
	var text strings.Builder
	for _, h := range f.holes {
		value := values[h.name]
		if isList(value) && (!hasArrays || h.enclosed) {
			value = rdf.String(Text(value))
		}
		escaped, err := escape(value, h.enclosed)
		if err != nil {
			return "", fmt.Errorf("the value of %q %w", h.name, err)
		}
		text.WriteString(h.before)
		text.WriteString(escaped)
	}
	text.WriteString(f.tail)
	return text.String(), nil
}

func (t *Template) encode(text string) (string, error) {
	if t.charset == nil {
		return text, nil
	}
	encoder := t.charset.NewEncoder()
	if t.syntax == xmlSyntax {
		encoder = encoding.HTMLEscapeUnsupported(encoder)
	}
	encoded, err := encoder.String(text)
	if err != nil {
		return "", errors.New("has a character that the charset of fq:contentType lacks")
	}
	return encoded, nil
}

// HeaderReference starts a reference to a header of a reply, as in OpenAPI's runtime expressions.
const HeaderReference = "$response.header."
