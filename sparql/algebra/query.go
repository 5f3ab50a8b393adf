package algebra

import "github.com/fedquery/fedquery/rdf"

// Form is the kind of answer that a query asks for.
type Form uint8

// The four query forms.
const (
	Select Form = iota
	Ask
	Construct
	Describe
)

// Query is a whole query.
type Query struct {
	Form Form
	// Pattern includes the solution modifiers. A SELECT has its Project beneath any Slice, Distinct and Reduced.
	Pattern Op
	// Template belongs to CONSTRUCT. Its blank nodes stay blank nodes.
	Template []rdf.Triple
	// Described holds the IRIs and variables of DESCRIBE, with "*" spelled out.
	Described []rdf.Term
	// Dataset is nil where the query has no FROM clause.
	Dataset *Dataset
	// Prefixes maps the prefixes in force, without their colon, to namespaces. They serve printing alone.
	Prefixes map[string]string
}

// Dataset holds the IRIs of FROM and FROM NAMED.
type Dataset struct{ Default, Named []string }
