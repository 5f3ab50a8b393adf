package syntax

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"strconv"

	"github.com/fedquery/fedquery/rdf"
)

// xmlParser follows the grammar of RDF/XML, in which node elements and property elements alternate.
type xmlParser struct {
	*xmlReader
	options Options
	emit    func(rdf.Quad) error
	blanks  blanks
	ids     map[rdf.Term]bool
	quoted  *[]rdf.Triple // takes the statements inside a triple term, which are not asserted
}

func readRDFXML(x *xmlReader, options Options, emit func(rdf.Quad) error) error {
	p := &xmlParser{
		xmlReader: x, options: options, emit: emit,
		blanks: blanks{prefix: options.BlankPrefix}, ids: map[rdf.Term]bool{},
	}
	switch root := p.child(scope{base: options.Base}); {
	case root == nil:
		p.reject("the document is empty; RDF/XML starts with <rdf:RDF>")
	case root.name == rdfRoot:
		p.allowOneOf(root, false)
		for e := p.child(root.scope); e != nil; e = p.child(root.scope) {
			p.node(e)
		}
	default:
		p.node(root)
	}
	if e := p.child(scope{}); e != nil {
		p.reject("<%s> comes after the end of the root element", e.tag)
	}
	return p.err
}

// child returns the next element inside the current one, and nil when that ends.
func (p *xmlParser) child(outer scope) *element {
	for {
		switch token := p.token().(type) {
		case xml.StartElement:
			return p.element(token, outer)
		case xml.CharData:
			if text := bytes.TrimSpace(token); !isSpace(token) {
				p.reject("expected an XML element, found the text %.40q", text)
			}
		case xml.EndElement, nil:
			return nil
		}
	}
}

// textOrChild is child for a property element, which holds either text or an element.
func (p *xmlParser) textOrChild(e *element) (text []byte, child *element) {
	for {
		switch token := p.token().(type) {
		case xml.StartElement:
			if !isSpace(text) {
				p.reject(`<%s> holds both text and elements; give it rdf:parseType="Literal"`, e.tag)
			}
			return nil, p.element(token, e.scope)
		case xml.CharData:
			text = append(text, token...)
		case xml.EndElement, nil:
			return text, nil
		}
	}
}

func (p *xmlParser) state(e *element, subject rdf.Term, predicate string, object rdf.Term) {
	quad := rdf.Quad{Triple: rdf.Triple{Subject: subject, Predicate: rdf.IRI(predicate), Object: object}}
	switch {
	case p.err != nil:
	case p.quoted != nil:
		*p.quoted = append(*p.quoted, quad.Triple)
	default:
		if p.options.OnPosition != nil {
			p.options.OnPosition(quad, e.position)
		}
		if err := p.emit(quad); err != nil {
			p.stop(err)
		}
	}
}

func (p *xmlParser) node(e *element) rdf.Term {
	if e.name == rdfLi || isReserved(e.name) {
		p.reject("<%s> cannot stand for a resource", e.tag)
	}
	p.allowOneOf(e, false, "ID", "nodeID", "about")
	subject := cmp.Or(p.reference(e, "about"), p.reference(e, "ID"), p.reference(e, "nodeID"))
	if subject.IsZero() {
		subject = p.blanks.fresh()
	}
	if e.name != rdfDescription {
		p.state(e, subject, rdf.RDFType, rdf.IRI(e.name))
	}
	p.propertyAttributes(e, subject)
	p.propertyElements(e, subject)
	return subject
}

func (p *xmlParser) propertyAttributes(e *element, subject rdf.Term) {
	for _, a := range e.properties {
		if a.name == rdf.RDFType {
			p.state(e, subject, a.name, p.resolve(e, a.value))
		} else {
			p.state(e, subject, a.name, e.text(a.value))
		}
	}
}

func (p *xmlParser) propertyElements(parent *element, subject rdf.Term) {
	items := 0
	for e := p.child(parent.scope); e != nil; e = p.child(parent.scope) {
		if !canBeProperty(e.name) {
			p.reject("<%s> cannot be a property", e.tag)
		}
		if e.name == rdfLi {
			items++
			e.name = rdf.RDFNamespace + "_" + strconv.Itoa(items)
		}
		p.property(e, subject)
	}
}

func (p *xmlParser) property(e *element, subject rdf.Term) {
	p.allowOneOf(e, true, "resource", "nodeID", "datatype", "parseType")
	statement := p.reference(e, "ID")
	reifiers := [...]rdf.Term{p.reference(e, "annotation"), p.reference(e, "annotationNodeID")}
	object := p.object(e)
	p.state(e, subject, e.name, object)
	if !statement.IsZero() {
		p.state(e, statement, rdf.RDFType, rdf.IRI(rdf.RDFNamespace+"Statement"))
		p.state(e, statement, rdf.RDFNamespace+"subject", subject)
		p.state(e, statement, rdf.RDFNamespace+"predicate", rdf.IRI(e.name))
		p.state(e, statement, rdf.RDFNamespace+"object", object)
	}
	for _, reifier := range reifiers {
		if !reifier.IsZero() {
			triple := rdf.Triple{Subject: subject, Predicate: rdf.IRI(e.name), Object: object}
			p.state(e, reifier, rdf.RDFReifies, rdf.TripleTerm(triple))
		}
	}
}

// object reads a property element to its end.
func (p *xmlParser) object(e *element) rdf.Term {
	parseType, parsed := e.get("parseType")
	datatype := p.reference(e, "datatype")
	if len(e.properties) > 0 && (parsed || !datatype.IsZero()) {
		p.reject("<%s> cannot have property attributes beside rdf:%s", e.tag, e.syntax[len(e.syntax)-1].name)
	}
	if needsLanguage(datatype.Value()) && !p.options.Lenient {
		p.reject("a literal of this datatype needs a language; use xml:lang in place of rdf:datatype")
	}
	if parsed {
		return p.parsedObject(e, parseType)
	}
	object := cmp.Or(p.reference(e, "resource"), p.reference(e, "nodeID"))
	if object.IsZero() && len(e.properties) > 0 {
		object = p.blanks.fresh()
	}
	p.propertyAttributes(e, object)
	switch text, child := p.textOrChild(e); {
	case !object.IsZero():
		if child != nil || !isSpace(text) {
			p.reject("<%s> has its value in its attributes, so it must be empty", e.tag)
		}
		return object
	case child != nil:
		p.allowOneOf(e, true)
		object = p.node(child)
		if p.child(e.scope) != nil {
			p.reject("<%s> can hold only one resource; repeat the property for each", e.tag)
		}
		return object
	case !datatype.IsZero():
		return rdf.Literal(string(text), datatype.Value())
	default:
		return e.text(string(text))
	}
}

func (p *xmlParser) parsedObject(e *element, parseType string) rdf.Term {
	switch parseType {
	case "Resource":
		node := p.blanks.fresh()
		p.propertyElements(e, node)
		return node
	case "Collection":
		return p.collection(e)
	case "Triple":
		return p.tripleTerm(e)
	default:
		return rdf.Literal(p.content(), rdf.RDFNamespace+"XMLLiteral")
	}
}

func (p *xmlParser) collection(e *element) rdf.Term {
	head := rdf.IRI(rdf.RDFNil)
	var last rdf.Term
	for item := p.child(e.scope); item != nil; item = p.child(e.scope) {
		cell := p.blanks.fresh()
		if last.IsZero() {
			head = cell
		} else {
			p.state(item, last, rdf.RDFRest, cell)
		}
		p.state(item, cell, rdf.RDFFirst, p.node(item))
		last = cell
	}
	if !last.IsZero() {
		p.state(e, last, rdf.RDFRest, rdf.IRI(rdf.RDFNil))
	}
	return head
}

func (p *xmlParser) tripleTerm(e *element) rdf.Term {
	var triples []rdf.Triple
	outer := p.quoted
	p.quoted = &triples
	for child := p.child(e.scope); child != nil; child = p.child(e.scope) {
		p.node(child)
	}
	p.quoted = outer
	if len(triples) != 1 {
		p.reject(`with rdf:parseType="Triple", <%s> must hold one statement, not %d`, e.tag, len(triples))
		return rdf.Term{}
	}
	return rdf.TripleTerm(triples[0])
}
