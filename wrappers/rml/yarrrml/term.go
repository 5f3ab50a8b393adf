package yarrrml

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/vocab"
)

// place is where a term map stands: the property that leads to it, and the type that its terms have by default.
type place struct{ property, termType string }

var (
	subjectPlace   = place{"subjectMap", "IRI"}
	predicatePlace = place{"predicateMap", "IRI"}
	objectPlace    = place{"objectMap", "Literal"}
	graphPlace     = place{"graphMap", "IRI"}
	datatypePlace  = place{"datatypeMap", "IRI"}
	conditionPlace = place{property: "condition"}
)

var termTypes = map[string]string{"iri": "IRI", "literal": "Literal", "blank": "BlankNode", "blanknode": "BlankNode"}

// termFields also reads the short forms: a value alone, [value, datatype or language], and a call on one line.
func (t *translator) termFields(term *node, allowed keys) fields {
	f := fields{at: term, values: map[string]*node{}}
	switch parts := term.all(); {
	case term.isMap():
		f = t.fields(term, allowed)
	case len(parts) == 1, len(parts) == 2:
		f.values["value"] = parts[0]
		t.readTag(f, parts[1:])
	default:
		t.problemf(term, "a term is written as a value, as [value, datatype] or as [value, language~lang]")
	}
	return t.flattened(f, allowed)
}

// flattened takes in the keys of a value that is a map, and of a call on one line.
func (t *translator) flattened(f fields, allowed keys) fields {
	var inner fields
	switch value, function := f.get("value"), f.get("function"); {
	case value.isMap():
		f.values["value"], inner = nil, t.termFields(value, termKeys)
	case function.isText() && strings.HasSuffix(strings.TrimSpace(function.text), ")"):
		f.values["function"], inner = nil, t.fields(t.longCall(function, 0), allowed)
	}
	for key, value := range inner.values {
		if key == "conditions" {
			value = f.at.withItems(slices.Concat(f.get(key).all(), value.all())...)
		}
		f.values[key] = cmp.Or(value, f.get(key))
	}
	f.settings = append(f.settings, inner.settings...)
	return f
}

// readTag reads the datatype or language that a short form may end with.
func (t *translator) readTag(f fields, rest []*node) {
	for _, tag := range rest {
		if language, ok := strings.CutSuffix(t.text(tag), "~lang"); ok {
			f.values["language"] = tag.withText(language)
		} else {
			f.values["datatype"] = tag
		}
	}
}

// typeOf returns the term type that a term declares, or "", and its value without the suffix that does so.
func (t *translator) typeOf(f fields) (termType, value string) {
	value = t.text(f.get("value"))
	if at := strings.LastIndexByte(value, '~'); at >= 0 && termTypes[value[at+1:]] != "" {
		return termTypes[value[at+1:]], value[:at]
	}
	if declared := f.get("type"); declared != nil {
		termType, _ = lookUp(t, termTypes, declared.withText(strings.ToLower(t.text(declared))), "type")
	}
	return termType, value
}

func (t *translator) addTermMaps(owner rdf.Term, p place, terms *node) {
	for _, term := range terms.all() {
		t.termMap(owner, p, t.termFields(term, termKeys))
	}
}

// termMap adds a term map to its owner, and returns it.
func (t *translator) termMap(owner rdf.Term, p place, f fields) rdf.Term {
	m := t.child(owner, p.property, f.at)
	declared, value := t.typeOf(f)
	termType, kinds := cmp.Or(declared, p.termType), 0
	if t.addTag(m, f) && declared == "" {
		termType = "Literal"
	}
	if written := f.get("value"); written != nil {
		kinds++
		if p == predicatePlace && value == "a" {
			value = rdf.RDFType
		}
		t.addValue(m, written.withText(value), termType)
	}
	if f.get("function") != nil {
		kinds++
		t.addCall(m, f)
	}
	if f.get("expression") != nil {
		kinds++
		t.addExpression(m, f)
		if declared == "" && termType == "Literal" {
			termType = "" // It follows from the expression.
		}
	}
	if quoted := cmp.Or(f.get("quoted"), f.get("quotedNonAsserted")); quoted != nil {
		t.problemf(quoted, "quoted triples are not supported: mappings cannot use RML-star")
	} else if kinds > 1 || kinds == 0 && termType != "BlankNode" {
		t.problemf(f.at, "a term needs exactly one of the keys value, function and expression")
	}
	if termType != "" {
		t.add(m, "termType", rdf.IRI(vocab.RML+termType), cmp.Or(f.get("type"), f.at))
	}
	t.addConditions(m, f.get("conditions").all())
	t.addSettings(m, f)
	return m
}

// addTag adds a term's language or datatype, and reports whether it has one.
func (t *translator) addTag(m rdf.Term, f fields) bool {
	language, datatype := f.get("language"), f.get("datatype")
	if language != nil && datatype.isText() {
		if iri, _ := t.expand(datatype.text); iri == rdf.RDFLangString {
			datatype = nil
		}
	}
	if language.isText() {
		language = language.withText(strings.TrimSuffix(language.text, "~lang"))
	}
	t.addTermMaps(m, place{property: "languageMap"}, language)
	t.addTermMaps(m, datatypePlace, datatype)
	return language != nil || datatype != nil
}

// addValue adds the constant, reference or template that a text stands for.
func (t *translator) addValue(m rdf.Term, value *node, termType string) {
	texts, references, ok := parseTemplate(t.withExternals(value.text))
	if !ok {
		t.problemf(value, "a $( is not closed; inside brackets, put quotes around a value that has a comma")
		return
	}
	if termType == "IRI" {
		texts[0] = t.iri(value.withText(texts[0]))
	} else {
		texts[0], _ = t.expand(texts[0])
	}
	for i := range texts {
		texts[i] = strings.ReplaceAll(texts[i], `\:`, ":")
	}
	switch {
	case len(references) == 0 && termType == "IRI" && lexical.IsAbsoluteIRI(texts[0]) &&
		!lexical.HasNonIRIChar(texts[0]):
		t.add(m, "constant", rdf.IRI(texts[0]), value)
	case len(references) == 0 && termType != "IRI" && termType != "BlankNode":
		t.add(m, "constant", rdf.String(texts[0]), value)
	case len(references) == 1 && texts[0]+texts[1] == "":
		t.add(m, "reference", rdf.String(references[0]), value)
	default:
		t.add(m, "template", rdf.String(rmlTemplate(texts, references)), value)
	}
}
