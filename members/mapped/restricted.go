package mapped

import (
	"context"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// described is a member whose mapping or schema says which triples it can have.
type described struct{ *member }

func (d described) MayMatch(ctx context.Context, pattern rdf.Triple) (bool, error) {
	return d.mayMatch(ctx, pattern)
}

// restricted is such a member that cannot answer every pattern, as a GraphQL API cannot.
type restricted struct{ described }

func (r restricted) Reaches(ctx context.Context, pattern algebra.Op, keyVars []string) error {
	inner, _ := members.As[members.Restricted](r.inner)
	_, requests, err := r.translate(ctx, members.Request{Pattern: pattern, KeyVars: keyVars})
	for i := 0; err == nil && i < len(requests); i++ {
		err = inner.Reaches(ctx, requests[i].Pattern, keyVars)
	}
	return err
}

// filler is the ability of a web API whose parameters the engine fills in.
type filler interface {
	Requests(pattern algebra.Op, keyVars []string, keys float64) float64
	LookupOf() string
}

// filled is such a web API, which is also a Loader.
type filled struct {
	restricted
	api filler
}

func (f filled) LookupOf() string { return f.api.LookupOf() }

func (f filled) Requests(pattern algebra.Op, keyVars []string, keys float64) (sum float64) {
	if f.source.atHand() == nil {
		return keys
	}
	_, requests, _ := f.translate(context.Background(), members.Request{Pattern: pattern, KeyVars: keyVars})
	for _, request := range requests {
		sum += f.api.Requests(request.Pattern, keyVars, keys)
	}
	return sum
}

func (f filled) Load(ctx context.Context, call members.Call, add func(rdf.Quad) error) error {
	return f.load(ctx, call, add)
}

func (f filled) Verify(ctx context.Context) error { return loader{f.translated}.Verify(ctx) }
