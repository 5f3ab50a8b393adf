package lpg

import (
	"strconv"
	"strings"
	"unicode"
)

// params collects the parameters of a query, and writes the parts of Cypher that hold a name.
type params struct {
	values map[string]any
}

// add returns the reference to a new parameter.
func (p *params) add(stem string, value any) string {
	if p.values == nil {
		p.values = map[string]any{}
	}
	name := stem + strconv.Itoa(len(p.values))
	p.values[name] = value
	return "$" + name
}

// quotable is false for a name with a backslash. Cypher reads \u0060 as a backtick before it reads the quotes, and
// its versions differ in how that is escaped, so such a name travels as a parameter.
func quotable(name string) bool { return !strings.Contains(name, `\`) }

func quote(name string) string {
	if name[0] > '9' && !strings.ContainsFunc(name, func(r rune) bool {
		return r > unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}) {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

func (p *params) hasLabel(node, label string) string {
	if !quotable(label) {
		return p.add("name", label) + " IN labels(" + node + ")"
	}
	return node + ":" + quote(label)
}

func (p *params) property(entity, name string) string {
	if !quotable(name) {
		return entity + "[" + p.add("name", name) + "]"
	}
	return entity + "." + quote(name)
}

// anyOf is the disjunction of conditions, of which "" is always true.
func anyOf(conditions ...string) string {
	for _, condition := range conditions {
		if condition == "" {
			return ""
		}
	}
	switch len(conditions) {
	case 0:
		return "false"
	case 1:
		return conditions[0]
	}
	return "(" + strings.Join(conditions, " OR ") + ")"
}

// someElement tests each x of a property. Adding a value to the empty list makes a list of it, unless it is one.
func someElement(property, test string) string {
	if test == "" {
		return ""
	}
	return "any(x IN [] + " + property + " WHERE " + test + ")"
}
