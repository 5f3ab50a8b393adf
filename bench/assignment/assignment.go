package assignment

// An Assignment answers a query by sending each of its parts to the members that contribute to the answer.
type Assignment struct {
	Parts []Part
	// Chained sends the rows of the first part along with the second, as VALUES, and keeps the second's rows.
	// Otherwise all parts go at once. They share no variable, and all but the first are optional.
	Chained bool
	// The rest is applied to the gathered rows. A Limit of 0 is none.
	Variables     []string
	Distinct      bool
	OrderBy       string
	Descending    bool
	Offset, Limit int
}

// A Part is a SELECT query, whose rows are the union of those at some members.
type Part struct {
	Query     string
	Variables []string
	Members   []string
}
