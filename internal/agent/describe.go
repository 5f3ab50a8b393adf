package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/holdings"
)

const maxExamples, maxExampleBytes = 5, 2000

type describeArguments struct {
	Member string `json:"member,omitempty" jsonschema:"describe only the member with this IRI or prefixed name"`
	Search string `json:"search,omitempty" jsonschema:"show only terms with this text in a name or a sample value"`
}

type description struct {
	Prefixes map[string]string `json:"prefixes,omitempty"`
	Members  []member          `json:"members"`
	Links    []link            `json:"links,omitempty" jsonschema:"predicates whose objects another member describes"`
	Examples []Example         `json:"examples,omitempty"`
	LeftOut  string            `json:"leftOut,omitempty" jsonschema:"what was left out to keep the reply small"`
}

type member struct {
	Member     string      `json:"member" jsonschema:"its name in a SERVICE clause; the local data needs no SERVICE"`
	Kind       string      `json:"kind"`
	Known      string      `json:"known" jsonschema:"where this description comes from, and whether it is whole"`
	Problem    string      `json:"problem,omitempty"`
	Triples    int64       `json:"triples,omitempty"`
	Parameters []string    `json:"parameters,omitempty"`
	Classes    []class     `json:"classes,omitempty"`
	Predicates []predicate `json:"predicates,omitempty"`
	MoreTerms  int         `json:"moreTerms,omitempty" jsonschema:"how many classes and predicates were left out"`
}

type class struct {
	Class      string   `json:"class"`
	Instances  int64    `json:"instances,omitempty"`
	Predicates []string `json:"predicates,omitempty"`
}

type predicate struct {
	Predicate string   `json:"predicate"`
	Triples   int64    `json:"triples,omitempty"`
	Objects   []string `json:"objects,omitempty" jsonschema:"datatypes and classes of its objects"`
	Samples   []string `json:"samples,omitempty"`
}

type link struct {
	From      string `json:"from"`
	Predicate string `json:"predicate"`
	To        string `json:"to"`
	Guessed   bool   `json:"guessed,omitempty" jsonschema:"the IRIs only look alike"`
}

func (h Host) describe(ctx context.Context, in describeArguments) (description, error) {
	prefixes := h.Engine.Prefixes()
	var wanted []string
	if in.Member != "" {
		wanted = append(wanted, holdings.Expand(in.Member, prefixes))
	}
	all, err := holdings.Of(h.Engine).Catalog(ctx, wanted...)
	if err != nil {
		return description{}, err
	}
	found := all.Search(in.Search, prefixes)
	// Each member's lists are shortened first, and only then the list of members.
	members, terms := len(found.Members), 1000
	d := outline(found, members, terms, prefixes)
	for members > 1 || terms > 0 {
		if len(encode(d)) <= maxBytes {
			break
		}
		if terms > 0 {
			terms = terms * 3 / 4
		} else {
			members = members * 3 / 4
		}
		d = outline(found, members, terms, prefixes)
	}
	d.Prefixes, d.Examples = usedIn(d, prefixes), h.examples(found, in.Search)
	return d, nil
}

// outline describes the first members, with lists of up to the given number of terms.
func outline(c *holdings.Catalog, members, terms int, prefixes map[string]string) description {
	d := description{Members: []member{}}
	moreTerms := 0
	for _, m := range first(c.Members, members) {
		d.Members = append(d.Members, outlineMember(m, terms, prefixes))
		moreTerms += d.Members[len(d.Members)-1].MoreTerms
	}
	for _, l := range first(c.Links, terms) {
		names := holdings.Names([]string{l.From, l.Predicate, l.To}, prefixes)
		d.Links = append(d.Links, link{names[0], names[1], names[2], !l.Seen})
	}
	moreMembers, moreLinks := len(c.Members)-len(d.Members), len(c.Links)-len(d.Links)
	if moreMembers+moreTerms+moreLinks > 0 {
		d.LeftOut = fmt.Sprintf("%d members, %d terms of the members shown and %d links; "+
			"ask again with member or search", moreMembers, moreTerms, moreLinks)
	}
	return d
}

func outlineMember(m *holdings.Member, terms int, prefixes map[string]string) member {
	out := member{
		Member: holdings.Name(m.IRI, prefixes), Kind: m.Kind, Known: m.Origin(), Triples: m.Triples,
		Problem: shorten(m.Problem, maxMessage),
	}
	standard := holdings.WithStandard(prefixes)
	for _, p := range m.Parameters {
		out.Parameters = append(out.Parameters, p.Text(standard))
	}
	for _, c := range first(m.Classes, terms) {
		out.Classes = append(out.Classes,
			class{holdings.Name(c.IRI, prefixes), c.Instances, holdings.Names(first(c.Predicates, terms), prefixes)})
	}
	for _, p := range first(m.Predicates, terms) {
		objects := slices.Concat(holdings.Names(p.Datatypes, standard), holdings.Names(p.Targets, prefixes))
		out.Predicates = append(out.Predicates,
			predicate{holdings.Name(p.IRI, prefixes), p.Triples, first(objects, terms), p.Values(prefixes)})
	}
	out.MoreTerms = len(m.Classes) + len(m.Predicates) - len(out.Classes) - len(out.Predicates)
	return out
}

// examples returns the host's own or, if it has none, queries that follow links.
func (h Host) examples(c *holdings.Catalog, search string) []Example {
	examples := slices.DeleteFunc(slices.Clone(h.Examples), func(e Example) bool {
		text := strings.ToLower(e.Title + e.Query)
		return len(text) > maxExampleBytes || !strings.Contains(text, strings.ToLower(search))
	})
	if len(examples) == 0 {
		for _, l := range first(c.Links, 2) {
			examples = append(examples, Example{"Follow a link between two members", l.Query})
		}
	}
	return first(examples, maxExamples)
}
