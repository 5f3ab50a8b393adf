package planner

import (
	"maps"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Some endpoints offer functions in the guise of services. They read the solutions of the pattern around them, so
// they must travel with it.

const labelService = "http://wikiba.se/ontology#label"

// builtinVocabularies are whole IRIs, apart from their fragments: a member that lacks such a service takes its IRI for an
// address, which a query must not be able to choose.
var builtinVocabularies = []string{
	"http://wikiba.se/ontology",
	"http://www.bigdata.com/rdf", "http://www.bigdata.com/rdf/gas", "http://www.bigdata.com/rdf/search", "http://www.bigdata.com/rdf/geospatial",
	"https://qlever.cs.uni-freiburg.de/pathSearch/", "https://qlever.cs.uni-freiburg.de/spatialSearch/", "https://qlever.cs.uni-freiburg.de/textSearch/",
}

func isBuiltinIRI(name rdf.Term) bool {
	vocabulary, _, _ := strings.Cut(name.Value(), "#")
	return name.IsIRI() && slices.Contains(builtinVocabularies, vocabulary)
}

func isBuiltin(op algebra.Op) bool {
	service, ok := op.(*algebra.Service)
	return ok && isBuiltinIRI(service.Name)
}

func hasBuiltin(op algebra.Op) bool {
	return contains(op, func(service *algebra.Service) bool { return isBuiltinIRI(service.Name) })
}

// mapBuiltins passes every built-in service of a pattern through f.
func mapBuiltins(op algebra.Op, f func(*algebra.Service) algebra.Op) algebra.Op {
	if !hasBuiltin(op) {
		return op
	}
	if isBuiltin(op) {
		return f(op.(*algebra.Service))
	}
	return mapPatterns(op, func(part algebra.Op) algebra.Op { return mapBuiltins(part, f) })
}

// labelled returns the variable whose label the label service binds to name, such as item for itemLabel.
func labelled(name string) (string, bool) {
	for _, suffix := range [...]string{"AltLabel", "Label", "Description"} {
		if base, ok := strings.CutSuffix(name, suffix); ok {
			return base, true
		}
	}
	return "", false
}

// markLabels makes the label service show that it may bind ?xLabel for each ?x of the pattern, which its text does
// not. The mark is a table of one row that binds nothing, and is removed from what is sent.
func (p *planner) markLabels(pattern algebra.Op) algebra.Op {
	return mapBuiltins(withoutLabelMarks(pattern), func(service *algebra.Service) algebra.Op {
		if service.Name.Value() != labelService {
			return service
		}
		around, mark := algebra.Mentioned(pattern), &algebra.Values{}
		for _, name := range slices.Sorted(maps.Keys(p.mentioned)) {
			if base, ok := labelled(name); ok && around.Has(base) && !p.bound[name] {
				mark.Vars = append(mark.Vars, name)
			}
		}
		mark.Rows = [][]rdf.Term{make([]rdf.Term, len(mark.Vars))}
		return &algebra.Service{Name: service.Name, Silent: service.Silent, Input: &algebra.Join{Inputs: []algebra.Op{service.Input, mark}}}
	})
}

func withoutLabelMarks(pattern algebra.Op) algebra.Op {
	return mapBuiltins(pattern, func(service *algebra.Service) algebra.Op {
		join, ok := service.Input.(*algebra.Join)
		if !ok || len(join.Inputs) != 2 {
			return service
		}
		if mark, ok := join.Inputs[1].(*algebra.Values); !ok || len(mark.Rows) != 1 || len(algebra.Certain(mark)) > 0 {
			return service
		}
		return &algebra.Service{Name: service.Name, Silent: service.Silent, Input: join.Inputs[0]}
	})
}

// attachBuiltins adds built-in services to the request that binds what they read, in a group that had to be split.
func (p *planner) attachBuiltins(builtins []algebra.Op, located algebra.Op, s *source) algebra.Op {
	p.checkForwarding(s, algebra.JoinOf(builtins...))
	located = p.simplify(located)
	var read algebra.Vars
	for _, name := range algebra.Mentioned(algebra.JoinOf(builtins...)) {
		base, _ := labelled(name)
		read = read.With(name, base)
	}
	read = read.Only(algebra.Possible(located))
	attached, ok := p.replaceRequest(located, func(at *source, pattern algebra.Op) (algebra.Op, bool) {
		if at != s || !algebra.Possible(pattern).Covers(read) {
			return nil, false
		}
		return s.clause(algebra.JoinOf(append([]algebra.Op{pattern}, builtins...)...)), true
	})
	if !ok {
		p.fail(diag.Errorf("SERVICE %v must be sent together with the patterns that bind its variables; "+
			"put them in one group that holds no SERVICE clause of another member", builtins[0].(*algebra.Service).Name))
	}
	return attached
}
