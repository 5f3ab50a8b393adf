package expr

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr/cdt"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// Accumulator computes an aggregate over one group. It is not safe for concurrent use.
type Accumulator interface {
	// Add takes in a row, and returns about how many more bytes the accumulator now holds.
	Add(row []rdf.Term) (retainedBytes int)
	// Result returns the aggregate of the rows so far, or the zero Term for an error.
	Result() rdf.Term
}

// CompileAggregate returns a function that starts a group. Beside the names of [algebra.Aggregate] it takes "COUNT*",
// which counts the tuples of its arguments, unbound ones included.
func CompileAggregate(a algebra.Aggregate, env Env) func() Accumulator {
	c := &compiler{env: env}
	args := make([]func([]rdf.Term) rdf.Term, len(a.Args))
	for i, arg := range a.Args {
		args[i] = c.term(arg)
	}
	switch {
	case a.Name == "COUNT*" || a.Name == "COUNT" && len(args) == 0:
		return func() Accumulator { return &rowCount{args: args, distinct: a.Distinct} }
	case a.Name == "FOLD" && (len(args) == 1 || len(args) == 2):
		return c.fold(a, args)
	case a.Name == "SUM" && len(args) == 1 && !a.Distinct:
		return func() Accumulator { return &plainSum{args[0], sum{compiler: c}} }
	}
	start := c.setFunction(a)
	if start == nil || len(args) != 1 {
		c.warn("the aggregate <%s> is unknown, so it has no value", a.Name)
		start, args = func() setFunction { return &sample{} }, append(args[:0], c.term(&algebra.Term{}))
	}
	// Repeats do not change these three, so they need not remember what they have seen.
	distinct := a.Distinct && a.Name != "MIN" && a.Name != "MAX" && a.Name != "SAMPLE"
	return func() Accumulator { return &column{setFunction: start(), arg: args[0], distinct: distinct} }
}

// setFunction aggregates single terms, of which the zero Term is an error.
type setFunction interface {
	add(t rdf.Term) (retainedBytes int)
	Result() rdf.Term
}

func (c *compiler) setFunction(a algebra.Aggregate) func() setFunction {
	switch a.Name {
	case "COUNT":
		return func() setFunction { return new(count) }
	case "SUM", "AVG":
		return func() setFunction { return &sum{compiler: c, average: a.Name == "AVG"} }
	case "MIN":
		return func() setFunction { return &extreme{better: -1} }
	case "MAX":
		return func() setFunction { return &extreme{better: 1} }
	case "SAMPLE":
		return func() setFunction { return &sample{} }
	case "GROUP_CONCAT":
		return func() setFunction { return &groupConcat{separator: a.Separator} }
	}
	return nil
}

// sizeOf estimates the memory of a term with its place in a map or slice.
func sizeOf(t rdf.Term) int {
	const overhead = 48
	return overhead + TextBytes(t)
}

type set[T comparable] map[T]struct{}

// add reports whether item is new.
func (s *set[T]) add(item T) bool {
	if *s == nil {
		*s = set[T]{}
	}
	before := len(*s)
	(*s)[item] = struct{}{}
	return len(*s) > before
}

// column feeds one expression to a set function.
type column struct {
	setFunction
	arg      func([]rdf.Term) rdf.Term
	distinct bool
	seen     set[rdf.Term]
}

func (c *column) Add(row []rdf.Term) int {
	switch t := c.arg(row); {
	case !c.distinct:
		return c.add(t)
	case c.seen.add(t):
		return sizeOf(t) + c.add(t)
	}
	return 0
}

type rowCount struct {
	args     []func([]rdf.Term) rdf.Term
	distinct bool
	seen     set[string]
	rows     int
}

func (r *rowCount) Add(row []rdf.Term) (retainedBytes int) {
	if r.distinct {
		var tuple []byte
		for _, arg := range r.args {
			tuple = append(arg(row).Append(tuple), '\n')
		}
		text := string(tuple)
		if !r.seen.add(text) {
			return 0
		}
		retainedBytes = sizeOf(rdf.String(text))
	}
	r.rows++
	return retainedBytes
}

func (r *rowCount) Result() rdf.Term { return integerValue(r.rows).asTerm() }

type count int

func (c *count) add(t rdf.Term) int {
	if !t.IsZero() {
		*c++
	}
	return 0
}

func (c *count) Result() rdf.Term { return integerValue(int(*c)).asTerm() }

type sum struct {
	compiler        *compiler
	average, failed bool
	total           xsd.Sum
	count           int64
}

func (s *sum) add(t rdf.Term) int {
	if s.failed {
		return 0
	}
	s.count++
	if err := s.total.Add(numberOf(t)); err != nil {
		s.failed = true
		s.compiler.failed(err)
		s.compiler.refused(value{term: t})
	}
	return 0
}

func (s *sum) Result() rdf.Term {
	switch {
	case s.failed:
		return rdf.Term{}
	case s.average && s.count > 0:
		return s.compiler.number(xsd.Calculate('/', s.total.Total(), xsd.FromInt(s.count))).asTerm()
	}
	return value{number: s.total.Total()}.asTerm()
}

// plainSum is a column and its sum in one object, which saves a cache miss for each row where groups are many.
type plainSum struct {
	arg func([]rdf.Term) rdf.Term
	sum
}

func (s *plainSum) Add(row []rdf.Term) int { return s.add(s.arg(row)) }

// extreme is MIN or MAX.
type extreme struct {
	better int
	best   SortKey
	failed bool
}

func (e *extreme) add(t rdf.Term) int {
	e.failed = e.failed || t.IsZero()
	if e.failed || t == e.best.term {
		return 0
	}
	key := KeyOf(t)
	order := CompareKeys(&key, &e.best)
	if order == 0 { // of 1 and 1.0, the same one wins whichever comes first
		order = strings.Compare(t.String(), e.best.term.String())
	}
	if order != e.better && !e.best.term.IsZero() {
		return 0
	}
	grown := TextBytes(t) - TextBytes(e.best.term)
	e.best, e.best.term = key, Detached(t)
	return max(0, grown)
}

func (e *extreme) Result() rdf.Term {
	if e.failed {
		return rdf.Term{}
	}
	return e.best.term
}

type sample struct{ term rdf.Term }

func (s *sample) add(t rdf.Term) int {
	if !s.term.IsZero() {
		return 0
	}
	s.term = t
	return TextBytes(t)
}

func (s *sample) Result() rdf.Term { return s.term }

type groupConcat struct {
	separator       string
	text            strings.Builder
	started, failed bool
}

func (g *groupConcat) add(t rdf.Term) int {
	g.failed = g.failed || !t.IsIRI() && !t.IsLiteral()
	if g.failed {
		return 0
	}
	before := g.text.Cap()
	if g.started {
		g.text.WriteString(g.separator)
	}
	g.started = true
	g.text.WriteString(t.Value())
	return g.text.Cap() - before
}

func (g *groupConcat) Result() rdf.Term {
	if g.failed {
		return rdf.Term{}
	}
	return rdf.String(g.text.String())
}

// fold is FOLD. DISTINCT applies after sorting, so that a repeated value takes its first place in the order.
type fold struct {
	algebra.Aggregate
	compiler    *compiler
	args, order []func([]rdf.Term) rdf.Term
	items       []foldItem
}

type foldItem struct {
	entry cdt.Entry
	keys  []SortKey
}

func (c *compiler) fold(a algebra.Aggregate, args []func([]rdf.Term) rdf.Term) func() Accumulator {
	order := make([]func([]rdf.Term) rdf.Term, len(a.Order))
	for i, key := range a.Order {
		order[i] = c.term(key.Expr)
	}
	return func() Accumulator { return &fold{Aggregate: a, compiler: c, args: args, order: order} }
}

func (f *fold) Add(row []rdf.Term) int {
	item := foldItem{cdt.Entry{Value: f.args[len(f.args)-1](row)}, make([]SortKey, len(f.order))}
	if len(f.args) == 2 {
		item.entry.Key = f.args[0](row)
	}
	size := sizeOf(item.entry.Key) + sizeOf(item.entry.Value)
	for i, key := range f.order {
		item.keys[i] = KeyOf(key(row))
		size += sizeOf(item.keys[i].term)
	}
	f.items = append(f.items, item)
	return size
}

func (f *fold) compare(a, b foldItem) int {
	for i, key := range f.Order {
		if order := CompareKeys(&a.keys[i], &b.keys[i]); order != 0 && key.Descending {
			return -order
		} else if order != 0 {
			return order
		}
	}
	return 0
}

func (f *fold) Result() rdf.Term {
	slices.SortStableFunc(f.items, f.compare)
	var seen set[cdt.Entry]
	var entries []cdt.Entry
	var elements []rdf.Term
	for _, item := range f.items {
		if !f.Distinct || seen.add(item.entry) {
			entries, elements = append(entries, item.entry), append(elements, item.entry.Value)
		}
	}
	var t rdf.Term
	var err error
	if len(f.args) == 2 {
		t, err = cdt.NewMap(entries)
	} else {
		t, err = cdt.NewList(elements)
	}
	f.compiler.failed(err)
	return t
}
