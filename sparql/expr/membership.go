package expr

import (
	"cmp"
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// fewCandidates is how many values are compared one by one before an index is worth building.
const fewCandidates = 4

// membership compiles IN, of which = is the case with one candidate.
func (c *compiler) membership(tested algebra.Expr, candidates []algebra.Expr) tester {
	var (
		left      = c.side(tested)
		constants []*operand
		others    []side
		indexed   *constantSet
	)
	for _, candidate := range candidates {
		if s := c.side(candidate); s.constant != nil && len(candidates) > fewCandidates {
			constants = append(constants, s.constant)
		} else {
			others = append(others, s)
		}
	}
	if len(constants) > 0 {
		indexed = newConstantSet(constants)
	}
	return func(row []rdf.Term) truth {
		var x, y operand
		a, result := left.in(row, &x), no
		if indexed != nil {
			result = indexed.contains(c, *a)
		}
		held, ok := c.reserve(a.term)
		defer c.release(held)
		if !ok {
			return unknown
		}
		for i := 0; i < len(others) && result != yes; i++ {
			result = result.or(c.equal(a, others[i].in(row, &y)))
		}
		return result
	}
}

func (c *compiler) equal(a, b *operand) truth {
	result := equal(a, b)
	if result == unknown {
		c.refused(a.value, b.value)
	}
	return result
}

// constantSet is a long list of IN. It gives what comparing with every constant would, errors included.
type constantSet struct {
	all   []*operand
	index *ValueIndex
	// samples holds one constant of each space. Whether = is an error across spaces depends on the spaces alone.
	samples []*operand
	// dates holds the dates without and with a zone, in order. Comparing one of each is an error if they are close.
	dates map[bool][]*operand
}

func newConstantSet(all []*operand) *constantSet {
	s := &constantSet{all: all, dates: map[bool][]*operand{}}
	s.index = NewValueIndex(len(all), func(i int, precision Precision) (uint64, bool) { return all[i].hash(precision) })
	for _, o := range all {
		if !slices.ContainsFunc(s.samples, func(sample *operand) bool { return sample.space == o.space }) {
			s.samples = append(s.samples, o)
		}
		if o.isDate() {
			s.dates[o.moment.Zoned] = append(s.dates[o.moment.Zoned], o)
		}
	}
	for _, dates := range s.dates {
		slices.SortFunc(dates, func(a, b *operand) int { return a.moment.Compare(b.moment) })
	}
	return s
}

func (o *operand) isDate() bool { return o.space == momentSpace && o.moment.Kind == xsd.Date }

func (s *constantSet) contains(c *compiler, a operand) truth {
	result := no
	for i := range s.index.Candidates(a.hash) {
		result = result.or(c.equal(&a, s.all[i]))
		if result == yes {
			return yes
		}
	}
	for _, sample := range s.samples {
		result = result.or(c.equal(&a, sample))
	}
	if a.isDate() {
		dates := s.dates[!a.moment.Zoned]
		first, _ := slices.BinarySearchFunc(dates, a.moment.Unix()-xsd.MaxZone*60, func(o *operand, start int64) int {
			return cmp.Compare(o.moment.Unix(), start)
		})
		if first < len(dates) {
			result = result.or(equal(&a, dates[first]))
		}
	}
	return result
}

// mergeLists turns the operands of || that compare one expression with constants into one IN, and likewise those of
// && into one NOT IN. The other operands stay as they are.
func mergeLists(connective string, operands []algebra.Expr) []algebra.Expr {
	if len(operands) <= fewCandidates {
		return operands
	}
	single, list := "=", "IN"
	if connective == "&&" {
		single, list = "!=", "NOT IN"
	}
	var merged []algebra.Expr
	lists := map[string]*algebra.Call{}
	for _, e := range operands {
		tested, constants := comparedWithConstants(e, single, list)
		if tested == nil || Volatile(tested) {
			merged = append(merged, e)
			continue
		}
		key := sparql.PrintExpr(tested, nil)
		if lists[key] == nil {
			lists[key] = &algebra.Call{Name: list, Args: []algebra.Expr{tested}}
			merged = append(merged, lists[key])
		}
		lists[key].Args = append(lists[key].Args, constants...)
	}
	return merged
}

// comparedWithConstants takes apart a call of the operator single or list, and returns nil for anything else.
func comparedWithConstants(e algebra.Expr, single, list string) (tested algebra.Expr, constants []algebra.Expr) {
	call, ok := e.(*algebra.Call)
	if !ok || len(call.Args) < 2 || call.Name != single && call.Name != list {
		return nil, nil
	}
	varies := func(e algebra.Expr) bool { _, constant := constantOf(e); return !constant }
	switch {
	case !slices.ContainsFunc(call.Args[1:], varies):
		return call.Args[0], call.Args[1:]
	case len(call.Args) == 2 && !varies(call.Args[0]):
		return call.Args[1], call.Args[:1]
	}
	return nil, nil
}

// flatten appends the operands of nested calls of && or || to operands.
func flatten(operands []algebra.Expr, connective string, e algebra.Expr) []algebra.Expr {
	call, ok := e.(*algebra.Call)
	if !ok || call.Name != connective {
		return append(operands, e)
	}
	for _, arg := range call.Args {
		operands = flatten(operands, connective, arg)
	}
	return operands
}

// Conjuncts splits a condition at &&, but keeps a long run of != on one expression together as a NOT IN.
func Conjuncts(condition algebra.Expr) []algebra.Expr {
	return mergeLists("&&", flatten(nil, "&&", condition))
}
