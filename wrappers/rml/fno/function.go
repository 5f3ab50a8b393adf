package fno

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
)

// The namespaces of the libraries.
const (
	GREL  = "http://users.ugent.be/~bjdmeest/function/grel.ttl#"
	IDLab = "https://w3id.org/imec/idlab/function#"
	Morph = "https://github.com/morph-kgc/morph-kgc/function/built-in.ttl#"
	// OldIDLab is what IDLab was before it had a lasting address.
	OldIDLab = "http://example.com/idlab/function/"
)

// Function makes terms of its arguments. It is safe for concurrent use.
type Function struct {
	Parameters []Parameter
	// Apply returns the results, which may be none. An error that is no [*UsageError] is a fault in the data.
	Apply func(Arguments) ([]rdf.Term, error)
	// Unstable says that the results differ from run to run. Such a function has no parameters, and its one argument is
	// a term that stands for the row, so that a row that is read twice gets the same result.
	Unstable bool
}

// Parameter is one input of a function.
type Parameter struct {
	// Names are local names. The libraries give a parameter one name and its predicate another, and mappings use both.
	Names    []string
	Optional bool
}

// Arguments evaluates the argument for a parameter. One that is not asked for is not evaluated.
type Arguments func(parameter int) []rdf.Term

// UsageError is a fault in the mapping that shows only when a function is applied, such as a bad pattern.
type UsageError struct{ message string }

func (e *UsageError) Error() string { return e.message }

func usagef(format string, args ...any) error { return &UsageError{fmt.Sprintf(format, args...)} }

// library holds functions by their IRIs. Each is made when a mapping names it.
type library map[string]func() Function

var functions = sync.OnceValue(func() library {
	all := library{}
	for _, part := range []library{textFunctions(), patternFunctions(), listFunctions(), logicFunctions(),
		numberFunctions(), dateFunctions()} {
		maps.Copy(all, part)
	}
	return all
})

// Lookup returns the function with an IRI.
func Lookup(iri string) (Function, bool) {
	build, known := functions()[strings.Replace(iri, OldIDLab, IDLab, 1)]
	if !known {
		return Function{}, false
	}
	return build(), true
}

// IRIs returns those of all functions, in order.
func IRIs() []string { return slices.Sorted(maps.Keys(functions())) }

// Nearest returns the IRI of a function whose name resembles that of an unknown one, or "".
func Nearest(iri string) string {
	byName := map[string]string{}
	for _, known := range IRIs() {
		byName[strings.ToLower(localName(known))] = known
	}
	name := strings.ToLower(localName(iri))
	nearest := diag.Nearest(name, slices.Sorted(maps.Keys(byName)))
	// Names such as math_cos and math_abs share only their group.
	if diag.Resembles(name[strings.IndexByte(name, '_')+1:], nearest[strings.IndexByte(nearest, '_')+1:]) {
		return byName[nearest]
	}
	return ""
}

// localName leaves out the underscore by which IDLab tells a parameter from its predicate.
func localName(iri string) string {
	return strings.TrimPrefix(iri[strings.LastIndexAny(iri, "/#")+1:], "_")
}

// Index returns the place of the parameter with an IRI, or -1.
func (f Function) Index(iri string) int {
	return slices.IndexFunc(f.Parameters, func(p Parameter) bool { return slices.Contains(p.Names, localName(iri)) })
}

// IsOutput reports whether an IRI names an output in the libraries. Each function has one, so no more is checked.
func IsOutput(iri string) bool {
	name := localName(iri)
	kind := strings.TrimPrefix(strings.TrimPrefix(name, "output_"), "o_")
	return slices.Contains([]string{"stringOut", "stringOutput", "boolOut", "listOut"}, kind) ||
		kind != name && slices.Contains([]string{"any", "array", "bool", "date", "datetime", "decimal", "number"}, kind)
}

func parameter(names ...string) Parameter { return Parameter{Names: names} }

func optional(p Parameter) Parameter { return Parameter{p.Names, true} }

// The parameters that several functions have.
var (
	value     = parameter("valueParameter", "valueParam")
	value2    = parameter("valueParameter2", "valueParam2")
	anyValue  = parameter("p_any_e", "param_any_e", "valueParameter", "valueParam")
	array     = parameter("p_array_a", "param_a")
	separator = parameter("p_string_sep", "param_string_sep")
	from      = parameter("param_int_i_from", "p_int_i_from")
	to        = optional(parameter("param_int_i_opt_to", "p_int_i_opt_to"))
	str       = parameter("str")
)

// whole makes a function that gets all the values of each argument at once.
func whole(apply func(Arguments) ([]rdf.Term, error), parameters ...Parameter) func() Function {
	return func() Function { return Function{Parameters: parameters, Apply: apply} }
}

// each makes a function that is applied to each combination of its arguments' values. An optional argument that has no
// value is the zero Term. If another has none, there is no result.
func each(apply func(args []rdf.Term) ([]rdf.Term, error), parameters ...Parameter) func() Function {
	return whole(func(arguments Arguments) ([]rdf.Term, error) {
		values := make([][]rdf.Term, len(parameters))
		for i, p := range parameters {
			switch values[i] = arguments(i); {
			case len(values[i]) > 0:
			case p.Optional:
				values[i] = []rdf.Term{{}}
			default:
				return nil, nil
			}
		}
		return combine(values, make([]rdf.Term, 0, len(values)), apply)
	}, parameters...)
}

// combine goes on after a combination that fails, and returns the first error beside the results of the others.
func combine(values [][]rdf.Term, chosen []rdf.Term, apply func([]rdf.Term) ([]rdf.Term, error)) ([]rdf.Term, error) {
	if len(values) == 0 {
		return apply(chosen)
	}
	if len(values[0]) == 1 {
		return combine(values[1:], append(chosen, values[0][0]), apply)
	}
	var all []rdf.Term
	var first error
	for _, term := range values[0] {
		results, err := combine(values[1:], append(chosen, term), apply)
		if all = append(all, results...); first == nil {
			first = err
		}
	}
	return all, first
}

func text(s string) ([]rdf.Term, error) { return []rdf.Term{rdf.String(s)}, nil }

func integer(n int) ([]rdf.Term, error) {
	return []rdf.Term{rdf.Literal(fmt.Sprint(n), rdf.XSDInteger)}, nil
}

func boolean(b bool) ([]rdf.Term, error) {
	return []rdf.Term{rdf.Literal(fmt.Sprint(b), rdf.XSDBoolean)}, nil
}

func texts(terms []rdf.Term) []string {
	all := make([]string, len(terms))
	for i, term := range terms {
		all[i] = term.Value()
	}
	return all
}

func isEmpty(term rdf.Term) bool { return term.Value() == "" }
