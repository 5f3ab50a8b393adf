package planner

import (
	"context"
	"time"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

// prepare warns of ill-formed constants, applies the caller's bindings, and fixes NOW() so that the engine and all
// members agree on it.
func prepare(ctx context.Context, op algebra.Op, bindings map[string]rdf.Term, now time.Time) algebra.Op {
	op = logical.Substitute(op, bindings)
	for _, warning := range expr.IllFormedConstants(op) {
		journal.From(ctx).Warn("%s", warning)
	}
	instant := &algebra.Term{Term: rdf.Literal(now.UTC().Format("2006-01-02T15:04:05.999Z"), rdf.XSDNamespace+"dateTime")}
	var fix func(algebra.Op) algebra.Op
	fixPart := func(e algebra.Expr) algebra.Expr {
		switch e := e.(type) {
		case *algebra.Exists:
			return &algebra.Exists{Pattern: fix(e.Pattern)}
		case *algebra.Call:
			if e.Name == "NOW" {
				return instant
			}
		}
		return e
	}
	fix = func(op algebra.Op) algebra.Op {
		return algebra.Rebuild(op, fix, func(e algebra.Expr) algebra.Expr { return algebra.MapExpr(e, fixPart) })
	}
	return fix(op)
}
