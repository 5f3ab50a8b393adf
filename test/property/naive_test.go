package property

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

type solution map[string]rdf.Term

// naive evaluates algebra as the specification words it, bottom up and with nested loops. It shares no code with the
// planner or the operators.
type naive struct {
	world *world
	dataset
	// fixed holds the values that EXISTS has substituted, and outer those that PARAMS and SERVICE ?v may read.
	fixed, outer solution
}

func merged(a, b solution) (solution, bool) {
	both := solution{}
	maps.Copy(both, a)
	for name, value := range b {
		if old, ok := both[name]; ok && old != value {
			return nil, false
		}
		both[name] = value
	}
	return both, true
}

func (n naive) after(left solution) naive {
	outer := solution{}
	maps.Copy(outer, n.outer)
	maps.Copy(outer, left)
	n.outer = outer
	return n
}

func (n naive) resolve(term rdf.Term, s solution) rdf.Term {
	if !term.IsVariable() {
		return term
	}
	if value, ok := n.fixed[term.Value()]; ok {
		return value
	}
	return s[term.Value()]
}

func (n naive) unify(s solution, pattern, value rdf.Term) bool {
	known := n.resolve(pattern, s)
	if known.IsZero() {
		s[pattern.Value()] = value
	}
	return known.IsZero() || known == value
}

// rightOf returns the solutions of op for a left row. Only clauses with inputs depend on the row.
func (n naive) rightOf(op algebra.Op) func(left solution) []solution {
	for part := range algebra.All(op) {
		if service, ok := part.(*algebra.Service); ok && (len(service.Params) > 0 || service.Name.IsVariable()) {
			return func(left solution) []solution { return n.after(left).eval(op) }
		}
	}
	all := n.eval(op)
	return func(solution) []solution { return all }
}

// tooLarge ends the evaluation of a query that would take too long.
type tooLarge struct{}

func (n naive) eval(op algebra.Op) (out []solution) {
	defer func() {
		if n.world.effort += len(out) + 1; len(out) > 1500 || n.world.effort > 100_000 {
			panic(tooLarge{})
		}
	}()
	switch op := op.(type) {
	case *algebra.BGP:
		out = []solution{{}}
		for _, pattern := range op.Patterns {
			var next []solution
			for _, s := range out {
				for _, t := range n.graph {
					if s := maps.Clone(s); n.unify(s, pattern.Subject, t.Subject) && n.unify(s, pattern.Predicate, t.Predicate) && n.unify(s, pattern.Object, t.Object) {
						next = append(next, s)
					}
				}
			}
			out = next
		}
	case *algebra.PathPattern:
		for _, pair := range n.pairs(op.Path, n.resolve(op.Subject, nil), n.resolve(op.Object, nil)) {
			if s := (solution{}); n.unify(s, op.Subject, pair[0]) && n.unify(s, op.Object, pair[1]) {
				out = append(out, s)
			}
		}
	case *algebra.Join:
		out = []solution{{}}
		for _, input := range op.Inputs {
			out = n.join(out, input, nil, false)
		}
	case *algebra.LeftJoin:
		out = n.join(n.eval(op.Left), op.Right, op.Condition, true)
	case *algebra.Minus:
		right := n.rightOf(op.Right)
		out = slices.DeleteFunc(n.eval(op.Left), func(l solution) bool {
			return slices.ContainsFunc(right(l), func(r solution) bool {
				both, ok := merged(l, r)
				return ok && len(both) < len(l)+len(r)
			})
		})
	case *algebra.Union:
		for _, input := range op.Inputs {
			out = append(out, n.eval(input)...)
		}
	case *algebra.Filter:
		out = slices.DeleteFunc(n.eval(op.Input), func(s solution) bool { return !n.holds(op.Condition, s) })
	case *algebra.Extend:
		for _, s := range n.eval(op.Input) {
			s = maps.Clone(s)
			if value := n.value(op.Expr, s); value.IsZero() || n.unify(s, rdf.Variable(op.Var), value) {
				out = append(out, s)
			}
		}
	case *algebra.Values:
		for _, row := range op.Rows {
			s, fits := solution{}, true
			for i, name := range op.Vars {
				fits = fits && (row[i].IsZero() || n.unify(s, rdf.Variable(name), row[i]))
			}
			if fits {
				out = append(out, s)
			}
		}
	case *algebra.Service:
		out = n.service(op)
	case *algebra.Graph:
		for _, name := range n.names() {
			named := solution{}
			if !n.unify(named, op.Name, name) {
				continue
			}
			inner := n
			inner.graph = n.named[name]
			for _, s := range inner.eval(op.Input) {
				if both, ok := merged(s, named); ok {
					out = append(out, both)
				}
			}
		}
	default:
		out = n.modified(op)
	}
	return out
}

func (n naive) join(left []solution, op algebra.Op, condition algebra.Expr, optional bool) (out []solution) {
	right := n.rightOf(op)
	for _, l := range left {
		before := len(out)
		for _, r := range right(l) {
			if both, ok := merged(l, r); ok && (condition == nil || n.holds(condition, both)) {
				out = append(out, both)
			}
		}
		if optional && len(out) == before {
			out = append(out, l)
		}
		if len(out) > 1500 {
			panic(tooLarge{})
		}
	}
	return out
}

func (n naive) service(op *algebra.Service) []solution {
	name := n.resolve(op.Name, n.outer).Value()
	if name == deadMember {
		return []solution{{}}
	}
	n.dataset = n.world.data[name]
	if len(op.Params) > 0 {
		if n.graph = about(n.graph, n.resolve(op.Params[0].Value, n.outer).Value()); len(n.graph) == 0 {
			return nil
		}
	}
	return n.eval(op.Input)
}

func (n naive) modified(op algebra.Op) (out []solution) {
	if project, ok := op.(*algebra.Project); ok {
		n.fixed = only(n.fixed, project.Vars)
	}
	in := n.eval(algebra.Inputs(op)[0])
	switch op := op.(type) {
	case *algebra.Project:
		for _, s := range in {
			out = append(out, only(s, op.Vars))
		}
	case *algebra.Distinct:
		for _, s := range in {
			if !slices.ContainsFunc(out, func(other solution) bool { return maps.Equal(s, other) }) {
				out = append(out, s)
			}
		}
	case *algebra.OrderBy:
		slices.SortStableFunc(in, func(a, b solution) int {
			for _, key := range op.Keys {
				x, y := expr.KeyOf(n.value(key.Expr, a)), expr.KeyOf(n.value(key.Expr, b))
				if key.Descending {
					x, y = y, x
				}
				if order := expr.CompareKeys(&x, &y); order != 0 {
					return order
				}
			}
			return 0
		})
		out = in
	case *algebra.Slice:
		out = in[min(int(op.Offset), len(in)):]
		out = out[:min(int(op.Limit), len(out))]
	case *algebra.Group:
		out = n.grouped(op, in)
	default:
		panic(fmt.Sprintf("no naive evaluation of %T", op))
	}
	return out
}

func only(s solution, vars []string) solution {
	kept := solution{}
	for _, name := range vars {
		if value, ok := s[name]; ok {
			kept[name] = value
		}
	}
	return kept
}

func (n naive) grouped(op *algebra.Group, in []solution) (groups []solution) {
	var members [][]solution
	if len(op.Keys) == 0 {
		groups, members = []solution{{}}, [][]solution{nil}
	}
	for _, s := range in {
		key := only(s, op.Keys)
		i := slices.IndexFunc(groups, func(other solution) bool { return maps.Equal(key, other) })
		if i < 0 {
			i, groups, members = len(groups), append(groups, key), append(members, nil)
		}
		members[i] = append(members[i], s)
	}
	for i, group := range groups {
		for _, a := range op.Aggregates {
			if value := n.aggregate(a, members[i]); !value.IsZero() {
				group[a.Var] = value
			}
		}
	}
	return groups
}

// aggregate works out the list of values, and leaves their arithmetic to package expr.
func (n naive) aggregate(a algebra.Aggregate, group []solution) rdf.Term {
	function := algebra.Aggregate{Name: a.Name, Args: []algebra.Expr{algebra.Var("value")}}
	result := expr.CompileAggregate(function, expr.Env{Slot: func(string) int { return 0 }})()
	var seen []rdf.Term
	for _, s := range group {
		value := rdf.String(fmt.Sprint(s))
		if len(a.Args) > 0 {
			value = n.value(a.Args[0], s)
		}
		if !a.Distinct || !slices.Contains(seen, value) {
			seen = append(seen, value)
			result.Add([]rdf.Term{value})
		}
	}
	return result.Result()
}

func (n naive) holds(e algebra.Expr, s solution) bool {
	return n.value(algebra.Apply("!", e), s) == rdf.Literal("false", rdf.XSDBoolean)
}

func (n naive) value(e algebra.Expr, s solution) rdf.Term {
	all := solution{}
	maps.Copy(all, s)
	maps.Copy(all, n.fixed)
	e = algebra.MapExpr(e, func(e algebra.Expr) algebra.Expr {
		if exists, ok := e.(*algebra.Exists); ok {
			inner := n.after(all)
			inner.fixed = all
			return &algebra.Term{Term: rdf.Literal(fmt.Sprint(len(inner.eval(exists.Pattern)) > 0), rdf.XSDBoolean)}
		}
		return e
	})
	vars := algebra.ExprVars(e)
	row := make([]rdf.Term, len(vars))
	for i, name := range vars {
		row[i] = all[name]
	}
	return expr.Compile(e, expr.Env{Slot: func(name string) int { return slices.Index(vars, name) }})(row)
}

// pairs returns the ends of a path's matches. The given ends, which may be zero, match themselves in no steps.
func (n naive) pairs(path algebra.Path, ends ...rdf.Term) (out [][2]rdf.Term) {
	switch path := path.(type) {
	case *algebra.Link:
		for _, t := range n.graph {
			if t.Predicate == path.Predicate {
				out = append(out, [2]rdf.Term{t.Subject, t.Object})
			}
		}
	case *algebra.NegatedSet:
		for _, t := range n.graph {
			if !slices.Contains(path.Forward, t.Predicate) {
				out = append(out, [2]rdf.Term{t.Subject, t.Object})
			}
		}
	case *algebra.Inverse:
		for _, pair := range n.pairs(path.Path) {
			out = append(out, [2]rdf.Term{pair[1], pair[0]})
		}
	case *algebra.Alternative:
		out = append(n.pairs(path.Choices[0]), n.pairs(path.Choices[1])...)
	case *algebra.Sequence:
		out = chained(n.pairs(path.Steps[0]), n.pairs(path.Steps[1]))
	case *algebra.Repeat:
		steps, set := n.pairs(path.Path), map[[2]rdf.Term]bool{}
		for fresh := steps; len(fresh) > 0; {
			var added [][2]rdf.Term
			for _, pair := range fresh {
				if !set[pair] {
					set[pair], added = true, append(added, pair)
				}
			}
			if fresh = nil; path.More {
				fresh = chained(added, steps)
			}
		}
		for _, t := range n.graph {
			ends = append(ends, t.Subject, t.Object)
		}
		for _, node := range ends {
			if path.Zero && !node.IsZero() {
				set[[2]rdf.Term{node, node}] = true
			}
		}
		out = slices.Collect(maps.Keys(set))
	}
	return out
}

func chained(first, second [][2]rdf.Term) (out [][2]rdf.Term) {
	for _, a := range first {
		for _, b := range second {
			if a[1] == b[0] {
				out = append(out, [2]rdf.Term{a[0], b[1]})
			}
		}
	}
	return out
}
