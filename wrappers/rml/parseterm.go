package rml

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// role is the place that a term map has, which decides what it may give.
type role struct {
	// name is the property of the shortcut; with "Map" it is that of the term map.
	name string
	// types are the term types allowed. The first is the default.
	types []termType
	// properties are those that only this role has.
	properties []string
}

var (
	subjectRole   = role{"subject", []termType{iriType, uriType, unsafeType, blankType}, []string{"class", "graph", "graphMap"}}
	predicateRole = role{"predicate", []termType{iriType, uriType, unsafeType}, nil}
	objectRole    = role{"object", []termType{iriType, uriType, unsafeType, blankType, literalType}, []string{"language", "languageMap", "datatype", "datatypeMap", "null"}}
	graphRole     = role{"graph", []termType{iriType, uriType, unsafeType, blankType}, nil}
	datatypeRole  = role{"datatype", []termType{iriType, uriType, unsafeType}, nil}
	languageRole  = role{"language", []termType{keyType, literalType}, nil}
	keyRole       = role{"join", []termType{keyType, literalType, iriType, uriType, unsafeType}, nil}
	inputRole     = role{"input", []termType{literalType, iriType, uriType, unsafeType, blankType},
		objectRole.properties}
	conditionRole = role{"condition", []termType{literalType}, nil}
)

// maxInputs bounds the term maps inside one, and so ends a call that is its own input.
const maxInputs = 1000

var termTypes = map[string]termType{
	"IRI": iriType, "URI": uriType, "UnsafeIRI": unsafeType, "UnsafeURI": unsafeType, "BlankNode": blankType, "Literal": literalType,
}

// allOf reads a node's term maps of one role, shortcuts included.
func (p *parser) allOf(node resource.Node, role role, source *logicalSource) []*termMap {
	var maps []*termMap
	for _, value := range node.All(named(role.name)...) {
		maps = append(maps, constantMap(value, role))
	}
	for _, value := range node.All(named(role.name + "Map")...) {
		if role.name != objectRole.name || !isJoin(value) {
			maps = append(maps, p.termMap(value, role, source))
		}
	}
	return maps
}

// stringAsIRI turns a string that holds an absolute IRI into that IRI, and leaves other terms alone.
// yarrrml-parser writes constant subjects, graphs and classes as strings.
func stringAsIRI(term rdf.Term) rdf.Term {
	if text := term.Value(); term == rdf.String(text) && hasScheme(text) && fitsIRI(text, false) {
		return rdf.IRI(text)
	}
	return term
}

func constantMap(value resource.Node, role role) *termMap {
	if !slices.Contains(role.types, literalType) {
		value.Term = stringAsIRI(value.Term)
	}
	m := &termMap{constant: value.Term, written: value.Term.Value(), position: value.Position}
	switch {
	case value.Term.IsBlank():
		m.termType = blankType
	case value.Term.IsLiteral():
		m.termType = literalType
	}
	switch {
	case value.Term.IsBlank() && value.Has(named("reference", "template", "constant", "column", "parentTriplesMap")...):
		value.Problemf("rml:%s takes a constant; for a term map, write rml:%sMap", role.name, role.name)
	case !slices.Contains(role.types, m.termType):
		value.Problemf("%s cannot be the %s", value.Name(), role.name)
	case role.name == languageRole.name && !isLanguageTag(m.written):
		value.Problemf("%s is not a language tag; tags look like en or pt-BR", value.Name())
	}
	return m
}

func (p *parser) termMap(node resource.Node, role role, source *logicalSource) *termMap {
	if p.depth == 0 {
		p.outermost = p.termMaps
	}
	if p.termMaps-p.outermost > maxInputs {
		return &termMap{}
	}
	p.depth++
	m := p.conditional(p.unconditional(node, role, source), node, source)
	if p.depth--; p.depth > 0 {
		return m
	}
	if p.termMaps-p.outermost > maxInputs {
		node.Problemf("the %s map has more than %d inputs, or a call in it is its own input", role.name, maxInputs)
	}
	if m.isComputed() {
		p.computed = append(p.computed, m.position)
	}
	return m
}

func (p *parser) unconditional(node resource.Node, role role, source *logicalSource) *termMap {
	p.termMaps++
	m := &termMap{id: p.termMaps, termType: role.types[0], position: node.Position}
	properties := append([]string{"constant", "reference", "template", "column", "termType", "condition",
		"functionExecution", "execution", "functionValue", "return", "returnMap"}, role.properties...)
	if !checkRML(node, properties...) {
		return m
	}
	isReference, isCall := node.Has(named("reference", "column")...), node.Has(callProperties...)
	if role.name == objectRole.name || role.name == inputRole.name {
		p.addLanguageOrDatatype(m, node, source)
		if isReference || isCall || m.language != nil || m.datatype != nil {
			m.termType = literalType
		}
	}
	m.notation = termNotation(node, m.datatype, source.notation)
	declared := m.declareType(node.Optional(named("termType")...), role)

	values := node.All(append(named("constant", "reference", "column", "template"), callProperties...)...)
	switch {
	case len(values) == 0 && m.termType == blankType:
	case len(values) != 1:
		node.Problemf("the %s map needs exactly one of rml:constant, rml:reference, rml:template, "+
			"rml:functionExecution and fq:expression", role.name)
	case isCall:
		p.useCall(m, node, values[0], source)
	case isReference:
		m.refer(values[0], source)
	case node.Has(named("template")...):
		m.useTemplate(values[0], source)
	default:
		m.useConstant(values[0], role, declared)
	}
	return m
}

func (p *parser) addLanguageOrDatatype(m *termMap, node resource.Node, source *logicalSource) {
	languages, datatypes := p.allOf(node, languageRole, source), p.allOf(node, datatypeRole, source)
	switch {
	case len(languages)+len(datatypes) > 1:
		node.Problemf("an object map can have one language or one datatype, not more")
	case len(languages) == 1:
		m.language = languages[0]
	case len(datatypes) == 1:
		m.datatype = datatypes[0]
		if datatype := m.datatype.constant.Value(); datatype == rdf.RDFLangString || datatype == rdf.RDFDirLangString {
			node.Problemf("for a language-tagged string, give rml:language in place of a datatype")
		}
	}
}

func (m *termMap) declareType(value resource.Node, role role) (declared bool) {
	if !value.Exists() {
		return false
	}
	termType, known := termTypes[localName(value.Term.Value())]
	switch {
	case !known:
		value.Problemf("%s is not a term type; use rml:IRI, rml:URI, rml:UnsafeIRI, rml:BlankNode or rml:Literal", value.Name())
	case !slices.Contains(role.types, termType):
		value.Problemf("the %s map cannot have the term type %s", role.name, value.Name())
	case termType != literalType && (m.language != nil || m.datatype != nil):
		value.Problemf("a term map with a language or datatype gives literals, not %s", value.Name())
	default:
		m.termType = termType
		return true
	}
	return false
}

func (m *termMap) useConstant(value resource.Node, role role, typeDeclared bool) {
	wanted := m.termType
	if wanted == uriType || wanted == unsafeType {
		wanted = iriType
	}
	if typeDeclared && wanted == iriType {
		value.Term = stringAsIRI(value.Term)
	}
	constant := constantMap(value, role)
	m.written = constant.written
	switch {
	case typeDeclared && wanted == iriType && constant.termType == literalType:
		value.Problemf("the constant %s is not an absolute IRI; write it in full, or use rml:template", value.Name())
	case typeDeclared && wanted != constant.termType:
		value.Problemf("the constant %s is not of the declared rml:termType; remove that, or use rml:template", value.Name())
	case m.language != nil || m.datatype != nil:
		m.texts = []string{value.Text()}
	default:
		m.constant = constant.constant
	}
}

func (m *termMap) refer(value resource.Node, source *logicalSource) {
	m.written, m.position = value.Text(), value.Position
	m.references = []int{source.reference(m.written, value)}
}

func (m *termMap) useTemplate(value resource.Node, source *logicalSource) {
	m.written, m.position = value.Text(), value.Position
	texts, references, err := parseTemplate(m.written)
	if err != nil {
		value.Problemf("in the template %q, %v", m.written, err)
		return
	}
	m.texts = texts
	for _, reference := range references {
		m.references = append(m.references, source.reference(reference, value))
	}
	if m.termType != iriType && m.termType != uriType {
		return
	}
	if !fitsIRI(strings.Join(texts, ""), m.termType == uriType) {
		value.Problemf("the template %q cannot give a valid IRI; percent-encode its fixed text, or add rml:termType rml:Literal", m.written)
	}
	m.alwaysValid = hasScheme(texts[0])
}

// reference returns the index of a reference, which is compiled when it is first seen.
func (s *logicalSource) reference(expression string, place resource.Node) int {
	if at := slices.Index(s.references, expression); at >= 0 {
		return at
	}
	path, err := sources.CompileReference(s.document.format, expression)
	if err != nil {
		place.Problemf("%v", err)
	} else if expression == "" {
		place.Problemf("a reference cannot be empty")
	}
	s.references, s.paths = append(s.references, expression), append(s.paths, path)
	s.places = append(s.places, place.Position)
	return len(s.references) - 1
}
