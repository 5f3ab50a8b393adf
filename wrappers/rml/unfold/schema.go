package unfold

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
)

// Type is the type of a value. Each value has one lexical form, the canonical one of XML Schema 1.1, so two values of
// a type are equal exactly if their lexical forms are.
type Type uint8

// The types.
const (
	Text Type = iota
	Integer
	Decimal
	// ComputedDecimal is the result of arithmetic, which the engine writes with a point even if it is whole.
	ComputedDecimal
	Double
	Boolean
	Date
	// DateTime has no time zone. An Instant is in UTC, and its lexical form ends in Z.
	DateTime
	Instant
	// Binary is written in hexadecimal with capitals, and a UUID with small letters.
	Binary
	UUID
)

const (
	xsdDate     = rdf.XSDNamespace + "date"
	xsdDateTime = rdf.XSDNamespace + "dateTime"
)

// Datatype returns the IRI of the type's natural datatype.
func (t Type) Datatype() string {
	return [...]string{
		Text: rdf.XSDString, Integer: rdf.XSDInteger, Decimal: rdf.XSDDecimal, ComputedDecimal: rdf.XSDDecimal,
		Double: rdf.XSDDouble, Boolean: rdf.XSDBoolean, Date: xsdDate, DateTime: xsdDateTime, Instant: xsdDateTime,
		Binary: rdf.XSDNamespace + "hexBinary", UUID: rdf.XSDString,
	}[t]
}

func (t Type) isExactNumber() bool { return t == Integer || t == Decimal || t == ComputedDecimal }

// Purity says whether a column may hold values that are not of its type. They give ill-formed literals.
type Purity uint8

const (
	// Pure columns hold no such value.
	Pure Purity = iota
	// Special columns may hold a few, such as an infinite date, which sort at one end and make a sum ill-formed.
	Special
	// Loose columns may hold anything.
	Loose
)

// Table is a set of rows that a back end can read.
type Table struct {
	// Name is for messages.
	Name    string
	Columns []Column
	// Keys are sets of columns in which no two rows agree, unless one of the values is null.
	Keys [][]int
	// ForeignKeys lists only those that are sure to hold.
	ForeignKeys []ForeignKey
	// Rows is an estimate, or 0 if there is none.
	Rows int64
	// Handle belongs to the back end.
	Handle any
}

// Column describes the values in one place of the rows.
type Column struct {
	Name    string
	Type    Type
	NotNull bool
	Purity  Purity
	// Datatype, unless "", is the natural datatype in place of the type's.
	Datatype string
	// Collation names the way in which the back end itself compares texts, or is "" if it compares them exactly.
	Collation string
	// Distinct is an estimate of the number of different values, or 0 if there is none.
	Distinct int64
}

// ForeignKey says that each row with no null in Columns has a row in Parent with the same values in ParentColumns.
type ForeignKey struct {
	Columns       []int
	Parent        *Table
	ParentColumns []int
}

// hasKey reports whether all columns of some key pass the test.
func (t *Table) hasKey(test func(column int) bool) bool {
	return slices.ContainsFunc(t.Keys, func(key []int) bool { return all(key, test) })
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

func mapped[T, U any](items []T, f func(T) U) []U {
	result := make([]U, len(items))
	for i, item := range items {
		result[i] = f(item)
	}
	return result
}
