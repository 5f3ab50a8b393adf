package unfold

import "slices"

// Query is the union of one or more selects, whose columns have the same types.
type Query struct {
	Selects []*Select
	// Distinct removes duplicates. Texts are equal only if their code points are, and nulls equal each other.
	Distinct bool
}

// Select joins sources, and gives columns for each row or group.
type Select struct {
	// Sources are joined under the conditions of Where. With none there is one row.
	Sources []*Source
	// Optional are outer joins that follow one another. Where may read their columns.
	Optional []Optional
	Where    []*Expr
	Columns  []*Expr
	// Grouped says that the first GroupKeys columns are the keys of groups, and that the others are aggregates.
	Grouped   bool
	GroupKeys int
	// OrderBy and the slice come only in a select that is alone in its query and is not Grouped.
	OrderBy []SortKey
	// Limit is negative if there is none.
	Offset, Limit int64
}

// Optional is a left outer join with the inner join of some sources.
type Optional struct {
	Sources []*Source
	On      []*Expr
}

// SortKey orders by value, texts by code point. Null is less than any value.
type SortKey struct {
	Value      *Expr
	Descending bool
	// Nullable is false if the value is never null.
	Nullable bool
}

// Source is one reading of a table, or of a subquery that refers to nothing outside itself.
type Source struct {
	// Table has only Columns if there is a Query.
	Table *Table
	Query *Query
}

// Expr is a value or a condition. It does not change once it is made.
type Expr struct {
	Op Op
	// Type is that of a value.
	Type Type
	Args []*Expr
	// Source and Index name a column. Index is also the number of an Ordinal.
	Source *Source
	Index  int
	// Text is the lexical form of a Constant.
	Text string
	// Tuples holds the lexical forms for In.
	Tuples [][]string
	// Select belongs to Exists. It has no columns, and may read those of the selects around it.
	Select *Select

	// parts counts the expressions inside, as often as each would be printed.
	parts int
}

// Op says what an expression does.
type Op uint8

// A value is null if one of its arguments is, except for Case and the aggregates.
const (
	ColumnValue Op = iota
	// Constant comes from a query or a mapping, and Ordinal is a small integer of the plan's own.
	Constant
	Ordinal
	Null
	// Case has conditions and values in turn. It gives the value after the first condition that holds, or null.
	Case
	// Concat joins texts, and Lexical is the lexical form of a value that is no text.
	Concat
	Lexical
	// Absolute is its first argument if that starts with an IRI's scheme. Otherwise the second is put before it.
	Absolute
	// ToDouble is the nearest double.
	ToDouble
	// Add, Subtract and Multiply take two doubles, or two other numbers, which they must not round.
	Add
	Subtract
	Multiply
	Year
	Month
	Day
	// The aggregates skip nulls. Count without an argument counts rows. Sum, Min and Max of nothing are null.
	Count
	CountDistinct
	Sum
	Min
	Max
)

// A condition holds or it does not; there is no third value. A comparison with null does not hold.
const (
	// And of nothing holds, and Or of nothing does not.
	And Op = iota + Max + 1
	Or
	Not
	NotNull
	// WellFormed holds for a value that belongs to its type, and NotNaN for a double other than NaN.
	WellFormed
	NotNaN
	// The comparisons take two values of one type, two numbers that are not doubles, or a DateTime and an Instant.
	// Texts compare by code point. NaN is Equal to itself, and never meets the other comparisons.
	Equal
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	// Collates is the back end's own equality of two text columns, which is what R2RML joins by. If one is a
	// subquery's, the other's collation holds.
	Collates
	// In holds if its arguments are Equal to one of its Tuples. With no tuples it stands for keys yet to come.
	In
	// StartsWith, EndsWith and Contains have a Constant as their second argument.
	StartsWith
	EndsWith
	Contains
	Exists

	// unknown stands for what cannot be expressed. A plan in which one is left is unsupported.
	unknown
)

// Column describes the column that a ColumnValue reads.
func (e *Expr) Column() *Column { return &e.Source.Table.Columns[e.Index] }

// Any reports whether the test holds for the expression or a part of it, also inside Exists.
func (e *Expr) Any(test func(*Expr) bool) bool {
	inside := func(part *Expr) bool { return part.Any(test) }
	return test(e) || slices.ContainsFunc(e.Args, inside) ||
		e.Select != nil && slices.ContainsFunc(e.Select.exprs(), inside)
}

// Reads reports whether the expression reads a column of one of the sources.
func (e *Expr) Reads(sources ...*Source) bool {
	return e.Any(func(part *Expr) bool { return part.Op == ColumnValue && slices.Contains(sources, part.Source) })
}

func (s *Select) exprs() []*Expr {
	exprs := slices.Concat(s.Where, s.Columns)
	for _, optional := range s.Optional {
		exprs = append(exprs, optional.On...)
	}
	for _, key := range s.OrderBy {
		exprs = append(exprs, key.Value)
	}
	return exprs
}

// AllSources returns the sources, with those of the outer joins.
func (s *Select) AllSources() []*Source {
	sources := slices.Clone(s.Sources)
	for _, optional := range s.Optional {
		sources = append(sources, optional.Sources...)
	}
	return sources
}

func (q *Query) isExpressible() bool { return all(q.Selects, (*Select).isExpressible) }

func (s *Select) isExpressible() bool {
	return all(s.exprs(), (*Expr).isExpressible) &&
		all(s.AllSources(), func(source *Source) bool { return source.Query == nil || source.Query.isExpressible() })
}

func (e *Expr) isExpressible() bool {
	return e.Op != unknown && all(e.Args, (*Expr).isExpressible) && (e.Select == nil || e.Select.isExpressible())
}
