package members

import (
	"context"
	"errors"

	"github.com/fedquery/fedquery/rdf"
)

// Loader is a member that delivers a whole graph for each call.
type Loader interface {
	Member
	// Load sends the call's quads to add, from one goroutine at a time, or returns an error. Duplicates do no harm.
	Load(ctx context.Context, call Call, add func(rdf.Quad) error) error
}

// Parameter is one input of a Loader.
type Parameter struct {
	Name     string
	Required bool
	// Datatype is the IRI of the datatype that a value must have, or "" for any.
	Datatype string
	// Filled is set if a member that is also an Evaluator takes the value from patterns and keys, where a query has
	// no PARAMS.
	Filled bool
}

// Call is one use of a Loader.
type Call struct {
	// Arguments holds an IRI or a literal for every required parameter, and for the optional ones that are bound.
	// The engine has checked their datatypes.
	Arguments map[string]rdf.Term
	// Predicates, unless nil, are the only predicates that the query can match. Other triples may be left out.
	Predicates []rdf.Term
	// Enough, unless nil, reports whether the quads added so far already give all the solutions that the query can
	// use. A Loader that pages asks after each page, and may then stop.
	Enough func() bool
}

// ErrNotFound is what Load returns or wraps when the source has nothing under the call's arguments.
// The call then has no solutions.
var ErrNotFound = errors.New("not found")

// ErrSkipped is what Load returns or wraps when the call failed and the member's settings say to go on
// without it. The call has no solutions, and the answer is partial.
var ErrSkipped = errors.New("the call was skipped")
