package members

import (
	"context"

	"github.com/fedquery/fedquery/sparql/algebra"
)

// Negotiator is implemented by an Evaluator that has more to say of a pattern than yes or no. The engine then asks
// Offer in place of Accepts. It offers a pattern one operator at a time, and a filter one conjunct at a time, so a
// member takes the part that it can and the engine evaluates the rest.
type Negotiator interface {
	// Offer says how the member would answer the pattern. It makes no request.
	Offer(pattern algebra.Op) Support
	// Learn finds out what Offer needs to decide, such as the store's software or its schema. The engine calls it
	// after an Undecided offer, and then offers again. An offer that is still Undecided counts as Declined.
	Learn(ctx context.Context) error
}

// Support is a member's answer to an offer.
type Support uint8

const (
	// Declined leaves the pattern's top operator to the engine.
	Declined Support = iota
	// Undecided means that the member must learn more first.
	Undecided
	// Inexact means that the member evaluates everything beneath the top operator exactly, and that operator loosely.
	// The engine evaluates the operator again on the reply. Loosely means:
	//
	//   - Filter: solutions that fail the condition may be among the reply.
	//   - Distinct: duplicates may remain.
	//   - Slice, which then has no offset: the reply may hold more of the input's solutions than the limit. Over an
	//     OrderBy, with or without a Project between them, it holds at least the first ones in that order.
	//   - Group, which then has only COUNT, SUM, MIN and MAX without DISTINCT: a group may be split into several rows,
	//     each with the aggregates of its share of the solutions. No solutions may give no row.
	//
	// For any other operator it counts as Declined.
	Inexact
	// Exact means that the reply has the pattern's solutions and no others. If the pattern ends in an OrderBy, under
	// any Project, Distinct and Slice, they come in that order.
	Exact
)

// Offer returns a member's answer to an offer. A member that is no Negotiator is exact in what it accepts.
func Offer(member Evaluator, pattern algebra.Op) Support {
	if negotiator, ok := As[Negotiator](member); ok {
		return negotiator.Offer(pattern)
	}
	if member.Accepts(pattern) {
		return Exact
	}
	return Declined
}
