package syntax

import (
	"bytes"
	"encoding/xml"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	// A DOCTYPE may add entityAllowance bytes to a document, and entityRatio more for each byte that it has itself.
	// Files that use entities as prefixes stay far below that.
	entityAllowance = 1 << 20
	entityRatio     = 20
	// entityDepth bounds entities within entities, and so stops one that refers to itself.
	entityDepth = 64
)

// doctype holds what a document declares in its own DOCTYPE. External declarations and entities are never read.
type doctype struct {
	entities   map[string]string
	attributes map[string][]declaredAttribute // by the element's name

	expanding              []string // the unread text of each entity being expanded, outermost first
	documentSize, expanded int64
}

type declaredAttribute struct {
	name string
	// isTokens is set for every type but CDATA. Their values lose surplus spaces.
	isTokens   bool
	hasDefault bool
	value      string
}

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

const quotedText = `"[^"]*"|'[^']*'`

var (
	markupDeclaration   = lazyPattern(`<!(ENTITY|ATTLIST)\s+(\S+)\s+((?:[^"'>]|` + quotedText + `)*)>`)
	attributeDefinition = lazyPattern(
		`(\S+)\s+((?:NOTATION\s*)?\([^)]*\)|\w+)\s*(?:#REQUIRED|#IMPLIED|(?:#FIXED\s*)?(` + quotedText + `))`)
	characterReference = lazyPattern(`&#([0-9]+|x[0-9a-fA-F]+);`)
	// An entity's quotes do not end the attribute's value that refers to it.
	escapeForAttribute = strings.NewReplacer(`"`, "&#34;", "'", "&#39;", "\r", " ")
)

// declare takes the internal entities and the attribute lists from a DOCTYPE. The first declaration of each counts.
func (x *xmlReader) declare(text string) {
	x.entities, x.attributes = map[string]string{}, map[string][]declaredAttribute{}
	for _, match := range markupDeclaration().FindAllStringSubmatch(text, -1) {
		name, definition := match[2], strings.TrimSpace(match[3])
		_, isDeclared := x.entities[name]
		isInternal := strings.HasPrefix(definition, `"`) || strings.HasPrefix(definition, "'")
		switch {
		case match[1] == "ATTLIST":
			x.declareAttributes(name, definition)
		case isInternal && !isDeclared && !slices.Contains([]string{"lt", "gt", "amp", "apos", "quot"}, name):
			x.entities[name] = characterReference().ReplaceAllStringFunc(definition[1:len(definition)-1], character)
		}
	}
}

// character resolves a character reference. It leaves a faulty one for the decoder to report.
func character(reference string) string {
	digits, base := reference[2:len(reference)-1], 10
	if digits[0] == 'x' {
		digits, base = digits[1:], 16
	}
	code, err := strconv.ParseUint(digits, base, 21)
	if err != nil {
		return reference
	}
	return string(rune(code))
}

func (x *xmlReader) declareAttributes(element, definitions string) {
	for _, match := range attributeDefinition().FindAllStringSubmatch(definitions, -1) {
		declared := declaredAttribute{name: match[1], isTokens: match[2] != "CDATA", hasDefault: match[3] != ""}
		if declared.hasDefault {
			declared.value = x.attributeValue(match[3])
		}
		x.charge(len(x.attributes[element]))
		isSame := func(other declaredAttribute) bool { return other.name == declared.name }
		if x.err == nil && !slices.ContainsFunc(x.attributes[element], isSame) {
			x.attributes[element] = append(x.attributes[element], declared)
		}
	}
}

// attributeValue reads a quoted default value as it would be read in a tag.
func (x *xmlReader) attributeValue(quoted string) string {
	tag := newXMLReader(strings.NewReader("<a b="+quoted+"/>"), x.isDecoded, Options{})
	tag.entities, tag.documentSize, tag.expanded = x.entities, x.documentSize, x.expanded
	start, ok := tag.token().(xml.StartElement)
	x.charge(int(tag.expanded - x.expanded))
	if !ok {
		x.reject("the default value %.40s in the DOCTYPE is not well-formed", quoted)
		return ""
	}
	return start.Attr[0].Value
}

// withDeclared returns an element's attributes as the DOCTYPE completes them.
func (x *xmlReader) withDeclared(start xml.StartElement) []xml.Attr {
	if len(x.attributes) == 0 {
		return start.Attr
	}
	attributes, places := start.Attr, map[string]int{}
	for i, attribute := range attributes {
		places[qualified(attribute.Name)] = i
	}
	for _, declared := range x.attributes[qualified(start.Name)] {
		x.charge(1)
		i, isGiven := places[declared.name]
		if !isGiven && declared.hasDefault {
			name := xml.Name{Local: declared.name}
			if prefix, local, ok := strings.Cut(declared.name, ":"); ok {
				name = xml.Name{Space: prefix, Local: local}
			}
			x.charge(len(declared.value))
			i, attributes = len(attributes), append(attributes, xml.Attr{Name: name, Value: declared.value})
		}
		if declared.isTokens && (isGiven || declared.hasDefault) {
			tokens := strings.FieldsFunc(attributes[i].Value, func(r rune) bool { return r == ' ' })
			attributes[i].Value = strings.Join(tokens, " ")
		}
	}
	return attributes
}

// expandEntity is called after a "&". If the name of a declared entity follows, its text is read in its place.
func (x *xmlReader) expandEntity() bool {
	if len(x.entities) == 0 {
		return false
	}
	name, depth := x.entityName(), len(x.expanding)
	text, isDeclared := x.entities[name]
	if !isDeclared {
		return false
	}
	if depth > 0 {
		x.expanding[depth-1] = x.expanding[depth-1][len(name)+1:]
	} else {
		x.advance(len(name) + 1)
		x.documentSize += int64(len(name) + 1)
	}
	if x.state == inTag {
		text = escapeForAttribute.Replace(text)
	}
	if depth == entityDepth {
		x.fail(0, "the entity %s refers to itself, or entities are nested deeper than the limit of %d", name, entityDepth)
	}
	x.charge(len(text))
	x.expanding = append(x.expanding, text)
	return true
}

// entityName returns the name that comes next, if a semicolon follows it.
func (x *xmlReader) entityName() string {
	if depth := len(x.expanding); depth > 0 {
		if name, _, ok := strings.Cut(x.expanding[depth-1], ";"); ok {
			return name
		}
		return ""
	}
	n := 0
	for c := x.peek(n); c > ' ' && c != ';' && c != '&' && c != '<'; c = x.peek(n) {
		n++
	}
	if x.peek(n) != ';' {
		return ""
	}
	return string(x.ahead(n))
}

// charge counts what the DOCTYPE adds to the document.
func (x *xmlReader) charge(size int) {
	x.expanded += int64(size)
	if x.expanded > entityAllowance+entityRatio*x.documentSize {
		x.fail(0, "entities and default attributes expand past the limit of %d MiB plus %d times the document's size",
			entityAllowance>>20, entityRatio)
	}
}

func isSpace(text []byte) bool { return len(bytes.Trim(text, " \t\r\n")) == 0 }
