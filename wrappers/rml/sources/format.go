package sources

import (
	"io"
	"slices"

	"github.com/fedquery/fedquery/rdf"
)

// Format is a kind of data together with its reference formulation. Its methods are safe for concurrent use.
type Format interface {
	// MediaType is what to ask a server for.
	MediaType() string
	// Compile checks an iterator or a reference. The iterator "" stands for the whole document.
	Compile(expression string) (Path, error)
	// Read runs the scans over one document. An error from Visit stops it.
	Read(document Document, scans []Scan) error
}

// Path is a compiled iterator or reference, which only the Format that made it understands.
type Path any

// Document is the unpacked bytes of a source.
type Document struct {
	io.Reader
	// Ranged, unless nil, has the same bytes.
	Ranged Ranged
	// Path is the path or address of the file, or "" if the source is none.
	Path string
	// Encoding is the label of the declared character encoding, or "".
	Encoding string
	// Warn takes remarks about data that is probably not read as the mapping meant.
	Warn func(message string)
}

// Ranged is bytes that can be read in any order, and side by side.
type Ranged interface {
	io.ReaderAt
	Size() int64
}

// Scan is one iteration over a document.
type Scan struct {
	Iterator   Path
	References []Path
	// Needed says for each reference whether Visit reads it.
	Needed []bool
	// Visit gets each iteration in an order that depends on the document alone. It may change the row, but not keep it.
	Visit func(*Row) error
}

// Row is one iteration.
type Row struct {
	// Line is the place in the document, or 0. Number tells the row from the others, and counts from 1 if Line is 0.
	Number, Line int
	// Values holds what each reference selects, without nulls.
	Values [][]Value
	// Sample holds the first rows of a table, with a cell for each reference. It is nil for other formats.
	Sample [][]string
	// Sheet says that a cell may hold a number, which is then spelt with a decimal point whatever the text cells use.
	Sheet bool
}

func (s Scan) newRow() *Row { return &Row{Values: make([][]Value, len(s.References))} }

// Value is what a reference selects. For a List or a Map, Text is JSON.
type Value struct {
	Text string
	Kind Kind
}

// IsScalar reports whether the value is neither an empty cell, a List nor a Map.
func (v Value) IsScalar() bool { return v.Kind != EmptyCell && v.Kind != List && v.Kind != Map }

// Kind is the type that a value has in its source.
type Kind uint8

// The kinds of value.
const (
	Text Kind = iota
	EmptyCell
	Integer
	Double
	Boolean
	List
	Map
	Decimal
	Date
	DateTime
	Time
	Duration
	// Binary is written in hexadecimal.
	Binary
)

var datatypes = [...]string{
	Text: rdf.XSDString, EmptyCell: rdf.XSDString, Integer: rdf.XSDInteger, Double: rdf.XSDDouble,
	Boolean: rdf.XSDBoolean, Decimal: rdf.XSDDecimal, Date: rdf.XSDNamespace + "date",
	DateTime: rdf.XSDNamespace + "dateTime", Time: rdf.XSDNamespace + "time", Duration: rdf.XSDNamespace + "duration",
	Binary: rdf.XSDNamespace + "hexBinary",
}

// Datatype returns the IRI of the kind's natural datatype. A List and a Map have none.
func (k Kind) Datatype() string { return datatypes[k] }

// kindNamed returns the kind whose datatype has a local name.
func kindNamed(name string) Kind { return Kind(slices.Index(datatypes[:], rdf.XSDNamespace+name)) }
