package stats

import (
	"cmp"
	"container/heap"
	"math"
	"slices"

	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Operand is one input of a join.
type Operand struct {
	Size
	Vars algebra.Vars
	// subjects are the variables that stand as subjects in it.
	subjects algebra.Vars
	// branches are those of a union, of which some may share no variable with the rows that it is joined to.
	branches []*Operand
	observed observations
}

// Operand returns what a join needs to know of the size of a node.
func (e *Estimator) Operand(n logical.Node) *Operand {
	props := n.Props()
	o := &Operand{Size: e.Size(n), Vars: props.Possible}
	switch n := n.(type) {
	case *logical.Request:
		o.observed = e.observed(n)
	case *logical.Union:
		if len(props.Certain) < len(props.Possible) {
			for _, branch := range n.Inputs {
				o.branches = append(o.branches, e.Operand(branch))
			}
		}
	}
	for part := range logical.All(n) {
		if scan, ok := part.(*logical.Scan); ok {
			for _, t := range scan.Patterns {
				o.subjects = append(o.subjects, algebra.TermVars(t.Subject)...)
			}
		}
	}
	return o
}

// Prefix is the join of the operands that have been placed so far.
type Prefix struct {
	Rows     float64
	Bound    map[string]bool
	Distinct map[string]float64
}

// NewPrefix returns the prefix for so many rows with the given variables.
func NewPrefix(rows float64, vars algebra.Vars) *Prefix {
	return &Prefix{Rows: rows, Bound: logical.SetOf(vars), Distinct: map[string]float64{}}
}

// Meets reports whether the prefix binds any of the variables.
func (p *Prefix) Meets(vars algebra.Vars) bool {
	return slices.ContainsFunc(vars, func(name string) bool { return p.Bound[name] })
}

// Covers reports whether the prefix binds all the variables.
func (p *Prefix) Covers(vars algebra.Vars) bool {
	return !slices.ContainsFunc(vars, func(name string) bool { return !p.Bound[name] })
}

// Add joins an operand, which gives so many rows.
func (p *Prefix) Add(o *Operand, rows float64) {
	for _, name := range o.Vars {
		distinct, known := o.Distinct[name]
		if old, had := p.Distinct[name]; p.Bound[name] {
			distinct, known = min(cmp.Or(distinct, MaxRows), cmp.Or(old, p.Rows)), known || had
		}
		if known {
			p.Distinct[name] = min(distinct, max(rows, 1))
		}
		p.Bound[name] = true
	}
	p.Rows = rows
}

// RowsWith estimates the join of the prefix with an operand.
func (p *Prefix) RowsWith(o *Operand) float64 {
	if o.branches != nil {
		var sum float64
		for _, branch := range o.branches {
			sum += p.RowsWith(branch)
		}
		return sum
	}
	if !p.Meets(o.Vars) {
		return min(p.Rows*o.Rows, MaxRows)
	}
	if len(o.observed) > 0 {
		shared, _ := logical.Partition(o.Vars, func(name string) bool { return p.Bound[name] })
		if perKey, ok := o.observed[keyName(shared)]; ok {
			return p.Rows * perKey
		}
	}
	if rows, known := p.byDistinctCounts(o); known {
		return rows
	}
	switch {
	case p.Covers(o.Vars):
		return min(p.Rows, between(p.Rows, o.Rows, otherSpread)) / 2
	case p.Meets(o.subjects):
		return between(p.Rows, o.Rows, subjectSpread)
	}
	return between(p.Rows, o.Rows, otherSpread)
}

// RowsWhereEqual estimates the join with an operand that shares no variable, under a condition such as ?a = ?b.
func (p *Prefix) RowsWhereEqual(o *Operand) float64 { return between(p.Rows, o.Rows, otherSpread) }

// byDistinctCounts takes the side with fewer values to have only values of the other. Where both sides repeat their
// values, the join is larger than either. Of several shared variables it counts the most selective one.
func (p *Prefix) byDistinctCounts(o *Operand) (rows float64, known bool) {
	values := 0.0
	for _, name := range o.Vars {
		right, counted := o.Distinct[name]
		if !p.Bound[name] || !counted {
			continue
		}
		left, counted := p.Distinct[name]
		if !counted {
			left = math.Pow(p.Rows, 0.8)
		}
		values = max(values, 1, min(right, o.Rows), min(left, p.Rows))
	}
	if values == 0 {
		return 0, false
	}
	rows = min(p.Rows*o.Rows/values, MaxRows)
	if p.Covers(o.Vars) {
		rows = min(rows, p.Rows)
	}
	return rows, true
}

// With no distinct counts, a join is taken to lie between its sides. These exponents are the share of the larger side.
// A subject has few values for a predicate, while an object may have many subjects.
const subjectSpread, otherSpread = 0.1, 0.3

func between(a, b, spread float64) float64 {
	return math.Pow(min(a, b), 1-spread) * math.Pow(max(a, b), spread)
}

// joinAll estimates the join of operands. Of those that lack distinct counts, only the largest adds to the size.
func joinAll(operands []*Operand) Size {
	if len(operands) == 1 {
		return operands[0].Size
	}
	prefix, guessed, largest := NewPrefix(1, nil), false, 0.0
	for _, i := range ConnectedOrder(operands, nil) {
		o := operands[i]
		rows, known := prefix.byDistinctCounts(o)
		if !prefix.Meets(o.Vars) {
			rows = min(prefix.Rows*o.Rows, MaxRows)
		} else if !known {
			rows, largest = min(prefix.Rows, o.Rows), max(largest, o.Rows)
		}
		prefix.Add(o, rows)
		guessed = guessed || o.Guessed
	}
	if largest > prefix.Rows {
		prefix.Rows = between(prefix.Rows, largest, subjectSpread)
	}
	return Size{prefix.Rows, prefix.Distinct, guessed}
}

// ConnectedOrder returns the positions of operands, so that each is the smallest that shares a variable with bound or
// with one before it or, where none does, the smallest of all that are left.
func ConnectedOrder(operands []*Operand, bound algebra.Vars) []int {
	users := map[string][]int{}
	apart, connected := &bySize{operands: operands}, &bySize{operands: operands}
	for i, o := range operands {
		apart.positions = append(apart.positions, i)
		for _, name := range o.Vars {
			users[name] = append(users[name], i)
		}
	}
	heap.Init(apart)
	connect := func(vars algebra.Vars) {
		for _, name := range vars {
			for _, i := range users[name] {
				heap.Push(connected, i)
			}
			delete(users, name)
		}
	}
	connect(bound)
	order, placed := make([]int, 0, len(operands)), make([]bool, len(operands))
	for len(order) < len(operands) {
		from := connected
		if from.Len() == 0 {
			from = apart
		}
		if i := heap.Pop(from).(int); !placed[i] {
			order, placed[i] = append(order, i), true
			connect(operands[i].Vars)
		}
	}
	return order
}

// bySize is a heap of positions.
type bySize struct {
	operands  []*Operand
	positions []int
}

func (h *bySize) Len() int      { return len(h.positions) }
func (h *bySize) Swap(i, j int) { h.positions[i], h.positions[j] = h.positions[j], h.positions[i] }
func (h *bySize) Push(x any)    { h.positions = append(h.positions, x.(int)) }

func (h *bySize) Less(i, j int) bool {
	a, b := h.positions[i], h.positions[j]
	return cmp.Or(cmp.Compare(h.operands[a].Rows, h.operands[b].Rows), cmp.Compare(a, b)) < 0
}

func (h *bySize) Pop() any {
	last := h.positions[len(h.positions)-1]
	h.positions = h.positions[:len(h.positions)-1]
	return last
}
