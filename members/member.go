package members

import (
	"context"

	"github.com/fedquery/fedquery/rdf"
)

// Member is what every member has. A useful one is also an [Evaluator] or a [Loader].
// The engine closes a member that is an io.Closer when it is closed itself.
type Member interface {
	// Traits returns fixed facts about the member. It makes no request.
	Traits() Traits
}

// Traits are the facts about a member that planning and execution rest on.
type Traits struct {
	// Kind names the protocol for people, such as "sparql" or "tpf".
	Kind string
	// Parallel is how many calls are worth having under way at once. Less than 1 counts as 1.
	Parallel int
	// MaxKeys is the most keys that a [Request] normally carries. Less than 1 counts as 1.
	MaxKeys int
	// BindJoin overrides the planner's choice between sending keys and fetching everything.
	BindJoin BindJoin
	// Blanks says how far a blank node label keeps its meaning.
	Blanks BlankScope
	// RewritesLiterals is set if the member may match a typed literal such as "05"^^xsd:integer and report it in
	// another spelling. Such keys are then always sent, never compared with a full fetch.
	RewritesLiterals bool
	// Metered is set if requests are scarce, as at a web API with a quota. The engine then waits for full batches of
	// keys and, under a LIMIT, for the rows of one response to be used before it lets the member fetch the next.
	Metered bool
	// Scans is set if a request takes as long with few keys as with many, because the member reads all its data for
	// each. A join then sends it few and full batches.
	Scans bool
	// Parameters are the inputs of a [Loader], which a query gives with PARAMS.
	Parameters []Parameter
}

// BindJoin says whether a member is sent the keys of a join.
type BindJoin uint8

// With BindAlways and BindNever the member is never asked for an estimate.
const (
	BindIfCheaper BindJoin = iota
	BindAlways
	BindNever
)

// BlankScope says how far a member's blank node labels keep their meaning. Members use their own labels; the engine
// keeps those of different scopes apart.
type BlankScope uint8

const (
	// BlanksPerResponse labels hold within one response of an Evaluator, or one call of a Loader.
	// Such a member never gets a blank node as a key.
	BlanksPerResponse BlankScope = iota
	// BlanksPerQuery labels hold across requests. The member may get its own blank nodes back as keys.
	BlanksPerQuery
)

// Vocabulary is implemented by a member that knows from its mapping or schema which triples it can have. Source
// selection asks it instead of probing the data.
type Vocabulary interface {
	// MayMatch returns false only if no triple of the member can match the pattern.
	MayMatch(ctx context.Context, pattern rdf.Triple) (bool, error)
}

// Versioned is implemented by a member that can tell cheaply whether its data has changed.
type Versioned interface {
	// Version returns a text that changes with the data, such as an ETag, or "" if the source offers none.
	Version(ctx context.Context) (string, error)
}
