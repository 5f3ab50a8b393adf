package webapi

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// keysPerBatch is about how many keys the engine hands over at once. The more it sees, the better the member can
// choose between lookups and a listing.
const keysPerBatch = 1000

// Items is a web API whose parameters the engine fills in. It is a [members.Evaluator] for the patterns about one
// subject, and stays a [members.Loader] for PARAMS.
type Items struct {
	*Member
	// routes has the member's own way to its items first, and then those of its lookups.
	routes []*route
	// listing is nil unless the member is the lookup of one.
	listing *Member
}

var _ interface {
	members.Evaluator
	members.Loader
	members.Negotiator
	members.Restricted
	members.Explainer
} = (*Items)(nil)

// WithFilters returns the member as [Items] if its description allows that, and otherwise the member itself. others
// are the web APIs of the federation, among which it finds its lookups or its listing.
func (m *Member) WithFilters(others []*Member) members.Member {
	items := &Items{Member: m, routes: []*route{m.route}}
	for _, other := range others {
		if slices.Contains(m.names, other.lookupOf) && other.route.isFillable() {
			items.routes = append(items.routes, other.route)
		}
		if slices.Contains(other.names, m.lookupOf) {
			items.listing = other
		}
	}
	if !m.route.isFillable() || len(m.route.filters) == 0 && len(items.routes) == 1 {
		return m
	}
	return items
}

// Traits implements [members.Member].
func (it *Items) Traits() members.Traits {
	traits, most := it.Member.Traits(), 1
	traits.Parameters = slices.Clone(traits.Parameters)
	for _, f := range it.route.filters {
		traits.Parameters[slices.Index(it.parameters, f.parameter)].Filled, most = true, max(most, f.MaxValues)
	}
	traits.MaxKeys, traits.Metered, traits.Blanks = max(keysPerBatch/most, 1)*most, true, members.BlanksPerQuery
	return traits
}

// LookupOf returns the service IRI of the listing whose items the member looks up, or "".
func (it *Items) LookupOf() string { return it.lookupOf }

// Accepts takes the triple patterns about one subject, if one item has all their matches for it.
func (it *Items) Accepts(pattern algebra.Op) bool {
	bgp, isBGP := pattern.(*algebra.BGP)
	if !isBGP {
		return false
	}
	star, ok := unfold.StarOf(bgp)
	return ok && (len(star.Arms) == 1 || it.route.answersByItem(star))
}

// Offer implements [members.Negotiator]. A filter is inexact, since the API may keep more than it is asked for.
func (it *Items) Offer(pattern algebra.Op) members.Support {
	if it.Accepts(pattern) {
		return members.Exact
	}
	if filter, ok := pattern.(*algebra.Filter); ok && it.Accepts(filter.Input) {
		plain, _ := unfold.StarOf(filter.Input)
		star, ok := unfold.StarOf(filter)
		if ok && slices.ContainsFunc(it.routes, func(r *route) bool {
			return fmt.Sprint(r.wants(star, nil)) != fmt.Sprint(r.wants(plain, nil))
		}) {
			return members.Inexact
		}
	}
	return members.Declined
}

// Learn has nothing to find out.
func (*Items) Learn(context.Context) error { return nil }

// Estimate has no answer. It would cost a request, which is as much as a good plan often takes.
func (*Items) Estimate(context.Context, members.Request) (members.Estimate, error) {
	return members.Estimate{}, errors.ErrUnsupported
}

var errNotAccepted = errors.New("it was given a pattern that it does not accept")

// sketch returns the plan for keys that are yet to come.
func (it *Items) sketch(pattern algebra.Op, keyVars []string) (*unfold.Star, itinerary, error) {
	star, ok := unfold.StarOf(pattern)
	if !ok {
		return nil, itinerary{}, errNotAccepted
	}
	return star, it.choose(star, func(r *route) [][]want { return [][]want{r.wants(star, keyVars)} }), nil
}

// Reaches implements [members.Restricted]. A subject will do in place of parameters, since it is most often one that
// an earlier reply had.
func (it *Items) Reaches(_ context.Context, pattern algebra.Op, keyVars []string) error {
	star, way, err := it.sketch(pattern, keyVars)
	if err != nil || way.unreached == 0 || it.mayRecall(star, keyVars) {
		return err
	}
	return unreachableError{it.route.advice(star, keyVars)}
}

func (it *Items) mayRecall(star *unfold.Star, keyVars []string) bool {
	return star.Subject.IsVariable() && slices.Contains(keyVars, star.Subject.Value()) && it.route.recalls(star)
}

// unreachableError is a [members.ErrUnreachable] whose own message says it all.
type unreachableError struct{ error }

func (unreachableError) Unwrap() error { return members.ErrUnreachable }

// Requests guesses how many requests a pattern takes. The planner orders joins by it, so only its proportions matter.
func (it *Items) Requests(pattern algebra.Op, keyVars []string, keys float64) float64 {
	const (
		listingPages, never = 300, 1e9
		// These shares of the items pass an equality and a range.
		equalShare, rangeShare = 0.2, 0.4
		// Keys are worth something even where they are many, since the member then takes the cheaper way.
		keysAtWorst = 0.8
	)
	star, way, err := it.sketch(pattern, keyVars)
	switch {
	case err != nil || way.unreached > 0 && !it.mayRecall(star, keyVars):
		return never
	case len(way.calls) == 0, it.mayRecall(star, keyVars) && it.route.isInsideItems(star):
		return 0
	}
	pages, calls := float64(listingPages), 0.0
	for i, values := range way.calls[0] {
		switch f := way.route.filters[i]; {
		case values == nil:
		case isPending(values[0]):
			calls = max(calls, math.Ceil(keys/float64(f.MaxValues)))
		case f.identifies:
			pages = 1
		case f.Comparison == "":
			pages *= equalShare
		default:
			pages *= rangeShare
		}
	}
	if calls > 0 {
		pages = min(calls, pages*keysAtWorst)
	}
	return max(pages, 1) * float64(len(way.calls))
}

// Explain implements [members.Explainer].
func (it *Items) Explain(_ context.Context, request members.Request) (string, error) {
	star, way, err := it.sketch(request.Pattern, request.KeyVars)
	if err != nil {
		return "", err
	}
	var lines []string
	if it.mayRecall(star, request.KeyVars) {
		lines = append(lines, "# an item that an earlier reply had takes no request")
	}
	const shown = 3
	for _, call := range way.calls[:min(len(way.calls), shown)] {
		lines = append(lines, way.route.describe(call))
	}
	if len(way.calls) > shown {
		lines = append(lines, fmt.Sprintf("# and %d more calls", len(way.calls)-shown))
	}
	if way.listing != nil {
		lines = append(lines, "# or, if that takes fewer requests: "+it.route.describe(way.listing))
	}
	if len(lines) == 0 {
		return "# nothing in the mapping matches, so no request is made", nil
	}
	return strings.Join(lines, "\n"), nil
}

// describe shows a call without the address's own query, which may hold a key.
func (r *route) describe(call want) string {
	holes, given := map[string]rdf.Term{}, map[string]string{}
	for i, values := range call {
		if f := r.filters[i]; values != nil {
			holes[f.Parameter] = rdf.String("{" + f.Parameter + "}")
			given[f.Parameter] = fmt.Sprintf("%q", values)
			if name := strings.TrimPrefix(values[0], pending); isPending(values[0]) && f.MaxValues > 1 {
				given[f.Parameter] = fmt.Sprintf("up to %d values from ?%s", f.MaxValues, name)
			} else if isPending(values[0]) {
				given[f.Parameter] = "a value from ?" + name
			} else if len(values) == 1 {
				given[f.Parameter] = fmt.Sprintf("%q", values[0])
			}
		}
	}
	address, err := r.template.address.Fill(holes)
	if err != nil {
		address = &url.URL{}
	}
	text := r.template.method + " " + address.Path
	for _, name := range slices.Sorted(maps.Keys(given)) {
		text += ", " + name + " = " + given[name]
	}
	return text
}
