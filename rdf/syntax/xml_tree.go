package syntax

import (
	"encoding/xml"
	"io"

	"github.com/fedquery/fedquery/internal/charset"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/xpath"
)

// ReadXML reads any XML document, by the rules and limits of RDF/XML. The encoding is as [Options.Encoding].
func ReadXML(r io.Reader, encoding string) (*xpath.Document, error) {
	text := charset.NewReader(r, encoding)
	x, tree := newXMLReader(text, text.Decided, Options{}), xpath.NewBuilder()
	isEmpty := true
	for token := x.token(); token != nil && x.err == nil; token = x.token() {
		switch token := token.(type) {
		case xml.StartElement:
			isEmpty = false
			name := token.Name
			tree.Start(xpath.Name{Prefix: name.Space, Local: name.Local, Namespace: x.namespace(name.Space)})
			for _, attribute := range token.Attr {
				name := xpath.Name{Prefix: attribute.Name.Space, Local: attribute.Name.Local}
				if name.Prefix != "" {
					name.Namespace = x.namespaces[name.Prefix] // Exports often leave xsi undeclared, which does no harm.
				}
				tree.Attribute(name, attribute.Value)
			}
		case xml.EndElement:
			tree.End()
		case xml.CharData:
			tree.Text(token)
		case xml.Comment:
			tree.Comment(string(token))
		case xml.ProcInst:
			if token.Target != "xml" {
				tree.Instruction(token.Target, string(token.Inst))
			}
		}
	}
	if isEmpty {
		x.stop(diag.Errorf("it has no element"))
	}
	if x.err != nil {
		return nil, x.err
	}
	return tree.Document(), nil
}
