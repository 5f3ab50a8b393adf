// Package tuning lets tests turn knobs that must not change any answer, and so are not offered to users.
package tuning

import "context"

// Knobs travel in a query's context.
type Knobs struct {
	// MaxKeys, if positive, caps every batch of keys.
	MaxKeys int
	// NoPushdown sends members single triple patterns only.
	NoPushdown bool
	// ManyMembers, if positive, is the number of members from which a join has them probed for their authorities.
	ManyMembers int
	// MaxScanned, if positive, is the size from which a profile has a member count its own triples.
	MaxScanned int64
	// RuleOff names a rule of the planner that is not applied.
	RuleOff string
}

type contextKey struct{}

// With returns a context that carries the knobs.
func With(ctx context.Context, knobs Knobs) context.Context {
	return context.WithValue(ctx, contextKey{}, knobs)
}

// From returns the context's knobs, which are zero unless a test has set them.
func From(ctx context.Context) Knobs {
	knobs, _ := ctx.Value(contextKey{}).(Knobs)
	return knobs
}
