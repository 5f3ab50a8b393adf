package lpg

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

// condition is the translation of a filter, or of a part of one. The zero condition lets everything through.
type condition struct {
	// cypher holds for every match with a solution that passes. It is "" if it always holds.
	cypher string
	// exact is set if no other solution gets through.
	exact bool
}

func exactly(cypher string) condition { return condition{cypher, true} }

// constant is the condition that is always true, or never.
func constant(holds bool) condition {
	if holds {
		return exactly("")
	}
	return exactly("false")
}

func (b *branch) translateFilter(filter algebra.Expr) condition {
	if name, terms := allowedTerms(filter); terms != nil && b.pattern.index(name) >= 0 {
		return exactly("") // The slot is restricted to those terms.
	}
	vars := algebra.ExprVars(filter)
	if len(vars) != 1 || len(b.properties[b.pattern.index(vars[0])]) == 0 {
		return translateLogic(filter, false, b.compare)
	}
	// One element must pass the whole filter.
	p := b.properties[b.pattern.index(vars[0])][0]
	test := translateLogic(filter, false, b.compareValue)
	if test.exact {
		p.filters = append(p.filters, expr.CompileCondition(filter, expr.Env{Slot: func(string) int { return 0 }}))
	}
	return condition{someElement(p.text, test.cypher), test.exact}
}

// translateLogic returns the condition under which an expression is true or, if negated is set, false. An error is
// neither, so negation goes down to the comparisons.
func translateLogic(e algebra.Expr, negated bool, compare func(call *algebra.Call, negated bool) condition) condition {
	call, ok := e.(*algebra.Call)
	if !ok {
		return condition{}
	}
	switch call.Name {
	case "!":
		return translateLogic(call.Args[0], !negated, compare)
	case "!=", "NOT IN":
		return compare(&algebra.Call{Name: "=", Args: call.Args}, !negated)
	case "IN":
		return compare(&algebra.Call{Name: "=", Args: call.Args}, negated)
	case "&&", "||":
		exact, parts := true, make([]string, len(call.Args))
		for i, arg := range call.Args {
			part := translateLogic(arg, negated, compare)
			exact, parts[i] = exact && part.exact, part.cypher
		}
		if (call.Name == "||") != negated {
			return condition{anyOf(parts...), exact}
		}
		return condition{allOf(parts...), exact}
	}
	return compare(call, negated)
}

// compare translates a comparison in a filter that is about more than the values of one property.
func (b *branch) compare(call *algebra.Call, negated bool) condition {
	isEquality := call.Name == "=" || call.Name == "SAMETERM"
	if isEquality && len(call.Args) == 2 && variableOf(call.Args[0]) != "" && variableOf(call.Args[1]) != "" {
		left, right := variableOf(call.Args[0]), variableOf(call.Args[1])
		return b.compareSlots(b.pattern.index(left), b.pattern.index(right), negated)
	}
	name, constants, _ := operands(call)
	switch slot := b.pattern.index(name); {
	case len(b.properties[slot]) > 0:
		return condition{cypher: someElement(b.properties[slot][0].text, b.compareValue(call, negated).cypher)}
	case b.entities[slot] == "":
	case isEquality && negated:
		return exactly("NOT coalesce(" + b.isOneOf(slot, constants) + ", false)")
	case isEquality:
		return exactly(b.isOneOf(slot, constants))
	case mirrored[call.Name] != "" || textOperators[call.Name] != "":
		return constant(false) // It is an error on an IRI or a blank node.
	}
	return condition{}
}

// compareSlots translates = between two variables, of which one at least is a node or an edge.
func (b *branch) compareSlots(left, right int, negated bool) condition {
	if b.entities[left] == "" {
		left, right = right, left
	}
	switch {
	case b.entities[left] == "" || b.entities[right] == "" && len(b.properties[right]) == 0:
		return condition{}
	case b.entities[right] == "" || b.isEdge(left) != b.isEdge(right):
		return constant(negated)
	case negated:
		return exactly(b.entities[left] + " <> " + b.entities[right])
	}
	return exactly(b.entities[left] + " = " + b.entities[right])
}

// isOneOf tests whether a node or an edge has one of the terms.
func (b *branch) isOneOf(slot int, terms []rdf.Term) string {
	entity := b.entities[slot]
	if b.isEdge(slot) {
		return "id(" + entity + ") IN " + b.add("p", edgeIDs(terms))
	}
	var choices []string
	for w, values := range b.mapping.findNodes(terms) {
		if len(values) > 0 {
			tests := append(b.wayTests(entity, w), b.nodeValue(entity, w)+" IN "+b.add("p", values))
			choices = append(choices, allOf(tests...))
		}
	}
	return anyOf(choices...)
}

// allOf is the conjunction of conditions, of which "" is always true.
func allOf(conditions ...string) string {
	conditions = slices.DeleteFunc(conditions, func(c string) bool { return c == "" })
	if len(conditions) < 2 {
		return strings.Join(conditions, "")
	}
	return "(" + strings.Join(conditions, " AND ") + ")"
}
