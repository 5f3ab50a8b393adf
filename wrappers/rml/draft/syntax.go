package draft

import (
	"encoding/json"
	"strings"

	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// Syntax is a language of iterators and references.
type Syntax uint8

// The syntaxes.
const (
	columns Syntax = iota
	JSONPath
	XPath
)

// Field returns some steps and then the one to a field.
func (s Syntax) Field(steps, name string) string {
	switch {
	case s == columns:
		return name
	case s == XPath && name == ".":
		return steps
	case s == XPath:
		return steps + "/" + name
	case name != "" && name == Name(name) && leadingDigits(name) == 0:
		return steps + "." + name
	}
	quoted, _ := json.Marshal(name) // Any string can be encoded.
	return steps + "[" + string(quoted) + "]"
}

// each selects the elements of a list.
func (s Syntax) each(steps string) string {
	if s == JSONPath {
		return steps + "[*]"
	}
	return steps
}

// Reference returns the reference that takes some steps from a record.
func (s Syntax) Reference(steps string) string {
	switch {
	case s == JSONPath:
		return "$" + steps
	case s == XPath && steps == "":
		return "."
	case s == XPath:
		return strings.TrimPrefix(steps, "/")
	}
	return steps
}

// Place returns the reference that tells a record from all others in its file, as seen from some fields below it.
func (s Syntax) Place(below int) string {
	if s == XPath {
		return "generate-id(" + strings.TrimSuffix(strings.Repeat("../", below), "/") + ")"
	}
	return strings.TrimPrefix(strings.Repeat("^", below)+"."+sources.Place, ".")
}
