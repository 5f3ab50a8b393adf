package yarrrml

import (
	"cmp"
	"slices"

	"github.com/fedquery/fedquery/rdf"
)

// mapping has a triples map for each of its sources and each of its subjects.
type mapping struct {
	fields
	triplesMaps []triplesMap
}

type triplesMap struct{ term, source rdf.Term }

func (t *translator) mapping(name, written *node) *mapping {
	if written == nil {
		t.problemf(name, "the mapping %q is empty", name.text)
		return &mapping{}
	}
	m := &mapping{fields: t.fields(written, mappingKeys)}
	sources, subjects := t.sourcesOf(m.get("sources")), m.get("subjects").all()
	if len(m.get("sources").all()) == 0 {
		t.problemf(name, `the mapping %q has no source; add one under the key "sources"`, name.text)
	}
	if len(subjects) == 0 {
		subjects = []*node{name.withKey("type", name.withText("blank"))}
	}
	for _, source := range sources {
		for _, subject := range subjects {
			if t.hasRoom(name) {
				m.triplesMaps = append(m.triplesMaps, t.triplesMap(m, source, t.termFields(subject, termKeys)))
			}
		}
	}
	return m
}

func (t *translator) triplesMap(m *mapping, source rdf.Term, subject fields) triplesMap {
	triples := triplesMap{t.blank(), source}
	t.add(triples.term, "logicalSource", source, m.get("sources"))
	subjectMap := t.termMap(triples.term, subjectPlace, subject)
	t.addConditions(subjectMap, m.get("conditions").all())
	t.addTermMaps(subjectMap, graphPlace, m.get("graphs"))
	return triples
}

func (t *translator) addRules(m *mapping) {
	for _, triples := range m.triplesMaps {
		for _, rule := range m.get("predicateobjects").all() {
			if t.hasRoom(rule) {
				t.addRule(m, triples, t.ruleFields(rule))
			}
		}
	}
}

// ruleFields also reads the short form, [predicates, objects, datatype or language].
func (t *translator) ruleFields(rule *node) fields {
	if rule.isMap() {
		return t.fields(rule, ruleKeys)
	}
	f := fields{at: rule, values: map[string]*node{}}
	if len(rule.items) == 2 || len(rule.items) == 3 {
		f.values["predicates"], f.values["objects"] = rule.items[0], rule.items[1]
		t.readTag(f, rule.items[2:])
	}
	return f
}

func (t *translator) addRule(m *mapping, triples triplesMap, rule fields) {
	predicates, objects := rule.get("predicates").all(), rule.get("objects").all()
	if len(predicates) == 0 || len(objects) == 0 {
		t.problemf(rule.at, "a rule is written as [predicate, object] or [predicate, object, datatype], "+
			"or has the keys p and o")
		return
	}
	pair := t.child(triples.term, "predicateObjectMap", rule.at)
	t.addTermMaps(pair, predicatePlace, rule.get("predicates"))
	t.addTermMaps(pair, graphPlace, rule.get("graphs"))
	place := objectPlace
	if slices.ContainsFunc(predicates, t.isType) {
		place.termType = "IRI"
	}
	for _, written := range objects {
		object := t.termFields(written, objectKeys)
		object.inherit(rule)
		if object.get("mapping") != nil {
			t.addJoins(pair, triples.source, rule, object)
			continue
		}
		t.termMap(pair, place, object)
		if object.get("inversepredicates") != nil {
			t.addInverse(m, triples, rule, object)
		}
	}
}

// inherit gives an object what its rule says of all objects.
func (f fields) inherit(rule fields) {
	for _, key := range []string{"type", "inversepredicates"} {
		f.values[key] = cmp.Or(f.get(key), rule.get(key))
	}
	if f.get("datatype") == nil && f.get("language") == nil {
		f.values["datatype"], f.values["language"] = rule.get("datatype"), rule.get("language")
	}
	f.values["conditions"] = f.at.withItems(slices.Concat(f.get("conditions").all(), rule.get("conditions").all())...)
}

func (t *translator) isType(predicate *node) bool {
	if predicate.isMap() {
		predicate = t.fields(predicate, termKeys).get("value")
	}
	if !predicate.isText() {
		return false
	}
	iri, _ := t.expand(predicate.text)
	return iri == "a" || iri == rdf.RDFType
}

// addInverse adds a triples map whose subject is a rule's object, and whose object is the rule's subject.
func (t *translator) addInverse(m *mapping, forward triplesMap, rule, object fields) {
	predicates := object.get("inversepredicates")
	if termType, _ := t.typeOf(object); termType != "IRI" && (termType != "BlankNode" || object.get("value") == nil) {
		t.problemf(predicates, "an inverse predicate needs an object that is an IRI; add ~iri to it")
		return
	}
	inverse := t.blank()
	t.add(inverse, "logicalSource", forward.source, predicates)
	t.addTermMaps(t.termMap(inverse, subjectPlace, object), graphPlace, m.get("graphs"))
	pair := t.child(inverse, "predicateObjectMap", predicates)
	t.addTermMaps(pair, predicatePlace, predicates)
	t.addTermMaps(pair, graphPlace, rule.get("graphs"))
	t.add(t.child(pair, "objectMap", predicates), "parentTriplesMap", forward.term, predicates)
}
