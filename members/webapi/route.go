package webapi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/wrappers/rml"
	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// route is what a member's mapping and filters say of its items.
type route struct {
	*Member
	rules   []rml.Rule
	stars   *unfold.Stars
	filters []filter
	// ownSubject is the subject map that most rules of each logical source have.
	ownSubject map[*rml.LogicalSource]*rml.TermMap
	// alone holds the subject maps whose terms no other one can give.
	alone map[subjectMap]bool
}

// filter is a parameter that selects the rows of one logical source.
type filter struct {
	federation.Filter
	parameter members.Parameter
	source    *rml.LogicalSource
	// identifies is set if the reference is part of an item's subject.
	identifies bool
	// respelt is set if the mapping declares a spelling of its own for the reference's numbers or dates.
	respelt bool
}

// subjectMap is equal for the subject maps of one source that give the same terms.
type subjectMap struct {
	source *rml.LogicalSource
	form   string
}

func subjectMapOf(source *rml.LogicalSource, m *rml.TermMap) subjectMap {
	form := fmt.Sprintf("%v %q %q %d", m.Constant, m.Texts, m.References, m.Kind)
	if m.Computed || m.Constant.IsZero() && len(m.References) == 0 {
		form = fmt.Sprint(m.ID, m.Position)
	}
	return subjectMap{source, form}
}

var anyTriple = &algebra.BGP{Patterns: []rdf.Triple{
	{Subject: rdf.Variable("s"), Predicate: rdf.Variable("p"), Object: rdf.Variable("o")},
}}

func newRoute(m *Member, described []federation.Filter) (*route, error) {
	r := &route{Member: m, ownSubject: map[*rml.LogicalSource]*rml.TermMap{}, alone: map[subjectMap]bool{}}
	if m.mapping == nil {
		return r, nil
	}
	r.rules = m.mapping.Rules()
	r.stars = unfold.NewStars(r.rules, rml.DefaultBase)
	counts := map[subjectMap]int{}
	for _, rule := range r.rules {
		this, own := subjectMapOf(rule.Source, rule.Subject), r.ownSubject[rule.Source]
		if counts[this]++; own == nil || counts[this] > counts[subjectMapOf(rule.Source, own)] {
			r.ownSubject[rule.Source] = rule.Subject
		}
	}
	everything, _ := unfold.StarOf(anyTriple)
	for _, branch := range r.stars.Branches(everything, members.Request{}) {
		r.alone[subjectMapOf(branch[0].Source, branch[0].Subject)] = len(branch) == 1
	}
	for _, one := range described {
		f, err := r.newFilter(one)
		if err != nil {
			return nil, err
		}
		r.filters = append(r.filters, f)
	}
	return r, nil
}

// newFilter takes the reference to be that of the outermost logical source that reads it.
func (r *route) newFilter(described federation.Filter) (f filter, err error) {
	f = filter{Filter: described}
	f.MaxValues = max(f.MaxValues, 1)
	for _, rule := range r.rules {
		if !slices.Contains(rule.References(), f.Reference) {
			continue
		}
		if f.source == nil || encloses(rule.Source, f.source) {
			f.source = rule.Source
		}
		f.respelt = f.respelt || rule.Object.HasNotation && slices.Contains(rule.Object.References, f.Reference)
	}
	at := slices.IndexFunc(r.parameters, func(p members.Parameter) bool { return p.Name == f.Parameter })
	if at < 0 || f.source == nil {
		return f, fmt.Errorf("its filter %q needs a parameter of that name, and a mapping that reads %q",
			f.Parameter, f.Reference)
	}
	for outer := range r.ownSubject {
		if encloses(outer, f.source) && strings.Contains(outer.Iterator, "*") {
			return f, fmt.Errorf("the fq:filters of %q names %q, which the mapping reads in %s but not in the items "+
				"%s; map that field of the items, or remove fq:filters", f.Parameter, f.Reference, f.source.Iterator,
				outer.Iterator)
		}
	}
	f.parameter = r.parameters[at]
	f.identifies = f.Comparison == "" && slices.Contains(r.ownSubject[f.source].References, f.Reference)
	return f, nil
}

// encloses reports whether the rows of one logical source lie inside those of another.
func encloses(outer, inner *rml.LogicalSource) bool {
	rest, inside := strings.CutPrefix(inner.Iterator, outer.Iterator)
	return inside && rest != "" &&
		(outer.Iterator == "" || outer.Iterator == "/" || strings.ContainsAny(rest[:1], ".[/"))
}

// isFillable reports whether patterns can give all that a call requires.
func (r *route) isFillable() bool {
	return r.mapping != nil && !r.stars.HasGraphs && !r.Writes() &&
		!slices.ContainsFunc(r.parameters, func(p members.Parameter) bool {
			return p.Required && !slices.ContainsFunc(r.filters, func(f filter) bool { return f.parameter == p })
		})
}

// isOneItem reports whether one row has all that a reading gives for a subject. fq:filters declares that, but it is
// not taken on trust where the mapping shows otherwise: for the customer that each order names, or for an object
// around the items, which comes again on each page.
func (r *route) isOneItem(reading *unfold.Reading) bool {
	source, own := reading.Source, r.ownSubject[reading.Source]
	around := slices.ContainsFunc(r.filters, func(f filter) bool { return encloses(source, f.source) })
	if r.pagination.turns() && !strings.Contains(source.Iterator, "*") {
		around = around || source.Iterator == "$"
		for inner := range r.ownSubject {
			around = around || encloses(source, inner) && !strings.HasPrefix(source.Iterator, "/")
		}
	}
	return !around && (reading.OnePerRow || len(reading.Subject.References) > 0 &&
		(len(own.References) > 0 || subjectMapOf(source, own) == subjectMapOf(source, reading.Subject)) &&
		algebra.Vars(reading.Subject.References).Covers(own.References))
}

// joinsItems reports whether a reading joins items with each other. What it gives depends on which share a page.
func joinsItems(reading *unfold.Reading) bool {
	return slices.ContainsFunc(slices.Concat(reading.Rules...), func(rule *rml.Rule) bool {
		return rule.Parent != nil && (rule.Parent == rule.Source || encloses(rule.Parent, rule.Source))
	})
}

func (r *route) everyBranch(star *unfold.Star, test func(*unfold.Reading) bool) bool {
	return !slices.ContainsFunc(r.stars.Branches(star, members.Request{}), func(b unfold.Branch) bool {
		return len(b) > 1 || !r.isOneItem(b[0]) || !test(b[0])
	})
}

// answersByItem reports whether each solution of a star comes from one item.
func (r *route) answersByItem(star *unfold.Star) bool {
	return r.everyBranch(star, func(*unfold.Reading) bool { return true })
}

// recalls reports whether any page that has a subject has all of a star's solutions for it.
func (r *route) recalls(star *unfold.Star) bool {
	return r.everyBranch(star, func(reading *unfold.Reading) bool {
		return r.alone[subjectMapOf(reading.Source, reading.Subject)] && !joinsItems(reading)
	})
}

// isInsideItems reports whether a star is about the elements of a list in each item. Only a reply that had such an
// element can have given it as a key.
func (r *route) isInsideItems(star *unfold.Star) bool {
	return r.everyBranch(star, func(reading *unfold.Reading) bool {
		return slices.ContainsFunc(r.filters, func(f filter) bool { return encloses(f.source, reading.Source) })
	})
}

// covers reports whether a lookup maps all the properties of a star.
func (r *route) covers(star *unfold.Star) bool {
	return !slices.ContainsFunc(star.Arms, func(arm unfold.Arm) bool { return !arm.Predicate.IsIRI() }) &&
		len(r.stars.Branches(star, members.Request{})) > 0
}

// advice says which required parameter a star leaves open, and how to bind it.
func (r *route) advice(star *unfold.Star, keyVars []string) error {
	wants := r.wants(star, keyVars)
	isOpen := func(f filter) bool {
		return f.parameter.Required && slices.ContainsFunc(wants, func(w want) bool { return w[r.indexOf(f)] == nil })
	}
	f := r.filters[max(slices.IndexFunc(r.filters, isOpen), 0)]
	var ways []string
	if f.identifies && star.Subject.IsVariable() {
		ways = append(ways, star.Subject.String())
	}
	for _, rule := range r.rules {
		if rule.Source == f.source && rule.Parent == nil && slices.Contains(rule.Object.References, f.Reference) &&
			rule.Predicate.Constant.IsIRI() {
			ways = append(ways, fmt.Sprintf("the %v of its items", rule.Predicate.Constant))
			break
		}
	}
	return fmt.Errorf("nothing binds its required parameter %q; give %s a value by a constant, a FILTER or a join, "+
		"or use PARAMS", f.Parameter, cmp.Or(strings.Join(ways, " or "), "the subject of its items"))
}

func (r *route) indexOf(f filter) int { return slices.Index(r.filters, f) }

// IRIPrefixes returns texts of which one starts each term that a pattern can have as its subject (0) or object (2), or
// nil if the mapping leaves that open.
func (m *Member) IRIPrefixes(pattern rdf.Triple, position int) (prefixes []string) {
	star, ok := unfold.StarOf(&algebra.BGP{Patterns: []rdf.Triple{pattern}})
	if !ok || m.mapping == nil {
		return nil
	}
	for _, reading := range slices.Concat(m.route.stars.Branches(star, members.Request{})...) {
		for _, rule := range reading.Rules[0] {
			made := [...]*rml.TermMap{rule.Subject, rule.Predicate, rule.Object}[position]
			switch {
			case made.Constant.IsIRI():
				prefixes = append(prefixes, made.Constant.Value())
			case made.Kind == rdf.KindIRI && len(made.Texts) > 0 && rml.HasScheme(made.Texts[0]):
				prefixes = append(prefixes, made.Texts[0])
			default:
				return nil
			}
		}
	}
	return prefixes
}

// CanHave returns false if the mapping gives no match of a pattern, in which a zero term stands for any.
func (it *Items) CanHave(pattern rdf.Triple) bool {
	open := anyTriple.Patterns[0]
	star, ok := unfold.StarOf(&algebra.BGP{Patterns: []rdf.Triple{{
		Subject: cmp.Or(pattern.Subject, open.Subject), Predicate: cmp.Or(pattern.Predicate, open.Predicate),
		Object: cmp.Or(pattern.Object, open.Object),
	}}})
	return !ok || len(it.route.stars.Branches(star, members.Request{})) > 0
}
