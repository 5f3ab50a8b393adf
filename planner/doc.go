// Package planner turns a query's algebra into a plan. It knows no protocol, only what members say of themselves.
//
//	algebra ── locate ──▶ assignment ── simplify ──▶ assignment ── probe ── build ──▶ plan
//
// Locating (locate*.go) puts every pattern at its source. The result, the assignment, is algebra again, in which
//
//   - a plain Service of an Evaluator is one request that the member has accepted, or a repeated path that it has not;
//   - a silent Service of an Evaluator wraps an assignment;
//   - the Service of a Loader wraps an assignment over the graph of one call;
//   - a Service with a variable wraps a pattern that is located once the variable is known;
//   - any other BGP, path or Graph is matched against the graph at hand.
//
// Simplifying (filters.go, merge.go) moves work into requests. Probing (probe.go) asks members for the sizes that
// can change the join order (order.go). Building (build*.go) decides which variables travel as keys (keys.go).
//
// It is part of the engine's inside and may change in any release.
package planner
