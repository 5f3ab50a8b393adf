package holdings

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
)

// A query is told of its first maxUnknown places, each with up to maxNearest suggestions.
const maxUnknown, maxNearest = 50, 3

// Role is the use that a query makes of an IRI.
type Role string

// The roles.
const (
	RolePredicate Role = "predicate"
	RoleClass     Role = "class"
)

// Unknown is a place where a query has a predicate or a class that none of the members which it asks there has.
type Unknown struct {
	IRI  string `json:"iri"`
	Role Role   `json:"role"`
	// Member is that of the SERVICE clause around it, if there is one.
	Member string `json:"member,omitempty"`
	// Line and Column count from 1. Column and Length count characters.
	Line   int `json:"line"`
	Column int `json:"column"`
	Length int `json:"length"`
	// Certain is false if a member is known only from a sample.
	Certain bool         `json:"certain"`
	Message string       `json:"message"`
	Nearest []Suggestion `json:"nearest"`
}

// Suggestion is a term that members have. Text is how the query can write it.
type Suggestion struct {
	IRI  string `json:"iri"`
	Text string `json:"text"`
}

// Learn describes the members whose terms a query uses, so that [Survey.Unknowns] can judge those.
func (s *Survey) Learn(ctx context.Context, query string) error {
	wanted := map[*source]bool{}
	for u := range s.read(query).roles {
		for _, source := range s.asked(u.service) {
			wanted[source] = true
		}
	}
	_, err := s.describeAll(ctx, slices.Collect(maps.Keys(wanted)))
	return err
}

// Unknowns judges a query by what has been learnt, and makes no request. A query that does not parse has none.
func (s *Survey) Unknowns(query string) (unknowns []Unknown) {
	query = strings.TrimPrefix(query, "\uFEFF")
	r, verdicts, known := s.read(query), map[use]*Unknown{}, map[scope]*vocabulary{}
	for _, mention := range r.mentions {
		u := use{mention.IRI, mention.Service}
		role, isUsed := r.roles[u]
		verdict, isJudged := verdicts[u]
		if isUsed && !isJudged {
			at := scope{u.service, role}
			if known[at] == nil {
				known[at] = vocabularyOf(s.asked(u.service), role)
			}
			verdict = s.judge(u, role, known[at], r.prefixes)
			verdicts[u] = verdict
		}
		if verdict == nil {
			continue
		}
		placed, before := *verdict, query[:mention.Start]
		placed.Line = 1 + strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
		placed.Column = 1 + utf8.RuneCountInString(before[strings.LastIndexAny(before, "\r\n")+1:])
		placed.Length = utf8.RuneCountInString(query[mention.Start:mention.End])
		if unknowns = append(unknowns, placed); len(unknowns) == maxUnknown {
			break
		}
	}
	return unknowns
}

// asked returns the members that a clause asks, or none if they are not known.
func (s *Survey) asked(service rdf.Term) []*source {
	if service.IsZero() {
		return s.home
	}
	if member := s.byIRI[service.Value()]; member != nil && service.IsIRI() {
		return []*source{member}
	}
	return nil
}

type scope struct {
	service rdf.Term
	role    Role
}

// vocabulary holds the terms that some members have in one role.
type vocabulary struct {
	terms    map[string]bool
	complete bool
}

func vocabularyOf(sources []*source, role Role) *vocabulary {
	v := &vocabulary{terms: map[string]bool{}, complete: len(sources) > 0}
	for _, source := range sources {
		last := source.last.Load()
		if v.complete = v.complete && last != nil && last.member.Complete; last != nil {
			for _, iri := range last.member.terms(role) {
				v.terms[iri] = true
			}
		}
	}
	return v
}

// judge returns nil for a term that is known. So it does if a sample merely lacks it and has nothing like it.
func (s *Survey) judge(u use, role Role, known *vocabulary, prefixes map[string]string) *Unknown {
	if known.terms[u.iri] {
		return nil
	}
	verdict := &Unknown{IRI: u.iri, Role: role, Certain: known.complete, Nearest: []Suggestion{}}
	for _, iri := range nearest(u.iri, known.terms) {
		verdict.Nearest = append(verdict.Nearest, Suggestion{iri, Name(iri, prefixes)})
	}
	if !verdict.Certain && len(verdict.Nearest) == 0 {
		return nil
	}
	lacks := "no member has the"
	if !u.service.IsZero() {
		verdict.Member = s.byIRI[u.service.Value()].Name
		lacks = "member " + Name(verdict.Member, prefixes) + " has no"
	} else if s.options.HasData {
		lacks = "the local data has no"
	}
	verdict.Message = fmt.Sprintf("%s %s %s", lacks, role, Name(u.iri, prefixes))
	if !verdict.Certain {
		verdict.Message = "to judge by a sample, " + verdict.Message
	}
	if holder := s.holder(u.iri, role); holder != "" {
		verdict.Message += ", but " + Name(holder, prefixes) + " has"
	}
	if len(verdict.Nearest) > 0 {
		verdict.Message += "; did you mean " + verdict.Nearest[0].Text + "?"
	}
	return verdict
}

// holder returns the first member that is known to have a term, or "".
func (s *Survey) holder(iri string, role Role) string {
	for _, source := range s.all {
		if last := source.last.Load(); last != nil && slices.Contains(last.member.terms(role), iri) {
			return source.Name
		}
	}
	return ""
}

// nearest returns the terms that an IRI may be a slip for. It compares local names first, since a long namespace
// makes any two IRIs look alike.
func nearest(iri string, terms map[string]bool) []string {
	namespace, local := split(strings.ToLower(iri))
	length, costs := utf8.RuneCountInString(local), map[string]int{}
	for term := range terms {
		otherNamespace, other := split(strings.ToLower(term))
		allowed, edits := max(1, (length+2)/3), 0
		switch {
		case other == local:
		case length > 2 && strings.HasPrefix(other, local):
			edits = allowed // as name is for name_of_Country
		case max(len(other)-len(local), len(local)-len(other)) > utf8.UTFMax*allowed:
			continue
		default:
			edits = levenshtein.ComputeDistance(local, other)
		}
		if edits <= allowed && sparql.Printable(rdf.IRI(term)) {
			if costs[term] = 2 * edits; otherNamespace != namespace {
				costs[term]++
			}
		}
	}
	return slices.SortedFunc(maps.Keys(costs), func(a, b string) int {
		return cmp.Or(cmp.Compare(costs[a], costs[b]), cmp.Compare(a, b))
	})[:min(len(costs), maxNearest)]
}
