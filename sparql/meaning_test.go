package sparql

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// A tree that the planner builds need not parse back to itself, so the two are evaluated and compared instead.
func TestAnyTreeKeepsItsMeaning(t *testing.T) {
	withSolutions := 0
	for seed := range uint64(1500) {
		op := treeMaker{rand.New(rand.NewPCG(seed, 0))}.op(5)
		want := solutionTexts(evaluate(op))
		if len(want) > 0 {
			withSolutions++
		}
		for _, form := range []algebra.Form{algebra.Select, algebra.Describe} {
			text := Print(&algebra.Query{Form: form, Pattern: op, Described: []rdf.Term{rdf.Variable("a"), rdf.Variable("b")}})
			q, err := Parse(text, Options{})
			if err == nil {
				err = roundTrip(q)
			}
			if err != nil {
				t.Fatalf("seed %d: %v\n%s\n%s", seed, err, tree(op), text)
			}
			if form == algebra.Describe {
				read := []string{"a", "b"}
				want = solutionTexts(evaluate(&algebra.Project{Input: op, Vars: read}))
				q.Pattern = &algebra.Project{Input: q.Pattern, Vars: read}
			}
			if got := solutionTexts(evaluate(q.Pattern)); !slices.Equal(got, want) {
				t.Fatalf("seed %d: got %v, want %v\n%s\n%s", seed, got, want, tree(op), text)
			}
		}
	}
	if withSolutions < 600 {
		t.Errorf("only %d trees have solutions, which proves little", withSolutions)
	}
}

type treeMaker struct{ *rand.Rand }

var madeVars = algebra.Vars{"a", "b", "c", "d", "e"}

func integer(n int) rdf.Term { return rdf.Literal(strconv.Itoa(n), rdf.XSDInteger) }

func (m treeMaker) vars(most int) (vars algebra.Vars) {
	for range m.IntN(most + 1) {
		vars = vars.With(madeVars[m.IntN(len(madeVars))])
	}
	return vars
}

func (m treeMaker) expr(depth int) algebra.Expr {
	variable := algebra.Var(madeVars[m.IntN(len(madeVars))])
	switch m.IntN(3 + 4*min(max(depth, 0), 1)) {
	case 0:
		return variable
	case 1:
		return algebra.Apply("BOUND", variable)
	case 2:
		return &algebra.Term{Term: integer(1)}
	case 3:
		return &algebra.Exists{Pattern: m.op(depth - 2)}
	case 4:
		return algebra.Apply("&&", m.expr(depth-1), m.expr(depth-1))
	}
	return algebra.Apply("!", m.expr(depth-1))
}

func (m treeMaker) table() algebra.Op {
	table := &algebra.Values{Vars: m.vars(3)}
	for range []int{0, 1, 2, 2, 3, 3}[m.IntN(6)] {
		row := make([]rdf.Term, len(table.Vars))
		for i := range row {
			row[i] = []rdf.Term{{}, integer(0), integer(1), integer(1)}[m.IntN(4)]
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

func (m treeMaker) op(depth int) algebra.Op {
	if depth <= 0 {
		return m.table()
	}
	input := m.op(depth - 1)
	switch m.IntN(15) {
	case 0:
		return &algebra.Join{Inputs: []algebra.Op{input, m.table()}}
	case 1:
		return &algebra.Join{Inputs: []algebra.Op{[]algebra.Op{&algebra.BGP{}, m.op(depth - 2)}[m.IntN(2)], input}}
	case 2:
		return &algebra.Union{Inputs: []algebra.Op{input, m.op(depth - 2)}}
	case 3:
		return &algebra.LeftJoin{Left: m.op(depth - 2), Right: input, Condition: []algebra.Expr{nil, m.expr(2)}[m.IntN(2)]}
	case 4:
		return &algebra.Minus{Left: input, Right: m.op(depth - 2)}
	case 5, 6:
		return &algebra.Filter{Input: input, Condition: m.expr(2)}
	case 7, 8:
		if free := m.vars(3).Without(algebra.Possible(input)); len(free) > 0 {
			return &algebra.Extend{Input: input, Var: free[0], Expr: m.expr(1)}
		}
	case 9, 10:
		group := &algebra.Group{Input: input, Keys: m.vars(2)}
		for _, name := range m.vars(2).Without(group.Keys) {
			group.Aggregates = append(group.Aggregates, algebra.Aggregate{Var: name, Name: "COUNT", Args: []algebra.Expr{m.expr(0)}})
		}
		return group
	case 11:
		return &algebra.Project{Input: input, Vars: m.vars(4)}
	case 12:
		return &algebra.Distinct{Input: input}
	case 13:
		return &algebra.OrderBy{Input: input, Keys: []algebra.OrderKey{{Expr: m.expr(0), Descending: m.IntN(2) == 0}}}
	}
	return &algebra.Slice{Input: input, Offset: m.Int64N(3) / 2, Limit: []int64{algebra.NoLimit, 1, 2}[m.IntN(3)]}
}

// solution binds variables to small integers, which also stand for truth values.
type solution map[string]int

func solutionTexts(solutions []solution) (texts []string) {
	for _, s := range solutions {
		texts = append(texts, fmt.Sprint(s))
	}
	return texts
}

func (s solution) only(vars []string) solution {
	kept := maps.Clone(s)
	maps.DeleteFunc(kept, func(name string, _ int) bool { return !slices.Contains(vars, name) })
	return kept
}

func (s solution) joinAll(others []solution) (joined []solution) {
	for _, other := range others {
		merged := solution{}
		maps.Copy(merged, s)
		maps.Copy(merged, other)
		if maps.Equal(merged.only(slices.Collect(maps.Keys(s))), s) {
			joined = append(joined, merged)
		}
	}
	return joined
}

const noValue = -1

func value(e algebra.Expr, s solution) int {
	truth := map[bool]int{true: 1}
	switch e := e.(type) {
	case *algebra.Exists:
		return truth[len(s.joinAll(evaluate(e.Pattern))) > 0]
	case *algebra.Term:
		if n, bound := s[e.Term.Value()]; bound {
			return n
		}
		if e.Term.IsVariable() {
			return noValue
		}
	case *algebra.Call:
		switch first := value(e.Args[0], s); e.Name {
		case "BOUND":
			return truth[first != noValue]
		case "!":
			return min(first, 0) + truth[first == 0]
		}
		return truth[!slices.ContainsFunc(e.Args, func(arg algebra.Expr) bool { return value(arg, s) < 1 })]
	}
	return 1
}

func passing(solutions []solution, condition algebra.Expr) []solution {
	return slices.DeleteFunc(solutions, func(s solution) bool { return value(condition, s) < 1 })
}

// evaluate is the plainest evaluator of what treeMaker makes. It keeps the order of solutions.
func evaluate(op algebra.Op) (out []solution) {
	var in []solution
	inputs := algebra.Inputs(op)
	if len(inputs) > 0 {
		in = evaluate(inputs[0])
	}
	switch op := op.(type) {
	case *algebra.BGP:
		return []solution{{}}
	case *algebra.Values:
		for _, row := range op.Rows {
			s := solution{}
			for i, cell := range row {
				if !cell.IsZero() {
					s[op.Vars[i]], _ = strconv.Atoi(cell.Value())
				}
			}
			out = append(out, s)
		}
	case *algebra.Join:
		right := evaluate(algebra.JoinOf(inputs[1:]...))
		for _, s := range in {
			out = append(out, s.joinAll(right)...)
		}
	case *algebra.Union:
		return append(in, evaluate(algebra.UnionOf(inputs[1:]...))...)
	case *algebra.LeftJoin:
		right := evaluate(op.Right)
		for _, s := range in {
			matches := passing(s.joinAll(right), op.Condition)
			if out = append(out, matches...); len(matches) == 0 {
				out = append(out, s)
			}
		}
	case *algebra.Minus:
		right := evaluate(op.Right)
		return slices.DeleteFunc(in, func(s solution) bool {
			return slices.ContainsFunc(right, func(r solution) bool {
				merged := s.joinAll([]solution{r})
				return len(merged) == 1 && len(merged[0]) < len(s)+len(r)
			})
		})
	case *algebra.Filter:
		return passing(in, op.Condition)
	case *algebra.Extend:
		for _, s := range in {
			if n := value(op.Expr, s); n != noValue {
				s[op.Var] = n
			}
		}
		return in
	case *algebra.Group:
		return counted(op, in)
	case *algebra.Project:
		for _, s := range in {
			out = append(out, s.only(op.Vars))
		}
	case *algebra.Distinct:
		return distinct(in)
	case *algebra.OrderBy:
		key := op.Keys[0]
		sign := map[bool]int{false: 1, true: -1}[key.Descending]
		slices.SortStableFunc(in, func(a, b solution) int { return sign * cmp.Compare(value(key.Expr, a), value(key.Expr, b)) })
		return in
	case *algebra.Slice:
		if out = in[min(int(op.Offset), len(in)):]; op.Limit != algebra.NoLimit {
			return out[:min(int(op.Limit), len(out))]
		}
	}
	return out
}

func distinct(in []solution) (out []solution) {
	for _, s := range in {
		if !slices.ContainsFunc(out, func(seen solution) bool { return maps.Equal(seen, s) }) {
			out = append(out, s)
		}
	}
	return out
}

func counted(group *algebra.Group, in []solution) []solution {
	var keys []solution
	if len(group.Keys) == 0 {
		keys = []solution{{}}
	}
	for _, s := range in {
		keys = append(keys, s.only(group.Keys))
	}
	groups := distinct(keys)
	for _, g := range groups {
		for _, a := range group.Aggregates {
			g[a.Var] = 0
			for _, s := range in {
				if maps.Equal(s.only(group.Keys), g.only(group.Keys)) && value(a.Args[0], s) != noValue {
					g[a.Var]++
				}
			}
		}
	}
	return groups
}
