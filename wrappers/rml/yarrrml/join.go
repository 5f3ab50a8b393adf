package yarrrml

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/fno"
)

// addJoins adds a referencing object map for each triples map of the mappings that an object names.
func (t *translator) addJoins(pair, source rdf.Term, rule, object fields) {
	if inverse := object.get("inversepredicates"); inverse != nil {
		t.problemf(inverse, "a link to a mapping cannot have an inverse predicate; add a rule to that mapping")
	}
	var keys [][2]fields
	var others []fields
	for _, condition := range object.get("conditions").all() {
		// In a condition of the whole rule, str2 is no sign of the parent.
		isOwn := !slices.Contains(rule.get("conditions").all(), condition)
		for _, call := range t.conjuncts(t.termFields(condition, termKeys)) {
			if child, parent, isJoin := t.joinKeys(call, isOwn); isJoin {
				keys = append(keys, [2]fields{child, parent})
			} else {
				others = append(others, call)
			}
		}
	}
	for _, name := range object.get("mapping").all() {
		for _, parent := range t.parents(name, source, len(keys) > 0) {
			if !t.hasRoom(name) {
				return
			}
			objectMap := t.child(pair, "objectMap", name)
			t.add(objectMap, "parentTriplesMap", parent.term, name)
			for _, call := range others {
				t.termMap(objectMap, conditionPlace, call)
			}
			for _, sides := range keys {
				condition := t.child(objectMap, "joinCondition", sides[0].at)
				t.termMap(condition, place{property: "childMap"}, sides[0])
				t.termMap(condition, place{property: "parentMap"}, sides[1])
			}
		}
	}
}

// parents returns the triples maps to link to. Without keys, a row is linked to the subjects of that same row.
func (t *translator) parents(name *node, source rdf.Term, hasKeys bool) []triplesMap {
	parent, found := lookUp(t, t.mappings, name, "mapping")
	if !found {
		return nil
	}
	near := slices.DeleteFunc(slices.Clone(parent.triplesMaps), func(p triplesMap) bool { return p.source != source })
	if hasKeys || len(near) == 0 {
		return parent.triplesMaps
	}
	return near
}

// conjuncts returns the conditions that grel:boolean_and joins, or else the one given.
func (t *translator) conjuncts(call fields) (all []fields) {
	if function, _ := t.expand(t.text(call.get("function"))); function != fno.GREL+"boolean_and" {
		return []fields{call}
	}
	for _, parameter := range call.get("parameters").all() {
		all = append(all, t.conjuncts(t.parameterFields(parameter))...)
	}
	return all
}

// joinKeys returns the two sides of a condition that reads the parent.
func (t *translator) joinKeys(call fields, byName bool) (child, parent fields, isJoin bool) {
	var children, parents []fields
	isMixed := false
	for _, written := range call.get("parameters").all() {
		parameter := t.parameterFields(written)
		if readsChild, readsParent := t.sides(parameter, byName); readsParent {
			parents, isMixed = append(parents, parameter), isMixed || readsChild
		} else {
			children = append(children, parameter)
		}
	}
	if len(parents) == 0 {
		return child, parent, false
	}
	function, _ := t.expand(t.text(call.get("function")))
	isEqual := slices.Contains([]string{"equal", fno.IDLab + "equal", fno.OldIDLab + "equal"}, function)
	if !isEqual || len(children) != 1 || len(parents) != 1 || isMixed {
		t.problemf(call.at, "a condition that reads the other mapping can only say that two values are equal, "+
			"one from each mapping")
		return child, parent, false
	}
	return children[0], parents[0], true
}

// sides says which sides a parameter, or one of a call inside it, is marked with. Without a mark, the name may tell.
func (t *translator) sides(parameter fields, byName bool) (child, parent bool) {
	mark := t.text(parameter.get("from"))
	child, parent = mark == "s" || mark == "subject", mark == "o" || mark == "object"
	for _, inner := range parameter.get("parameters").all() {
		innerChild, innerParent := t.sides(t.parameterFields(inner), byName)
		child, parent = child || innerChild, parent || innerParent
	}
	return child, parent || byName && !child && t.text(parameter.get("parameter")) == "str2"
}
