package sources

// Splitter is a Format that can cut a document into parts, so that they are read side by side.
type Splitter interface {
	// Split gives each the parts of a document in order, and returns its errors. It does not use the scan's Visit.
	// The parts can be read for as long as the document is open.
	Split(document Document, scan Scan, each func(Part) error) error
}

// Part is a run of rows. It is read at most once, on any goroutine.
type Part interface {
	// Read visits the rows. Needed holds no reference that the scan did not need. No two rows of a document have the
	// same Number, and a row has the same one in every reading.
	Read(needed []bool, visit func(*Row) error) error
}

// Bounded is a Part that knows something of its values without reading them.
type Bounded interface {
	Part
	// Excludes returns true only if no row meets the restriction.
	Excludes(restriction Restriction) bool
	// Apart returns true only if no value of a reference is in both this part and another of the same format.
	Apart(reference int, other Bounded) bool
}

// Restriction is met by a row in which some value of a reference compares with one of Values as Comparison says.
type Restriction struct {
	// Reference is an index into the scan's references.
	Reference int
	// Comparison is =, <, <=, > or >=, with the row's value on its left.
	Comparison string
	// Datatype is the IRI of the datatype that the mapping gives the row's value, and as which the two compare.
	// If it is "", the two must be the same text.
	Datatype string
	// Values are lexical forms.
	Values []string
}
