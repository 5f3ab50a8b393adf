package stats

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"
	"time"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// This file deals with the estimates that members give for whole requests.

const (
	probeDeadline = time.Second
	// An estimate only steers plans, so it may be old.
	estimateLifetime = 10 * time.Minute
	estimateTopic    = "estimate "
)

// keyOf returns a text that is the same for the same request in any query.
func (e *Estimator) keyOf(request *logical.Request) string {
	key, known := e.keys[request]
	if !known {
		text := sparql.PrintPattern(logical.Algebra(request.Pattern), nil)
		digest := sha256.Sum256(fmt.Append(nil, request.Target.Members[0].Name, request.Target.Dataset, text))
		if e.keys == nil {
			e.keys = map[*logical.Request]string{}
		}
		key = hex.EncodeToString(digest[:])
		e.keys[request] = key
	}
	return key
}

// memberEstimate returns what the member has said about a request, without asking.
func (e *Estimator) memberEstimate(request *logical.Request) (members.Estimate, bool) {
	if request.Target.IsFanOut() {
		return members.Estimate{}, false
	}
	return Peek[members.Estimate](e.Cache, estimateTopic+e.keyOf(request))
}

// asker returns a function that asks the member for an estimate, with the distinct counts of some variables, unless
// that has been done. The function is safe for concurrent use.
func (e *Estimator) asker(request *logical.Request, vars algebra.Vars) func(context.Context) (members.Estimate, bool) {
	key, cache := estimateTopic+e.keyOf(request), e.Cache
	return func(ctx context.Context) (members.Estimate, bool) {
		return Get(ctx, cache, key, estimateLifetime, func() (members.Estimate, error) {
			ctx, cancel := context.WithTimeout(ctx, probeDeadline)
			defer cancel()
			// A service that only adds columns, such as labels, costs much and leaves the count as it is.
			counted := logical.WithoutBuiltins(request.Pattern, func(f *logical.Forward) bool { return len(f.Binds) > 0 })
			return request.Target.Members[0].Source.(members.Evaluator).Estimate(ctx, members.Request{
				Pattern: logical.Algebra(counted), Vars: vars.Only(counted.Props().Certain), Dataset: request.Target.Dataset,
			})
		})
	}
}

func sizeOf(estimate members.Estimate) Size {
	size, scale := Size{Rows: float64(estimate.Rows)}, 1.0
	if estimate.AtLeast {
		size.Rows, scale = size.Rows*beyondCount, beyondCount
	}
	if estimate.Columns != nil {
		size.Distinct = make(map[string]float64, len(estimate.Columns.Distinct))
		for name, distinct := range estimate.Columns.Distinct {
			// The more often the values of a sample repeat, the fewer new ones the rest is likely to have.
			share := float64(distinct) / float64(max(estimate.Rows, 1))
			size.Distinct[name] = max(1, float64(distinct)*math.Pow(scale, math.Sqrt(min(share, 1))))
		}
	}
	return size
}

// counted returns the request whose size members are asked for in place of the given one's.
func counted(request *logical.Request) *logical.Request {
	if request.Whole != nil {
		return request.Whole
	}
	return request
}

// FullFetch returns the cost of fetching all of a request, if it is known.
func (e *Estimator) FullFetch(request *logical.Request) (members.Estimate, bool) {
	request = counted(request)
	if !request.Target.IsFanOut() {
		return e.memberEstimate(request)
	}
	size, capped := e.Size(request), false
	for part := range logical.All(request.Pattern) {
		if scan, ok := part.(*logical.Scan); ok {
			for _, t := range scan.Patterns {
				capped = capped || e.Patterns.cardinality(request.Target, ShapeOf(t, rdf.Term{})).capped
			}
		}
	}
	return members.Estimate{Rows: int64(size.Rows), AtLeast: capped, Requests: int64(size.Rows / pageSize(request))}, !size.Guessed
}

// AskFullFetch returns a function that finds out what FullFetch does not know, for a query that is running.
// It reports false if the size is unknown or only a lower bound.
func (e *Estimator) AskFullFetch(request *logical.Request) func(context.Context) (members.Estimate, bool) {
	if request.Target.IsFanOut() {
		estimate, known := e.FullFetch(request)
		return func(context.Context) (members.Estimate, bool) { return estimate, known && !estimate.AtLeast }
	}
	ask := e.asker(counted(request), nil)
	return func(ctx context.Context) (members.Estimate, bool) {
		estimate, known := ask(ctx)
		return estimate, known && !estimate.AtLeast
	}
}

// FetchRequests estimates how many requests it takes to fetch all of a request.
func (e *Estimator) FetchRequests(request *logical.Request) float64 {
	if estimate, known := e.FullFetch(request); known {
		return float64(max(estimate.Requests, 1))
	}
	return math.Ceil(e.Size(request).Rows / pageSize(request))
}

// pageSize guesses that a member which takes few keys also gives small pages.
func pageSize(request *logical.Request) float64 {
	return 100 * float64(request.Target.Members[0].Traits.MaxKeys)
}
