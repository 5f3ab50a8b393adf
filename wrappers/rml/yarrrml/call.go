package yarrrml

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/vocab"
	"github.com/fedquery/fedquery/wrappers/rml/fno"
)

// builtIn are the names that YARRRML has for equality and its parameters.
var builtIn = map[string]string{
	"equal": fno.IDLab + "equal", "str1": fno.GREL + "valueParameter", "str2": fno.GREL + "valueParameter2",
}

func (t *translator) addCall(m rdf.Term, f fields) {
	name := func(n *node) rdf.Term { return rdf.IRI(cmp.Or(builtIn[t.text(n)], t.iri(n))) }
	function := f.get("function")
	execution := t.child(m, "functionExecution", function)
	t.add(execution, "function", name(function), function)
	for _, written := range f.get("parameters").all() {
		parameter := t.parameterFields(written)
		if parameter.get("parameter") == nil {
			t.problemf(written, "a parameter is written as [name, value], or has the keys parameter and value")
			continue
		}
		input := t.child(execution, "input", written)
		t.add(input, "parameter", name(parameter.get("parameter")), parameter.get("parameter"))
		if list := parameter.get("value"); list.isList() {
			t.problemf(list, "give the parameter once for each value of the list")
			continue
		}
		t.termMap(input, place{"inputValueMap", "Literal"}, parameter)
	}
}

// parameterFields also reads the short form, [name, value, side].
func (t *translator) parameterFields(written *node) fields {
	if written.isMap() {
		return t.termFields(written, parameterKeys)
	}
	f := fields{at: written, values: map[string]*node{}}
	if len(written.items) == 2 || len(written.items) == 3 {
		for i, item := range written.items {
			f.values[[]string{"parameter", "value", "from"}[i]] = item
		}
	}
	if side := f.get("from"); side != nil && !slices.Contains([]string{"s", "subject", "o", "object"}, side.text) {
		t.problemf(side, "a parameter's third item is s or o; if this is part of the value, put quotes around that")
	}
	return t.flattened(f, parameterKeys)
}

// addExpression adds a SPARQL expression, for which YARRRML itself has no key.
func (t *translator) addExpression(m rdf.Term, f fields) {
	t.add(m, vocab.FQExpression, rdf.String(t.text(f.get("expression"))), f.get("expression"))
	variables := f.get("variables")
	if t.named(variables) == nil {
		return
	}
	for i, name := range variables.keys {
		value := t.termFields(cmp.Or(variables.items[i], name.withItems()), termKeys)
		t.add(t.termMap(m, place{vocab.FQVariable, "Literal"}, value), vocab.FQName, rdf.String(name.text), name)
	}
}

func (t *translator) addConditions(m rdf.Term, conditions []*node) {
	for _, condition := range conditions {
		t.termMap(m, conditionPlace, t.termFields(condition, termKeys))
	}
}

// longCall returns the map that stands for a call on one line: ex:f(p = $(a), q = ex:g(p = "b")), equal($(a), $(b))
// or join(mapping, equal($(a), $(b))).
func (t *translator) longCall(call *node, depth int) *node {
	name, arguments, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(call.text), ")"), "(")
	name = strings.TrimSpace(name)
	var parameters []*node
	for i, argument := range splitArguments(arguments) {
		parameter, value, isNamed := strings.Cut(argument, "=")
		if !isNamed || strings.ContainsAny(parameter, `("'`) {
			parameter, value = "", argument
		}
		parameter, value = strings.TrimSpace(parameter), strings.TrimSpace(value)
		add := func(parameter string) {
			argument := t.argument(call.withText(value), depth)
			parameters = append(parameters, call.withItems(call.withText(parameter), argument))
		}
		switch prefix, _, _ := strings.Cut(name, ":"); {
		case depth > diag.MaxNesting:
			t.problemf(call, "the call is nested deeper than the limit of %d", diag.MaxNesting)
		case name == "join" && i == 0:
			parameters = append(parameters, call.withKey(cmp.Or(parameter, "mapping"), call.withText(value)))
		case name == "join":
			parameters = append(parameters, t.argument(call.withText(value), depth))
		case name == "equal" && i < 2:
			add(cmp.Or(parameter, []string{"str1", "str2"}[i]))
		case parameter == "":
			t.problemf(call, "an argument of %s has no name; write it as parameter = value", name)
		case strings.Contains(parameter, ":"):
			add(parameter)
		default:
			add(prefix + ":" + parameter)
		}
	}
	if name == "join" && len(parameters) > 0 {
		return parameters[0].withKey("conditions", call.withItems(parameters[1:]...))
	}
	return call.withKey("function", call.withText(name)).withKey("parameters", call.withItems(parameters...))
}

// argument reads a value in a call on one line, which may be in quotes or be a call itself.
func (t *translator) argument(value *node, depth int) *node {
	text := value.text
	if len(text) >= 2 && (text[0] == '"' || text[0] == '\'') && text[len(text)-1] == text[0] {
		return value.withText(text[1 : len(text)-1])
	}
	name, _, _ := strings.Cut(text, "(")
	if _, isPrefixed := t.expand(name); strings.HasSuffix(text, ")") && !strings.HasSuffix(name, "$") &&
		(isPrefixed || name == "equal") {
		return t.longCall(value, depth+1)
	}
	return value
}

// splitArguments cuts at the commas that are outside parentheses and quotes.
func splitArguments(text string) (arguments []string) {
	var quote byte
	depth, start := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'' && strings.HasSuffix(strings.TrimRight(text[:i], " "), "="):
			quote = c
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ',' && depth == 0:
			arguments, start = append(arguments, text[start:i]), i+1
		}
	}
	if strings.TrimSpace(text[start:]) == "" {
		return arguments
	}
	return append(arguments, text[start:])
}
