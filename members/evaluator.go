package members

import (
	"context"
	"errors"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Evaluator is a member that answers patterns.
type Evaluator interface {
	Member
	// Accepts reports whether Evaluate can take the pattern whole. It makes no request. Every Evaluator accepts a
	// BGP of one triple pattern that has no variable inside a triple term. The engine offers larger patterns,
	// wrapped in Filter, Project, Distinct, Slice and the like, and keeps for itself what is declined.
	Accepts(pattern algebra.Op) bool
	// Estimate guesses the size of the answer to a request without keys. It should be cheap, and may return
	// [errors.ErrUnsupported]. Any error means "unknown". No estimate, not even zero, changes an answer.
	Estimate(ctx context.Context, request Request) (Estimate, error)
	// Evaluate sends every solution to out, or returns an error. It returns out's errors unchanged, and must not
	// hold a place in the member's request limit while out is blocked.
	Evaluate(ctx context.Context, request Request, out Sink) error
}

// Request asks for the join of a table of keys with a pattern.
type Request struct {
	// Pattern has been accepted by the member.
	Pattern algebra.Op
	// Vars are the columns of the answer. They include all of KeyVars, and may be none: solutions still count.
	Vars []string
	// KeyVars are variables that every solution of Pattern binds. With none, the whole of Pattern is wanted.
	KeyVars []string
	// Keys are distinct rows of values for KeyVars, none of them zero. A key may be any term in any position; one
	// that cannot match, such as a literal subject, has no solutions. Each solution carries its key's terms as they
	// were given here, even if the source spells them another way.
	Keys [][]rdf.Term
	// Dataset holds the query's FROM clauses if they apply to this member. Only a member that accepts
	// [algebra.Graph] is given one.
	Dataset *algebra.Dataset
	// Wanted, if positive, is the number of rows after which the query is likely to end. It is a hint for the size
	// of pages and against reading ahead: all solutions are still due until out refuses one.
	Wanted int64
}

// Sink receives the solutions of one request. Its methods must not be called concurrently.
type Sink interface {
	// Row takes one solution, in the order of Request.Vars, with zero terms where unbound. It keeps no reference to
	// the slice.
	Row(terms []rdf.Term) error
	// EndResponse says that later rows come from another response, such as the next page. It sends rows on that
	// were waiting for a fuller batch, and starts a new scope for BlanksPerResponse labels.
	EndResponse() error
}

// ErrTooManyKeys is what Evaluate returns or wraps when a request with several keys was refused or cut short
// for its size. The engine drops any rows that it got, and asks again with fewer keys.
var ErrTooManyKeys = errors.New("the request is too large for the member")

// Estimate is a guess at the cost of fetching all of a pattern.
type Estimate struct {
	Rows int64
	// AtLeast is set if counting stopped at Rows.
	AtLeast bool
	// Requests is how many requests the fetch takes. Less than 1 counts as 1.
	Requests int64
	// Columns may be nil.
	Columns *ColumnStatistics
}

// ColumnStatistics describe the variables of the solutions that an Estimate counts.
type ColumnStatistics struct {
	// Distinct is the number of different values, for those variables where it is known.
	Distinct map[string]int64
}

// Restricted is implemented by an Evaluator that cannot answer every accepted pattern without keys.
type Restricted interface {
	// Reaches returns nil if the pattern can be evaluated with keys for the given variables. If it cannot, the error
	// wraps ErrUnreachable and says what to bind.
	Reaches(ctx context.Context, pattern algebra.Op, keyVars []string) error
}

// ErrUnreachable marks a pattern that a [Restricted] member cannot answer with the variables that are bound.
var ErrUnreachable = errors.New("the member cannot reach this pattern")

// Explainer is implemented by an Evaluator that can show what it would send.
type Explainer interface {
	// Explain returns the request in the member's own language. The request has KeyVars but no Keys.
	Explain(ctx context.Context, request Request) (string, error)
}
