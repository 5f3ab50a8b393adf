package summary

import "time"

// Member describes the default graph of one member.
type Member struct {
	// Description is a digest of the member's settings, and Validator is its own word for the state of its data, if it
	// has one. The summary holds while both are unchanged, until Expires.
	Description string    `json:"description"`
	Validator   string    `json:"validator,omitempty"`
	Expires     time.Time `json:"expires"`

	// All covers every triple, whatever its predicate.
	All        Triples             `json:"all"`
	Predicates map[string]*Triples `json:"predicates"`
	// Classes counts the instances of each class.
	Classes map[string]int64 `json:"classes"`
}

// Triples describes a set of triples.
type Triples struct {
	Count    int64 `json:"count"`
	Subjects Terms `json:"subjects"`
	Objects  Terms `json:"objects"`
}
