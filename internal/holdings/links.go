package holdings

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/summary"
)

// maxLinks is the most members to which one predicate of one member is shown to lead.
const maxLinks = 10

// Link says that objects of a predicate in one member are subjects in another.
type Link struct {
	From      string `json:"from"`
	Predicate string `json:"predicate"`
	To        string `json:"to"`
	// Class is one that the subjects have, if any is known.
	Class string `json:"class,omitempty"`
	// Seen is set if both members have been seen to have the same IRI. Otherwise their IRIs only look alike.
	Seen bool `json:"seen"`
	// Query follows the link.
	Query string `json:"query"`
}

// linker finds the members that have given IRIs as subjects. It knows members by their positions.
type linker struct {
	members            []*Member
	byIRI, byNamespace map[string][]int
	// summarised are the members that have a summary, and subjects is what that says.
	summarised []int
	subjects   []*summary.Terms
}

// findLinks leaves out the members that need PARAMS, since no IRI alone leads to or from them.
func findLinks(all []*Member, prefixes map[string]string) []Link {
	l := &linker{
		members: filter(all, func(m *Member) bool { return !m.NeedsParams() }),
		byIRI:   map[string][]int{}, byNamespace: map[string][]int{},
	}
	for i, m := range l.members {
		for iri := range m.subjects.seen {
			l.byIRI[iri] = append(l.byIRI[iri], i)
		}
		for namespace := range m.subjects.namespaces {
			l.byNamespace[namespace] = append(l.byNamespace[namespace], i)
		}
		if m.subjects.summary != nil {
			l.summarised, l.subjects = append(l.summarised, i), append(l.subjects, m.subjects.summary)
		}
	}
	links := []Link{}
	for from, m := range l.members {
		for _, p := range m.Predicates {
			if p.IRI == rdf.RDFType || !sparql.Printable(rdf.IRI(p.IRI)) {
				continue
			}
			targets := l.seen(from, p.objects)
			seen := len(targets) > 0
			if !seen {
				targets = l.alike(from, p.objects)
			}
			for _, to := range slices.Sorted(maps.Keys(targets))[:min(len(targets), maxLinks)] {
				link := Link{From: m.IRI, Predicate: p.IRI, To: l.members[to].IRI, Seen: seen}
				if classes := sorted(targets[to]); len(classes) > 0 {
					link.Class = classes[0]
				}
				link.Query = link.query(prefixes)
				links = append(links, link)
			}
		}
	}
	return links
}

// seen returns the other members that have one of the objects as a subject, with its classes there.
func (l *linker) seen(from int, objects resources) map[int][]string {
	targets := map[int][]string{}
	for iri := range objects.seen {
		for _, to := range l.byIRI[iri] {
			targets[to] = append(targets[to], l.members[to].subjects.seen[iri]...)
		}
	}
	delete(targets, from)
	return targets
}

// alike returns the other members that may have such subjects, to judge by summaries or else by namespaces.
func (l *linker) alike(from int, objects resources) map[int][]string {
	targets := map[int][]string{}
	if objects.summary != nil {
		for _, i := range summary.Overlaps([]*summary.Terms{objects.summary}, l.subjects) {
			targets[l.summarised[i]] = nil
		}
	}
	for iri := range objects.seen {
		key := summary.KeyOf(rdf.IRI(iri))
		for i, subjects := range l.subjects {
			if subjects.MayContain(key) {
				targets[l.summarised[i]] = nil
			}
		}
	}
	for namespace := range objects.namespaces {
		for _, to := range l.byNamespace[namespace] {
			target := l.members[to]
			bothRead := slices.Contains(target.Basis, Data) && len(objects.seen) > 0
			if !bothRead && (objects.summary == nil || target.subjects.summary == nil) {
				targets[to] = append(targets[to], target.subjects.namespaces[namespace]...)
			}
		}
	}
	delete(targets, from)
	return targets
}

func (l Link) query(prefixes map[string]string) string {
	clause := func(member, pattern string) string {
		if member == LocalData {
			return pattern + " ."
		}
		return "SERVICE " + Name(member, prefixes) + " { " + pattern + " }"
	}
	return fmt.Sprintf("SELECT * WHERE {\n  %s\n  %s\n}\nLIMIT 100",
		clause(l.From, "?subject "+Name(l.Predicate, prefixes)+" ?object"), clause(l.To, "?object ?predicate ?value"))
}
