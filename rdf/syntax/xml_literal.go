package syntax

import (
	"cmp"
	"encoding/xml"
	"maps"
	"slices"
	"strings"
)

// content reads to the end of the current element and returns what it holds as exclusive canonical XML, with
// comments. That is the lexical form of an rdf:XMLLiteral.
func (x *xmlReader) content() string { return string(x.appendContent(nil, map[string]string{})) }

// appendContent is given the namespaces that the output has declared around this place.
func (x *xmlReader) appendContent(b []byte, declared map[string]string) []byte {
	for {
		switch token := x.token().(type) {
		case xml.StartElement:
			b = x.appendElement(b, token, maps.Clone(declared))
		case xml.CharData:
			b = appendXMLText(b, string(token))
		case xml.Comment:
			b = append(b, "<!--"+string(token)+"-->"...)
		case xml.ProcInst:
			b = append(b, "<?"+strings.TrimSuffix(token.Target+" "+string(token.Inst), " ")+"?>"...)
		default:
			return b
		}
	}
}

func (x *xmlReader) appendElement(b []byte, start xml.StartElement, declared map[string]string) []byte {
	b = append(b, "<"+qualified(start.Name)...)
	used := []string{start.Name.Space}
	for _, attribute := range start.Attr {
		if attribute.Name.Space != "" {
			used = append(used, attribute.Name.Space)
		}
	}
	slices.Sort(used)
	for _, prefix := range used {
		if namespace := x.namespace(prefix); prefix != "xml" && namespace != declared[prefix] {
			declared[prefix] = namespace
			b = appendAttribute(b, strings.TrimSuffix("xmlns:"+prefix, ":"), namespace)
		}
	}
	slices.SortFunc(start.Attr, func(a, b xml.Attr) int {
		return cmp.Or(cmp.Compare(x.attributeNamespace(a), x.attributeNamespace(b)), cmp.Compare(a.Name.Local, b.Name.Local))
	})
	for _, attribute := range start.Attr {
		b = appendAttribute(b, qualified(attribute.Name), attribute.Value)
	}
	return append(x.appendContent(append(b, '>'), declared), "</"+qualified(start.Name)+">"...)
}

// The escapes of canonical XML. A Replacer builds its table when it is first used.
var (
	textEscapes      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#xD;")
	attributeEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", `"`, "&quot;", "\t", "&#x9;", "\n", "&#xA;", "\r", "&#xD;")
)

func appendXMLText(b []byte, text string) []byte { return append(b, textEscapes.Replace(text)...) }

func appendAttribute(b []byte, name, value string) []byte {
	return append(b, " "+name+`="`+attributeEscapes.Replace(value)+`"`...)
}
