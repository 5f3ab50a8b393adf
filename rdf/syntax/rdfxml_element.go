package syntax

import (
	"encoding/xml"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/rdf"
)

const (
	rdfRoot        = rdf.RDFNamespace + "RDF"
	rdfDescription = rdf.RDFNamespace + "Description"
	rdfLi          = rdf.RDFNamespace + "li"
)

// isSyntaxAttribute reports whether a local name in RDF's namespace is an attribute that steers the parser.
func isSyntaxAttribute(local string) bool {
	switch local {
	case "ID", "about", "nodeID", "resource", "datatype", "parseType", "annotation", "annotationNodeID":
		return true
	}
	return false
}

// isReserved reports whether RDF/XML keeps a name for its syntax, or once did.
func isReserved(name string) bool {
	local, inRDF := strings.CutPrefix(name, rdf.RDFNamespace)
	return inRDF && (isSyntaxAttribute(local) || slices.Contains([]string{"RDF", "aboutEach", "aboutEachPrefix", "bagID"}, local))
}

func canBeProperty(name string) bool { return name != rdfDescription && !isReserved(name) }

// scope is what an element inherits.
type scope struct {
	base, language, direction string
	versioned                 bool // rdf:version has announced RDF 1.2, without which its:dir means nothing
}

func (s scope) text(value string) rdf.Term {
	if s.versioned {
		return rdf.DirLangString(value, s.language, s.direction)
	}
	return rdf.LangString(value, s.language)
}

// element is a start tag as RDF/XML sees it.
type element struct {
	scope
	name       string // an IRI
	tag        string // the name as written
	position   diag.Position
	syntax     []attribute // by local name
	properties []attribute // by IRI
}

type attribute struct{ name, value string }

func (e *element) get(local string) (value string, ok bool) {
	for _, a := range e.syntax {
		if a.name == local {
			return a.value, true
		}
	}
	return "", false
}

func (p *xmlParser) element(start xml.StartElement, outer scope) *element {
	e := &element{scope: outer, name: p.namespace(start.Name.Space) + start.Name.Local, tag: qualified(start.Name)}
	if p.options.OnPosition != nil {
		e.position = p.position(p.start)
	}
	if p.namespace(start.Name.Space) == "" {
		p.reject("<%s> has no namespace, so this is not RDF/XML", e.tag)
	}
	p.checkIRI(e.name)
	for _, a := range start.Attr {
		p.addAttribute(e, a)
	}
	return e
}

func (p *xmlParser) addAttribute(e *element, a xml.Attr) {
	if strings.HasPrefix(strings.ToLower(qualified(a.Name)), "xml") && a.Name.Space != "xml" {
		return // XML keeps these names for itself.
	}
	namespace, local := p.attributeNamespace(a), a.Name.Local
	if namespace == "" && slices.Contains([]string{"ID", "about", "resource", "parseType", "type"}, local) {
		namespace = rdf.RDFNamespace // The first edition of RDF/XML had them without a prefix.
	}
	switch name := namespace + local; {
	case namespace == xmlNamespace && local == "base":
		e.base = lexical.ResolveIRI(e.base, a.Value)
	case namespace == xmlNamespace && local == "lang":
		if e.language = a.Value; a.Value != "" && !p.options.Lenient && !lexical.IsLanguageTag(a.Value) {
			p.reject("%q is not a language tag, such as en or pt-BR", a.Value)
		}
	case namespace == itsNamespace && local == "dir":
		if e.direction = a.Value; a.Value != "" && !isDirection(a.Value) {
			p.reject("a base direction is ltr or rtl, not %q", a.Value)
		}
	case namespace == xmlNamespace, namespace == itsNamespace && local == "version":
	case namespace == rdf.RDFNamespace && local == "version":
		e.versioned = a.Value != "1.1"
	case namespace == rdf.RDFNamespace && isSyntaxAttribute(local):
		e.syntax = append(e.syntax, attribute{local, a.Value})
	case namespace == "":
		p.reject("the attribute %s needs a prefix", local)
	case name == rdfLi || !canBeProperty(name):
		p.reject("%s cannot be an attribute", qualified(a.Name))
	default:
		p.checkIRI(name)
		e.properties = append(e.properties, attribute{name, a.Value})
	}
}

// allowOneOf rejects an element that has several of the given attributes, or any other but those that reify a property.
func (p *xmlParser) allowOneOf(e *element, isProperty bool, allowed ...string) {
	found := ""
	for _, a := range e.syntax {
		switch {
		case isProperty && (a.name == "ID" || a.name == "annotation" || a.name == "annotationNodeID"):
		case !slices.Contains(allowed, a.name):
			p.reject("<%s> cannot have rdf:%s here", e.tag, a.name)
		case found != "":
			p.reject("<%s> cannot have both rdf:%s and rdf:%s", e.tag, found, a.name)
		default:
			found = a.name
		}
	}
}

func (p *xmlParser) checkIRI(text string) {
	if !p.options.Lenient && !lexical.IsValidIRI(text) {
		p.reject("%s", invalidIRI(text))
	}
}

// reference returns the IRI or blank node that an attribute names, or the zero Term if the element lacks it.
func (p *xmlParser) reference(e *element, local string) rdf.Term {
	value, ok := e.get(local)
	if !ok {
		return rdf.Term{}
	}
	isLabel := local == "nodeID" || local == "annotationNodeID"
	if (isLabel || local == "ID") && !isNCName(value) && !p.options.Lenient {
		p.reject(`rdf:%s must be an XML name, which starts with a letter or "_" and has no ":" or "/"; %q is not`, local, value)
	}
	if isLabel {
		return p.blanks.labelled(value)
	}
	if local != "ID" {
		return p.resolve(e, value)
	}
	term := p.resolve(e, "#"+value)
	if p.ids[term] && !p.options.Lenient {
		p.reject("the rdf:ID %q is used twice; refer to it again with rdf:about", value)
	}
	p.ids[term] = true
	return term
}

func (p *xmlParser) resolve(e *element, reference string) rdf.Term {
	resolved := lexical.ResolveIRI(e.base, reference)
	p.checkIRI(resolved)
	return rdf.IRI(resolved)
}
