package lpg

import (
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
	for _, name := range a.names {
		conditions = append(conditions, b.propertyCondition(a, name))
	}
	b.require(anyOf(conditions...))
	if len(conditions) == 1 && len(a.names) == 1 && !object.isConstant() {
		b.shareValue(a.o, b.property(entity, a.names[0]))
	}

	// For a label or a string, the condition is exact.
	if b.pattern.slots[a.p].isConstant() && object.isConstant() && !a.anyName && (len(a.names) == 0 || object.term.Datatype() == rdf.XSDString) {
		return
	}
	sources := attributeSources{labels: noColumn, all: noColumn}
	if a.label {
		sources.labels = b.column("labels("+entity+")", entity)
	}
	if a.anyName {
		sources.all = b.column("properties("+entity+")", entity)
	}
	for _, name := range a.names {
		sources.named = append(sources.named, namedColumn{b.mapping.properties.termOf(name), b.column(b.property(entity, name), entity)})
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

func (b *branch) propertyCondition(a atom, name string) string {
	property := b.property(b.entities[a.s], name)
	values, ok := b.knownValues(a.o)
	if !ok {
		return property + " IS NOT NULL"
	}
	test := b.isAmong(a.o, values)
	if slices.ContainsFunc(b.mapping.keys, func(key NodeKey) bool { return key.Property == name && slices.Contains(b.labels[a.s], key.Label) }) {
		return property + test // A key is never a list.
	}
	condition := someElement(property, "x"+test)
	if slices.ContainsFunc(values, func(value any) bool { _, isString := value.(string); return !isString }) {
		return condition
	}
	// No index serves any(), but one does serve this: the property is one of the strings, or some list of strings.
	return "((" + property + test + " OR " + property + " >= " + b.add("p", []any{""}) + ") AND " + condition + ")"
}

// shareValue notes that a slot is a value of a property, and compares it with the slot's other properties.
// Only for strings and integers does Cypher's = hold whenever the terms are the same.
func (b *branch) shareValue(slot int, property string) {
	if earlier := b.properties[slot]; len(earlier) > 0 {
		b.require(someElement(earlier[0], "x IN [] + "+property+" OR NOT (x IS :: STRING OR x IS :: INTEGER)"))
	}
	b.properties[slot] = append(b.properties[slot], property)
}
