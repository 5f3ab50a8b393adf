package planner

import (
	"time"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// prepare applies the caller's bindings, and fixes NOW() so that the engine and all members agree on it.
func prepare(op algebra.Op, bindings map[string]rdf.Term, now time.Time) algebra.Op {
	instant := &algebra.Term{Term: rdf.Literal(now.UTC().Format("2006-01-02T15:04:05.999Z"), rdf.XSDNamespace+"dateTime")}
	var fix func(algebra.Op) algebra.Op
	fix = func(op algebra.Op) algebra.Op {
		return algebra.Rebuild(op, fix, func(e algebra.Expr) algebra.Expr {
			return algebra.MapExpr(mapExists(e, fix), func(e algebra.Expr) algebra.Expr {
				if call, ok := e.(*algebra.Call); ok && call.Name == "NOW" {
					return instant
				}
				return e
			})
		})
	}
	return fix(substitute(op, bindings))
}

// facts hold for a whole query.
type facts struct {
	pattern algebra.Op
	// mentioned variables occur somewhere, bound ones get a value somewhere, and resources are never literals.
	mentioned, bound, resources map[string]bool
}

func (f *facts) survey(pattern algebra.Op, template []rdf.Triple) {
	f.pattern, f.bound, f.resources = pattern, map[string]bool{}, map[string]bool{}
	f.mentioned = setOf(algebra.Mentioned(pattern).With(algebra.TripleVars(template...)...))
	for op := range algebra.All(pattern) {
		var vars algebra.Vars
		switch op := op.(type) {
		case *algebra.BGP:
			vars = algebra.Possible(op)
			for _, t := range op.Patterns {
				for _, name := range algebra.TermVars(t.Subject, t.Predicate) {
					f.resources[name] = true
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
			f.bound[name] = true
		}
	}
}

func setOf(vars algebra.Vars) map[string]bool {
	set := make(map[string]bool, len(vars))
	for _, name := range vars {
		set[name] = true
	}
	return set
}

// mapExists passes the pattern of every EXISTS in e through f.
func mapExists(e algebra.Expr, f func(algebra.Op) algebra.Op) algebra.Expr {
	if !hasExists(e) {
		return e
	}
	return algebra.MapExpr(e, func(e algebra.Expr) algebra.Expr {
		if exists, ok := e.(*algebra.Exists); ok {
			return &algebra.Exists{Pattern: f(exists.Pattern)}
		}
		return e
	})
}

// mapPatterns passes op's inputs, and the patterns of its EXISTS expressions, through f.
func mapPatterns(op algebra.Op, f func(algebra.Op) algebra.Op) algebra.Op {
	return algebra.Rebuild(op, f, func(e algebra.Expr) algebra.Expr { return mapExists(e, f) })
}

func existsPatterns(exprs ...algebra.Expr) (patterns []algebra.Op) {
	for _, e := range exprs {
		for part := range algebra.Parts(e) {
			if exists, ok := part.(*algebra.Exists); ok {
				patterns = append(patterns, exists.Pattern)
			}
		}
	}
	return patterns
}

func hasExists(e algebra.Expr) bool { return len(existsPatterns(e)) > 0 }

// contains reports whether op has a node of type T, for which test holds unless it is nil.
func contains[T algebra.Op](op algebra.Op, test func(T) bool) bool {
	for part := range algebra.All(op) {
		if node, ok := part.(T); ok && (test == nil || test(node)) {
			return true
		}
	}
	return false
}

// partition splits items into those for which test holds and the rest.
func partition[T any](items []T, test func(T) bool) (yes, no []T) {
	for _, item := range items {
		if test(item) {
			yes = append(yes, item)
		} else {
			no = append(no, item)
		}
	}
	return yes, no
}

// nothing is the pattern with op's variables and no solutions.
func nothing(op algebra.Op) algebra.Op { return &algebra.Values{Vars: algebra.Possible(op)} }
