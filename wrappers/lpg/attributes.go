package lpg

import (
	"fmt"
	"slices"

	"github.com/fedquery/fedquery/rdf"
)

// addAttribute matches a label or a property.
func (b *branch) addAttribute(a atom) {
	if a.form == ofEdge {
		if edge, isNew := b.reifier(a.s); isNew {
			b.matches = append(b.matches, "()-["+edge+"]->()")
			if !b.mapping.types.takesAll() {
				b.steps = append(b.steps, typeStep(b.mapping.types, noSlot, b.column("type("+edge+")", edge)))
			}
		}
	}
	entity, object := b.entities[a.s], &b.pattern.slots[a.o]
	var conditions []string
	if a.label {
		conditions = append(conditions, b.labelCondition(entity, a.o))
	}
	if a.anyName {
		conditions = append(conditions, b.anyPropertyCondition(entity, a.o))
	}
	hints := make([]string, len(conditions)) // There are none for labels, nor for any property.
	for _, name := range a.names {
		condition, hint := b.propertyCondition(a, name)
		conditions, hints = append(conditions, condition), append(hints, hint)
	}
	b.require(anyOf(conditions...))
	if hint := anyOf(hints...); hint != "" {
		b.hints = append(b.hints, hint)
	}
	// For a label or a string, the condition is exact.
	isString := object.term.Datatype() == rdf.XSDString
	if b.pattern.slots[a.p].isConstant() && object.isConstant() && !a.anyName && (len(a.names) == 0 || isString) {
		return
	}
	if len(conditions) == 1 && len(a.names) == 1 {
		b.addProperty(a)
		return
	}
	sources := attributeSources{labels: noColumn, all: noColumn, tagged: b.pattern.merges()}
	if a.label {
		sources.labels = b.column("labels("+entity+")", entity)
	}
	if a.anyName {
		sources.all = b.column("properties("+entity+")", entity)
		b.readsAllProperties = true
	}
	for _, name := range a.names {
		column := b.valueColumn(entity, b.property(entity, name))
		sources.named = append(sources.named, namedColumn{b.mapping.properties.termOf(name), column})
	}
	b.steps = append(b.steps, b.mapping.attributeStep(a, sources))
}

func (b *branch) labelCondition(node string, object int) string {
	among := b.pattern.slots[object].among
	if among == nil {
		return ""
	}
	labels := b.mapping.labels.namesOf(among...)
	if len(labels) > maxNames {
		return "any(x IN labels(" + node + ") WHERE x IN " + b.add("p", labels) + ")"
	}
	conditions := make([]string, len(labels))
	for i, label := range labels {
		conditions[i] = b.hasLabel(node, label)
	}
	return anyOf(conditions...)
}

// knownValues returns the values that a slot can have, if Cypher can compare them.
func (b *branch) knownValues(slot int) (values []any, ok bool) {
	among := b.pattern.slots[slot].among
	values, ok = valuesOf(among)
	return values, ok && among != nil
}

func (b *branch) anyPropertyCondition(entity string, object int) string {
	values, ok := b.knownValues(object)
	if !ok {
		return ""
	}
	return "any(name IN keys(" + entity + ") WHERE " + someElement(entity+"[name]", "x"+b.isAmong(object, values)) + ")"
}

// propertyCondition may also return a hint, which the condition implies and an index can serve.
func (b *branch) propertyCondition(a atom, name string) (condition, hint string) {
	property := b.property(b.entities[a.s], name)
	values, ok := b.knownValues(a.o)
	if !ok {
		return property + " IS NOT NULL", ""
	}
	test := b.isAmong(a.o, values)
	isKey := func(key NodeKey) bool { return key.Property == name && slices.Contains(b.labels[a.s], key.Label) }
	if slices.ContainsFunc(b.mapping.keys, isKey) {
		return property + test, "" // A key is never a list.
	}
	condition = someElement(property, "x"+test)
	if slices.ContainsFunc(values, func(value any) bool { _, isString := value.(string); return !isString }) {
		return condition, ""
	}
	// No index serves any(), but one does serve this: the property is one of the strings, or some list of strings.
	return condition, anyOf(property+test, property+" >= "+b.add("p", []any{""}))
}

// property is the one property that a triple pattern's object is a value of.
type property struct {
	// text is its Cypher.
	text      string
	predicate rdf.Term
	column    int
	// merged is set if the column stands for all plain values alike; see [branch.mergedColumn].
	merged bool
	// filters are the conditions on the object alone that Cypher decides for plain values.
	filters []func(literal []rdf.Term) bool
}

func (b *branch) addProperty(a atom) {
	entity := b.entities[a.s]
	p := &property{text: b.property(entity, a.names[0]), predicate: b.mapping.properties.termOf(a.names[0])}
	p.merged = b.pattern.mayMerge(a.o)
	if p.merged {
		p.column = b.mergedColumn(a.o, entity, p.text)
	} else {
		p.column = b.valueColumn(entity, p.text)
	}
	s := propertyStep(a, p, b.pattern.merges())
	s.once = p.merged && b.pattern.isDistinct
	b.steps = append(b.steps, s)
	if b.pattern.slots[a.o].isConstant() {
		return
	}
	// Only for strings and numbers does Cypher's = hold whenever the terms are the same.
	if earlier := b.properties[a.o]; len(earlier) > 0 {
		test := fmt.Sprintf("x IN [] + %s OR NOT coalesce(%s, %s, false)", p.text, isText("x"), isNumber("x"))
		b.require(someElement(earlier[0].text, test))
	}
	b.properties[a.o] = append(b.properties[a.o], p)
}
