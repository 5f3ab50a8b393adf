package webapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
	"github.com/fedquery/fedquery/wrappers/rml"
	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// This file tests what a description declares against a few replies, for check --probe.

// The most pages that are read of the listing, and of a filtered call.
const samplePages, filteredPages = 2, 5

// Verify reads the first pages, to see that the API answers and that its pages turn as described. It returns
// [errors.ErrUnsupported] if it cannot be asked without parameters.
func (m *Member) Verify(ctx context.Context) error {
	_, err := m.sample(ctx)
	return err
}

// Verify also asks with each filter for items that the first pages had. It fails if one of them does not come, and
// warns in the journal of a filter that keeps everything or could not be tested.
func (it *Items) Verify(ctx context.Context) error {
	listing := cmp.Or(it.listing, it.Member)
	pages, err := listing.sample(ctx)
	if err != nil {
		return err
	}
	if err := listing.route.checkSubjects(pages); err != nil && listing == it.Member {
		return err
	}
	var faults []error
	for i := range it.route.filters {
		faults = append(faults, it.route.checkFilter(ctx, i, it.route.itemsIn(graph.Merge(pages...))))
	}
	return errors.Join(faults...)
}

func (m *Member) sample(ctx context.Context) ([]*graph.Graph, error) {
	if slices.ContainsFunc(m.parameters, func(p members.Parameter) bool { return p.Required }) {
		return nil, errors.ErrUnsupported
	}
	if m.Writes() {
		return nil, m.refuseWrite()
	}
	pages, at := m.route.firstPages(ctx, make(want, len(m.route.filters)), samplePages)
	switch {
	case at.err != nil:
		return nil, m.settle(ctx, nil, at.err)
	case at.gap != "" && m.pagination.turns():
		return nil, errors.New("it " + at.gap)
	case at.gap != "":
		journal.From(ctx).Warn("%s %s", m.client.Member(), at.gap)
	}
	return pages, nil
}

func (r *route) firstPages(ctx context.Context, call want, most int) (pages []*graph.Graph, at progress) {
	c := r.open(ctx, call, true)
	defer c.release()
	for len(pages) < most {
		some, at, err := c.next(ctx)
		if pages, at.err = append(pages, some...), cmp.Or(err, at.err); at.err != nil || at.done {
			return pages, at
		}
	}
	return pages, c.progress(ctx)
}

// checkSubjects fails if two pages say different things of one item.
func (r *route) checkSubjects(pages []*graph.Graph) error {
	if len(pages) < 2 {
		return nil
	}
	for _, one := range r.itemsIn(pages[0]) {
		about := rdf.Triple{Subject: one.subject}
		first, second := pages[0].Count(about), pages[1].Count(about)
		if second > 0 && (first != second || graph.Merge(pages...).Count(about) != first) {
			return fmt.Errorf("two of its items give the subject %v, and fq:filters declares that none do; make the "+
				"subject of fields that tell the items apart, or remove fq:filters", one.subject)
		}
	}
	return nil
}

// sampled is an item of a reply, with the values by which each filter should find it.
type sampled struct {
	subject rdf.Term
	values  want
}

// itemsIn runs the triples of a graph backwards, as a query for each of them would be.
func (r *route) itemsIn(g *graph.Graph) (items []sampled) {
	inclusive := *r
	inclusive.filters = slices.Clone(r.filters)
	for i := range inclusive.filters {
		inclusive.filters[i].Comparison = ""
	}
	places := map[rdf.Term]int{}
	for t := range g.Match(rdf.Triple{}) {
		star, _ := unfold.StarOf(&algebra.BGP{Patterns: []rdf.Triple{t}})
		readings := slices.Concat(r.stars.Branches(star, members.Request{})...)
		if len(readings) != 1 || !r.isOneItem(readings[0]) || !r.isFiltered(readings[0].Source) {
			continue
		}
		if _, known := places[t.Subject]; !known {
			places[t.Subject], items = len(items), append(items, sampled{t.Subject, make(want, len(r.filters))})
		}
		for i, values := range inclusive.wantOf(readings[0]) {
			if item := items[places[t.Subject]]; values != nil &&
				!slices.Contains(item.values[i], values[0]) {
				item.values[i] = append(item.values[i], values[0])
			}
		}
	}
	return items
}

func (r *route) isFiltered(source *rml.LogicalSource) bool {
	return slices.ContainsFunc(r.filters, func(f filter) bool { return f.source == source })
}

// checkFilter makes one call with a filter, and with the required ones.
func (r *route) checkFilter(ctx context.Context, i int, items []sampled) error {
	f, log := r.filters[i], journal.From(ctx)
	items = slices.DeleteFunc(items, func(one sampled) bool {
		return one.values[i] == nil || one.subject.IsBlank() || !r.isComplete(one.values)
	})
	if len(items) == 0 {
		log.Warn("%s: the fq:filters of %q was not tested, since the first pages have no item with an IRI and a "+
			"value of %q", r.client.Member(), f.Parameter, f.Reference)
		return nil
	}
	slices.SortStableFunc(items, func(a, b sampled) int { return compareValues(a.values[i][0], b.values[i][0]) })
	middle, call := items[len(items)/2], make(want, len(r.filters))
	for n, other := range r.filters {
		if n == i || other.parameter.Required {
			call[n] = middle.values[n][:1]
		}
	}
	// A batch is as large as the sample allows, but leaves something out.
	for _, one := range items {
		if value := one.values[i][0]; len(call[i]) < f.MaxValues && !slices.Contains(call[i], value) &&
			value != items[0].values[i][0] {
			call[i] = append(slices.Clip(call[i]), value)
		}
	}
	pages, at := r.firstPages(ctx, call, filteredPages)
	if at.err != nil && !errors.Is(at.err, members.ErrNotFound) {
		return fmt.Errorf("with the parameter %q: %w", f.Parameter, r.client.RedactError(at.err))
	}
	reply, others, kept := graph.Merge(pages...), 0, 0
	for _, one := range items {
		switch came := reply.Count(rdf.Triple{Subject: one.subject}) > 0; {
		case !r.passes(one.values, call):
			if others++; came {
				kept++
			}
		case !came && at.done:
			return fmt.Errorf("asked with the parameter %q, it left out %v, whose %q is %q; correct or remove that "+
				"fq:filters, with its fq:comparison, fq:maxValues and fq:separator", f.Parameter, one.subject,
				f.Reference, one.values[i][0])
		}
	}
	if others > 0 && kept == others {
		log.Warn("%s seems to ignore the parameter %q, so each call with it reads everything; check its name",
			r.client.Member(), f.Parameter)
	}
	return nil
}

// passes reports whether a call is declared to keep an item.
func (r *route) passes(item, call want) bool {
	for i, f := range r.filters {
		keeps := func(own string) bool {
			return slices.ContainsFunc(call[i], func(value string) bool {
				order := compareValues(own, value)
				return map[string]bool{
					"": own == value, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0,
				}[f.Comparison]
			})
		}
		if call[i] != nil && !slices.ContainsFunc(item[i], keeps) {
			return false
		}
	}
	return true
}

// compareValues compares numbers by value, and anything else, such as dates, as text.
func compareValues(a, b string) int {
	if x, y := xsd.ParseNumber(a, "double"), xsd.ParseNumber(b, "double"); x.Valid() && y.Valid() {
		return cmp.Compare(x.Float64(), y.Float64())
	}
	return cmp.Compare(a, b)
}
