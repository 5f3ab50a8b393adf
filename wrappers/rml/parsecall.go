package rml

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/vocab"
	"github.com/fedquery/fedquery/wrappers/rml/fno"
)

// callProperties make a term map computed. RML-FNML has the first; the next two are from its drafts.
var callProperties = append(named("functionExecution", "execution", "functionValue"), vocab.FQExpression)

// execution is a call of a function as any edition of FNML writes it.
type execution struct {
	function resource.Node
	inputs   []input
}

// input is a parameter with a term map, or else with a constant.
type input struct {
	parameter, value resource.Node
	isMap            bool
}

// executionOf reads the value of one of the callProperties of a term map.
func executionOf(termMap, node resource.Node) (e execution) {
	if termMap.Has(named("functionValue")...) {
		return olderExecution(node)
	}
	checkProperties(node, "function", "functionMap", "input")
	e.function = constantOf(node, "function")
	for _, given := range node.All(named("input")...) {
		checkProperties(given, "parameter", "parameterMap", "inputValueMap", "inputValue", "valueMap", "value")
		e.inputs = append(e.inputs, input{
			parameter: constantOf(given, "parameter"),
			value:     given.One(named("inputValueMap", "inputValue", "valueMap", "value")...),
			isMap:     given.Has(named("inputValueMap", "valueMap")...),
		})
	}
	return e
}

// olderExecution reads a triples map whose predicates are fno:executes and the parameters.
func olderExecution(node resource.Node) (e execution) {
	for _, pair := range node.All(named("predicateObjectMap")...) {
		predicate := constantOf(pair, "predicate")
		if strings.HasSuffix(predicate.Term.Value(), "/function/ontology#executes") ||
			predicate.Term.Value() == "http://semweb.datasciencelab.be/ns/function#executes" {
			e.function = constantOf(pair, "object")
			continue
		}
		for _, value := range pair.All(named("object", "objectMap")...) {
			isMap := slices.ContainsFunc(pair.All(named("objectMap")...), func(n resource.Node) bool {
				return n.Term == value.Term
			})
			e.inputs = append(e.inputs, input{predicate, value, isMap})
		}
	}
	if !e.function.Exists() {
		node.Problemf("the function value names no function; add a predicate-object map for fno:executes")
	}
	return e
}

// constantOf returns what a property or its map gives, which must not depend on the row.
func constantOf(node resource.Node, name string) resource.Node {
	value := node.One(named(name, name+"Map")...)
	if node.Has(named(name + "Map")...) {
		return value.One(named("constant")...)
	}
	return value
}

// useCall gives a term map the call that value describes.
func (p *parser) useCall(m *termMap, node, value resource.Node, source *logicalSource) {
	m.position = value.Position
	if node.Has(vocab.FQExpression) {
		p.useExpression(m, node, value, source)
		return
	}
	if value.Has(named("logicalSource", "logicalTable")...) && p.rowsOf(value) != source {
		value.Problemf("a function reads the rows of its triples map, and this one names another logical source")
	}
	e := executionOf(node, value)
	if !e.function.Exists() {
		return
	}
	m.written = e.function.Name()
	function, known := fno.Lookup(e.function.Term.Value())
	if !known {
		hint := "use one that the manual lists, or write it in SPARQL with fq:expression"
		if nearest := fno.Nearest(e.function.Term.Value()); nearest != "" {
			hint = "the nearest is " + node.Short(nearest)
		}
		e.function.Problemf("the function %s is unknown; %s", m.written, hint)
		return
	}
	if node.Has(named("return", "returnMap")...) {
		if output := constantOf(node, "return"); !fno.IsOutput(output.Term.Value()) {
			output.Problemf("%s is not an output of %s; it has only one, so leave out rml:return",
				output.Name(), m.written)
		}
	}
	m.call = &call{function: function, inputs: p.inputs(function, e, node.Has(named("functionValue")...), source)}
	if function.Unstable {
		p.termMaps++
		m.call.inputs = [][]*termMap{{{id: p.termMaps, termType: blankType}}}
		p.unstable = append(p.unstable, e.function.Position)
	}
}

func (p *parser) inputs(function fno.Function, e execution, older bool, source *logicalSource) [][]*termMap {
	var names []string
	for _, parameter := range function.Parameters {
		names = append(names, parameter.Names[0])
	}
	inputs, misnamed := make([][]*termMap, len(names)), false
	for _, given := range e.inputs {
		at := function.Index(given.parameter.Term.Value())
		if at < 0 {
			given.parameter.Problemf("%s is not a parameter of %s, which takes (%s)", given.parameter.Name(),
				e.function.Name(), strings.Join(names, ", "))
			misnamed = true
			continue
		}
		inputs[at] = append(inputs[at], p.input(given, older, source))
	}
	for i, parameter := range function.Parameters {
		if len(inputs[i]) == 0 && !parameter.Optional && !misnamed {
			e.function.Problemf("%s needs the parameter %s", e.function.Name(), names[i])
		}
	}
	return inputs
}

func (p *parser) input(given input, older bool, source *logicalSource) *termMap {
	if !given.isMap {
		return constantMap(given.value, inputRole)
	}
	role := inputRole
	// In the older terms an input is an object map, whose template gives IRIs.
	if older && hasScheme(given.value.Optional(named("template")...).Term.Value()) {
		role = objectRole
	}
	return p.termMap(given.value, role, source)
}

// useExpression reads a SPARQL expression. A variable is the reference of its name, unless fq:variable defines it.
func (p *parser) useExpression(m *termMap, node, value resource.Node, source *logicalSource) {
	m.written = value.Text()
	prefixes := sparql.WellKnownPrefixes()
	maps.Copy(prefixes, node.Document().Prefixes())
	e, err := sparql.ParseExpr(m.written, prefixes)
	if fault, ok := errors.AsType[*diag.Error](err); ok {
		value.Problemf("in the expression, at %d:%d: %s", fault.Line, fault.Column, fault.Message)
		return
	}
	function, err := fno.Expression(e)
	if err != nil {
		value.Problemf("in the expression, %v", err)
		return
	}
	m.call = &call{function: function, inputs: make([][]*termMap, len(function.Parameters))}
	for _, variable := range node.All(vocab.FQVariable) {
		name := variable.One(vocab.FQName)
		at := slices.IndexFunc(function.Parameters, func(parameter fno.Parameter) bool {
			return parameter.Names[0] == strings.TrimPrefix(name.Text(), "?")
		})
		if at < 0 {
			name.Problemf("the expression has no variable %s", name.Name())
			continue
		}
		m.call.inputs[at] = append(m.call.inputs[at], p.termMap(variable, inputRole, source))
	}
	for i, parameter := range function.Parameters {
		if name := parameter.Names[0]; m.call.inputs[i] == nil {
			m.call.inputs[i] = []*termMap{{references: []int{source.reference(name, value)}, termType: literalType,
				written: name, position: value.Position}}
		}
	}
	if m.termType == literalType && m.language == nil && m.datatype == nil && !node.Has(named("termType")...) {
		if outer, ok := e.(*algebra.Call); ok && (outer.Name == "IRI" || outer.Name == "URI") {
			m.termType = iriType
		} else {
			m.call.wantsLiterals = true
		}
	}
}

// conditional returns a term map that gives the terms of m in the rows that meet a node's conditions.
func (p *parser) conditional(m *termMap, node resource.Node, source *logicalSource) *termMap {
	for _, value := range node.All(named("condition")...) {
		condition := p.termMap(value, conditionRole, source)
		if p.depth == 0 && !condition.isComputed() {
			p.computed = append(p.computed, value.Position)
		}
		m = &termMap{
			call:     &call{function: fno.When(), inputs: [][]*termMap{{condition}, {m}}, keepsTerms: true},
			termType: m.givenType(), written: condition.written, position: value.Position,
		}
	}
	return m
}

// givenType is the type of a map's terms. That of a constant follows from the constant.
func (m *termMap) givenType() termType {
	switch m.constant.Kind() {
	case rdf.KindLiteral:
		return literalType
	case rdf.KindBlank:
		return blankType
	case rdf.KindIRI:
		return iriType
	default:
		return m.termType
	}
}

// equalKeys reads a join condition that calls a function, as yarrrml-parser writes one whose sides are not references.
func (p *parser) equalKeys(condition resource.Node, child, parent *logicalSource) (childKey, parentKey *termMap) {
	e := olderExecution(condition.One(named("functionValue")...))
	for _, given := range e.inputs {
		switch side := given.value.Optional(named("parentTermMap")...); {
		case side.Exists():
			parentKey = p.termMap(side, keyRole, parent)
		case given.isMap:
			childKey = p.termMap(given.value, keyRole, child)
		}
	}
	name := e.function.Term.Value()
	if name != fno.IDLab+"equal" && name != fno.OldIDLab+"equal" ||
		len(e.inputs) != 2 || childKey == nil || parentKey == nil {
		condition.Problemf("a join condition can only say that a value of the child equals one of the parent")
		return &termMap{}, &termMap{}
	}
	return childKey, parentKey
}
