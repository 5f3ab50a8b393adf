// Package doubt lets a member say that whether it answers a pattern correctly depends on the software behind it.
package doubt

import (
	"context"

	"github.com/fedquery/fedquery/sparql/algebra"
)

// Doubter is implemented by some Evaluators. One is sent a pattern that it doubts only if it conforms.
type Doubter interface {
	// Doubts reports whether some stores give wrong answers to a pattern that the member accepts. It makes no request.
	Doubts(pattern algebra.Op) bool
	// Conforms reports whether the member is known not to be such a store. It may make a request.
	Conforms(ctx context.Context) bool
}
