package syntax

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/piprate/json-gold/ld"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/rdf"
)

// expandedWalker turns expanded JSON-LD into statements. json-gold's own conversion would shuffle them, round large
// integers, lose base directions, and silently drop a statement whose IRI it does not take for a URL.
type expandedWalker struct {
	options Options
	emit    func(rdf.Quad) error
	base    string // for the IRIs that expansion has left relative
	blanks  blanks
	err     error
}

func (w *expandedWalker) fail(format string, args ...any) {
	if w.err == nil {
		w.err = diag.At(diag.Position{File: w.options.File}, format, args...)
	}
}

func (w *expandedWalker) state(subject, predicate, object, graph rdf.Term) {
	quad := rdf.Quad{Triple: rdf.Triple{Subject: subject, Predicate: predicate, Object: object}, Graph: graph}
	if !isNode(subject) || !predicate.IsIRI() {
		w.fail("%s is not an RDF statement", quad)
	}
	if w.err != nil {
		return
	}
	if w.options.OnPosition != nil {
		w.options.OnPosition(quad, diag.Position{File: w.options.File})
	}
	w.err = w.emit(quad)
}

// items returns the members of an array. A single value counts as an array of one, and nil as an empty one.
func items(value any) []any {
	if value == nil {
		return nil
	}
	return ld.Arrayify(value)
}

func (w *expandedWalker) nodes(nodes any, graph rdf.Term) {
	for _, node := range items(nodes) {
		w.object(node, graph)
	}
}

func (w *expandedWalker) object(item any, graph rdf.Term) rdf.Term {
	object, _ := item.(map[string]any)
	if _, ok := object["@value"]; ok {
		return w.literal(object)
	}
	if list, ok := object["@list"]; ok {
		return w.list(items(list), graph)
	}
	return w.node(object, graph)
}

func (w *expandedWalker) node(node map[string]any, graph rdf.Term) rdf.Term {
	var subject rdf.Term
	if id := node["@id"]; id != nil {
		subject = w.identifier(id)
	} else {
		subject = w.blanks.fresh()
	}
	for _, key := range slices.Sorted(maps.Keys(node)) {
		switch value := node[key]; {
		case key == "@type":
			for _, class := range items(value) {
				w.state(subject, rdf.IRI(rdf.RDFType), w.identifier(class), graph)
			}
		case key == "@graph":
			w.nodes(value, subject)
		case key == "@included":
			w.nodes(value, graph)
		case key == "@reverse":
			reversed, _ := value.(map[string]any)
			for _, property := range slices.Sorted(maps.Keys(reversed)) {
				for _, item := range items(reversed[property]) {
					w.state(w.object(item, graph), w.identifier(property), subject, graph)
				}
			}
		case !strings.HasPrefix(key, "@"):
			for _, item := range items(value) {
				w.state(subject, w.identifier(key), w.object(item, graph), graph)
			}
		}
	}
	return subject
}

func (w *expandedWalker) identifier(id any) rdf.Term {
	text, isText := id.(string)
	if !isText {
		w.fail("an @id or @type must be a string")
	}
	if label, ok := strings.CutPrefix(text, "_:"); ok {
		return w.blanks.labelled(label)
	}
	text = lexical.ResolveIRI(w.base, text)
	if !w.options.Lenient && !lexical.IsValidIRI(text) {
		w.fail("%s", invalidIRI(text))
	}
	return rdf.IRI(text)
}

func (w *expandedWalker) list(members []any, graph rdf.Term) rdf.Term {
	cells := make([]rdf.Term, len(members), len(members)+1)
	for i := range cells {
		cells[i] = w.blanks.fresh()
	}
	cells = append(cells, rdf.IRI(rdf.RDFNil))
	for i, member := range members {
		w.state(cells[i], rdf.IRI(rdf.RDFFirst), w.object(member, graph), graph)
		w.state(cells[i], rdf.IRI(rdf.RDFRest), cells[i+1], graph)
	}
	return cells[0]
}

func (w *expandedWalker) literal(object map[string]any) rdf.Term {
	datatype, _ := object["@type"].(string)
	if datatype == "@json" {
		return w.jsonLiteral(object["@value"])
	}
	if datatype != "" {
		class := w.identifier(datatype)
		if datatype = class.Value(); !class.IsIRI() || needsLanguage(datatype) && !w.options.Lenient {
			w.fail("%s cannot be a value's @type", class)
		}
	}
	switch value := object["@value"].(type) {
	case bool:
		return rdf.Literal(strconv.FormatBool(value), cmp.Or(datatype, rdf.XSDBoolean))
	case json.Number:
		return numberLiteral(value, datatype)
	case string:
		language, _ := object["@language"].(string)
		direction, _ := object["@direction"].(string)
		switch {
		case language == "":
			return rdf.Literal(value, datatype)
		case !w.options.Lenient && !lexical.IsLanguageTag(language):
			w.fail("%q is not a language tag, such as en or pt-BR", language)
		case direction != "" && !isDirection(direction):
			w.fail("a base direction is ltr or rtl, not %q", direction)
		}
		return rdf.DirLangString(value, language, direction)
	}
	w.fail(`a @value must be a string, a number or a boolean, unless its @type is "@json"`)
	return rdf.Term{}
}

func (w *expandedWalker) jsonLiteral(value any) rdf.Term {
	encoded, err := json.Marshal(value)
	text := jsontext.Value(encoded)
	if err = cmp.Or(err, text.Canonicalize()); err != nil {
		w.fail("a JSON literal has no canonical form: %v", err)
	}
	return rdf.Literal(string(text), rdf.RDFNamespace+"JSON")
}

// numberLiteral follows JSON-LD: a whole number below 10^21 is an integer, and any other a double in canonical form.
func numberLiteral(number json.Number, datatype string) rdf.Term {
	value, _ := number.Float64() // One that is too large becomes an infinity.
	if value == math.Trunc(value) && math.Abs(value) < 1e21 && datatype != rdf.XSDDouble {
		text := number.String()
		if value == 0 {
			text = "0"
		} else if strings.ContainsAny(text, ".eE") {
			text = strconv.FormatFloat(value, 'f', -1, 64)
		}
		return rdf.Literal(text, cmp.Or(datatype, rdf.XSDInteger))
	}
	datatype = cmp.Or(datatype, rdf.XSDDouble)
	if math.IsInf(value, 0) {
		return rdf.Literal(strings.ToUpper(strings.TrimPrefix(strconv.FormatFloat(value, 'E', -1, 64), "+")), datatype)
	}
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(value, 'E', -1, 64), "E")
	if !strings.Contains(mantissa, ".") {
		mantissa += ".0"
	}
	power, _ := strconv.Atoi(exponent)
	return rdf.Literal(mantissa+"E"+strconv.Itoa(power), datatype)
}
