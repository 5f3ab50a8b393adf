package syntax

import (
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/rdf"
)

// xmlEncoder writes RDF/XML. It announces RDF 1.2 only on the elements that need it, so other output is RDF 1.1.
type xmlEncoder struct{ prefixes map[string]string }

func newXMLEncoder(prefixes map[string]string) xmlEncoder {
	maps.DeleteFunc(prefixes, func(prefix, namespace string) bool {
		return !isElementName(prefix) || strings.HasPrefix(strings.ToLower(prefix), "xml") || prefix == "its" ||
			isReservedNamespace(namespace) || strings.ContainsFunc(namespace, forbiddenInXML)
	})
	prefixes["rdf"] = rdf.RDFNamespace
	return xmlEncoder{prefixes}
}

func isReservedNamespace(namespace string) bool {
	return namespace == xmlNamespace || namespace == "http://www.w3.org/2000/xmlns/"
}

func (e xmlEncoder) begin(b []byte) []byte {
	b = append(b, xml.Header+"<rdf:RDF"...)
	for _, prefix := range slices.Sorted(maps.Keys(e.prefixes)) {
		b = appendAttribute(append(b, "\n   "...), "xmlns:"+prefix, e.prefixes[prefix])
	}
	return append(b, ">\n"...)
}

func (e xmlEncoder) statement(b []byte, last, quad rdf.Quad) ([]byte, error) {
	if quad.Subject != last.Subject {
		if !last.Subject.IsZero() {
			b = append(b, "  </rdf:Description>\n"...)
		}
		b = append(appendNode(append(b, "  <rdf:Description"...), "rdf:about", quad.Subject), ">\n"...)
	}
	b, err := e.property(append(b, "    "...), quad.Triple)
	return append(b, '\n'), err
}

func (xmlEncoder) end(b []byte, last rdf.Quad) []byte {
	if !last.Subject.IsZero() {
		b = append(b, "  </rdf:Description>\n"...)
	}
	return append(b, "</rdf:RDF>\n"...)
}

func (e xmlEncoder) property(b []byte, triple rdf.Triple) ([]byte, error) {
	object := triple.Object
	for _, term := range [...]rdf.Term{triple.Subject, triple.Predicate, object, rdf.IRI(object.Datatype())} {
		if at := strings.IndexFunc(term.Value(), forbiddenInXML); at >= 0 && !term.IsBlank() {
			r, _ := utf8.DecodeRuneInString(term.Value()[at:])
			return nil, fmt.Errorf("XML cannot hold the character %U; use Turtle or N-Triples", r)
		}
	}
	name, namespace := e.elementName(triple.Predicate.Value())
	if name == "" {
		return nil, fmt.Errorf("%s cannot be an element's name; use Turtle or N-Triples", triple.Predicate)
	}
	b = append(append(b, '<'), name...)
	if namespace != "" {
		b = appendAttribute(b, "xmlns", namespace)
	}
	switch {
	case isNode(object):
		return append(appendNode(b, "rdf:resource", object), "/>"...), nil
	case object.IsTriple():
		b = append(b, ` rdf:version="1.2" rdf:parseType="Triple"><rdf:Description`...)
		var err error
		if b, err = e.property(append(appendNode(b, "rdf:about", object.Triple().Subject), '>'), object.Triple()); err != nil {
			return nil, err
		}
		b = append(b, "</rdf:Description>"...)
	default:
		b = appendLiteralContent(b, object)
	}
	return append(b, "</"+name+">"...), nil
}

func appendLiteralContent(b []byte, literal rdf.Term) []byte {
	if literal.Language() != "" {
		b = appendAttribute(b, "xml:lang", literal.Language())
	} else if literal.Datatype() != rdf.XSDString {
		b = appendAttribute(b, "rdf:datatype", literal.Datatype())
	}
	if literal.Direction() != "" {
		b = append(b, ` rdf:version="1.2" xmlns:its="`+itsNamespace+`" its:version="2.0"`...)
		b = appendAttribute(b, "its:dir", literal.Direction())
	}
	return appendXMLText(append(b, '>'), literal.Value())
}

// elementName returns a name for a predicate, or "" if it can have none, and the default namespace that it needs.
func (e xmlEncoder) elementName(predicate string) (name, namespace string) {
	if predicate == rdfLi || !canBeProperty(predicate) {
		return "", ""
	}
	if name, ok := lexical.Abbreviate(predicate, e.prefixes); ok && isElementName(name[strings.IndexByte(name, ':')+1:]) {
		return name, ""
	}
	start := len(strings.TrimRightFunc(predicate, isNameCharacter))
	for i := range predicate[start:] {
		if namespace, name = predicate[:start+i], predicate[start+i:]; isElementName(name) && !isReservedNamespace(namespace) {
			return name, namespace
		}
	}
	return "", ""
}

// isElementName also asks encoding/xml, which like many parsers knows fewer letters than today's XML does.
func isElementName(name string) bool {
	if !isNCName(name) || utf8.RuneCountInString(name) == len(name) {
		return isNCName(name)
	}
	_, err := xml.NewDecoder(strings.NewReader("<" + name + "/>")).RawToken()
	return err == nil
}

func appendNode(b []byte, attribute string, node rdf.Term) []byte {
	if node.IsBlank() {
		// A label stays as it is wherever XML allows, since a list or map literal may refer to it.
		label := strings.TrimPrefix(node.String(), "_:")
		if '0' <= label[0] && label[0] <= '9' {
			label = "_--" + label
		}
		return appendAttribute(b, "rdf:nodeID", label)
	}
	return appendAttribute(b, attribute, node.Value())
}

func forbiddenInXML(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF
}
