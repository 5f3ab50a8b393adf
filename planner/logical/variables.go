package logical

import (
	"strconv"
	"sync/atomic"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Variables is what holds of the variables of a whole query.
type Variables struct {
	// Mentioned variables occur somewhere, Bound ones get a value somewhere, and Resources are never literals.
	Mentioned, Bound, Resources map[string]bool
	made                        atomic.Int64
}

// VariablesOf surveys a query's pattern and template.
func VariablesOf(pattern algebra.Op, template []rdf.Triple) *Variables {
	v := &Variables{
		Mentioned: SetOf(algebra.Mentioned(pattern).With(algebra.TripleVars(template...)...)),
		Bound:     map[string]bool{}, Resources: map[string]bool{},
	}
	for op := range algebra.All(pattern) {
		var vars algebra.Vars
		switch op := op.(type) {
		case *algebra.BGP:
			vars = algebra.Possible(op)
			for _, t := range op.Patterns {
				for _, name := range algebra.TermVars(t.Subject, t.Predicate) {
					v.Resources[name] = true
				}
			}
		case *algebra.PathPattern, *algebra.Values:
			vars = algebra.Possible(op)
		case *algebra.Extend:
			vars = algebra.Vars{op.Var}
		case *algebra.Unfold:
			vars = algebra.Vars{op.First, op.Second}
		case *algebra.Graph:
			vars = algebra.TermVars(op.Name)
		}
		for _, name := range vars {
			v.Bound[name] = true
		}
	}
	return v
}

// Fresh returns a variable name that nothing else uses. It is safe for concurrent use.
func (v *Variables) Fresh() string {
	for {
		if name := "_v" + strconv.FormatInt(v.made.Add(1), 10); !v.Mentioned[name] {
			return name
		}
	}
}

// SetOf returns variables as a set for quick lookups.
func SetOf(vars algebra.Vars) map[string]bool {
	set := make(map[string]bool, len(vars))
	for _, name := range vars {
		set[name] = true
	}
	return set
}
