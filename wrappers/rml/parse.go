package rml

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/wrappers/rml/yarrrml"
)

// Parse reads triples maps, and records every problem in their document. If there is one, the result must not be run.
// A parent triples map that is not in the list serves its joins, but gives no triples of its own.
func Parse(triplesMaps []resource.Node) *Mapping {
	p := &parser{heads: map[rdf.Term]*triplesMap{}, documents: map[string]*document{}}
	mapping := &Mapping{}
	for _, node := range triplesMaps {
		if triples := p.head(node); triples != nil && !slices.Contains(mapping.maps, triples) {
			p.addRules(triples, node)
			mapping.maps = append(mapping.maps, triples)
		}
	}
	mapping.computed, mapping.unstable = p.computed, p.unstable
	return mapping
}

// ParseAll reads every triples map of a document, as [Parse] does.
func ParseAll(document *resource.Document) *Mapping {
	properties := named("logicalSource", "logicalTable", "subjectMap", "predicateObjectMap")
	// The older FnO terms write a call as if it were a triples map.
	calls := map[rdf.Term]bool{}
	for statement := range document.Statements() {
		if localName(statement.Predicate.Value()) == "functionValue" {
			calls[statement.Object] = true
		}
	}
	return Parse(document.Subjects(func(t rdf.Triple) bool {
		return !calls[t.Subject] && (slices.Contains(properties, t.Predicate.Value()) ||
			t.Predicate.Value() == rdf.RDFType && localName(t.Object.Value()) == "TriplesMap")
	}))
}

// ParseFile reads a file of RML, R2RML or YARRRML into an empty document, and then every triples map in it.
// It returns nil if the file cannot be read.
func ParseFile(document *resource.Document, path string) *Mapping {
	add := (*resource.Document).AddFile
	if yarrrml.IsFile(path) {
		add = yarrrml.AddFile
	}
	if !add(document, path) {
		return nil
	}
	return ParseAll(document)
}

// ParseTurtle reads every triples map of a text, which has a name for messages.
func ParseTurtle(name, text string) (*Mapping, error) {
	var document resource.Document
	document.AddReader(name, strings.NewReader(text), syntax.Turtle)
	mapping := ParseAll(&document)
	return mapping, document.Err()
}

// IsEmpty reports whether the mapping has no triples maps.
func (m *Mapping) IsEmpty() bool { return len(m.maps) == 0 }

type parser struct {
	heads     map[rdf.Term]*triplesMap
	documents map[string]*document
	sources   []*logicalSource
	termMaps  int
	// depth is how many term maps are being read, and outermost is the value that termMaps had at the first of them.
	depth, outermost   int
	computed, unstable []diag.Position
}

// head reads what a join needs of a triples map: its source and its subject. It returns nil if they are faulty.
func (p *parser) head(node resource.Node) *triplesMap {
	if triples, known := p.heads[node.Term]; known {
		return triples
	}
	p.heads[node.Term] = nil
	if !checkProperties(node, "logicalSource", "logicalTable", "subjectMap", "subject", "predicateObjectMap", "baseIRI") {
		return nil
	}
	source := p.rowsOf(node)
	if source == nil {
		return nil
	}
	triples := &triplesMap{source: source, base: node.Optional(named("baseIRI")...).IRI()}
	node.One(named("subjectMap", "subject")...)
	subjects := p.allOf(node, subjectRole, source)
	if len(subjects) == 0 {
		return nil
	}
	triples.subject = subjects[0]
	p.heads[node.Term] = triples
	return triples
}

// rowsOf reads the logical source or table of a triples map.
func (p *parser) rowsOf(node resource.Node) *logicalSource {
	logical, isTable := node.One(named("logicalSource", "logicalTable")...), node.Has(named("logicalTable")...)
	if isTable || isRelational(logical) {
		return p.logicalTable(logical, isTable)
	}
	return p.logicalSource(logical)
}

func (p *parser) addRules(triples *triplesMap, node resource.Node) {
	classes := &rule{predicates: []*termMap{{constant: rdf.IRI(rdf.RDFType)}}}
	for _, subjectMap := range node.All(named("subjectMap")...) {
		triples.graphs = p.allOf(subjectMap, graphRole, triples.source)
		for _, class := range subjectMap.All(named("class")...) {
			classes.objects = append(classes.objects, &termMap{constant: rdf.IRI(class.IRI())})
		}
	}
	if len(classes.objects) > 0 {
		triples.rules = append(triples.rules, classes)
	}
	for _, pair := range node.All(named("predicateObjectMap")...) {
		triples.rules = append(triples.rules, p.rule(pair, triples.source))
	}
}

func (p *parser) rule(node resource.Node, source *logicalSource) *rule {
	checkProperties(node, "predicateMap", "predicate", "objectMap", "object", "graphMap", "graph")
	for _, required := range [][]string{named("predicateMap", "predicate"), named("objectMap", "object")} {
		if !node.Has(required...) {
			node.One(required...)
		}
	}
	r := &rule{
		predicates: p.allOf(node, predicateRole, source),
		objects:    p.allOf(node, objectRole, source),
		graphs:     p.allOf(node, graphRole, source),
	}
	for _, object := range node.All(named("objectMap")...) {
		if isJoin(object) {
			if join := p.join(object, source); join != nil {
				r.joins = append(r.joins, join)
			}
		}
	}
	return r
}

func isJoin(objectMap resource.Node) bool {
	return objectMap.Has(named("parentTriplesMap", "joinCondition")...)
}

func (p *parser) join(node resource.Node, source *logicalSource) *join {
	checkProperties(node, "parentTriplesMap", "joinCondition", "condition")
	parent := p.head(node.One(named("parentTriplesMap")...))
	if parent == nil {
		return nil
	}
	j := &join{parent: parent}
	conditions := node.All(named("joinCondition")...)
	for _, condition := range conditions {
		childKey, parentKey := p.joinKeys(condition, source, parent.source)
		j.childKeys, j.parentKeys = append(j.childKeys, childKey), append(j.parentKeys, parentKey)
	}
	// A row that does not meet the map's rml:condition has no key, or else no parent's subject.
	switch {
	case len(conditions) > 0:
		j.childKeys[0] = p.conditional(j.childKeys[0], node, source)
	case parent.source != source:
		node.Problemf("the parent triples map has another logical source, so the two need a rml:joinCondition")
	case node.Has(named("condition")...):
		j.parent = &triplesMap{source: source, base: parent.base, subject: p.conditional(parent.subject, node, source)}
	}
	return j
}

func (p *parser) joinKeys(condition resource.Node, child, parent *logicalSource) (childKey, parentKey *termMap) {
	if condition.Has(named("functionValue")...) {
		return p.equalKeys(condition, child, parent)
	}
	checkProperties(condition, "child", "childMap", "parent", "parentMap")
	return p.joinKey(condition, "child", child), p.joinKey(condition, "parent", parent)
}

// joinKey reads one side of a join condition. Unlike other shortcuts, rml:child and rml:parent are references.
func (p *parser) joinKey(condition resource.Node, side string, source *logicalSource) *termMap {
	value := condition.One(named(side, side+"Map")...)
	if condition.Has(named(side + "Map")...) {
		return p.termMap(value, keyRole, source)
	}
	key := &termMap{termType: keyType}
	if value.Exists() {
		key.refer(value, source)
	}
	return key
}
