package mapped_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// triples reads "a p ?x . _b q c".
func triples(text string) (all []rdf.Triple) {
	term := func(word string) rdf.Term {
		switch word[0] {
		case '?':
			return rdf.Variable(word[1:])
		case '_':
			return rdf.Blank(word)
		}
		return ex(word)
	}
	for triple := range strings.SplitSeq(text, ".") {
		words := strings.Fields(triple)
		all = append(all, rdf.Triple{Subject: term(words[0]), Predicate: term(words[1]), Object: term(words[2])})
	}
	return all
}

func ask(pattern string) members.Request {
	bgp := &algebra.BGP{Patterns: triples(pattern)}
	return members.Request{Pattern: bgp, Vars: algebra.Possible(bgp)}
}

func TestView(t *testing.T) {
	for _, c := range []struct {
		name, rules, data, pattern string
		want                       []string
		requests                   int
	}{
		{"a global term matches itself too", ":l owl:equivalentProperty :g .", "a l 1 . b g 2", "?s g ?o", []string{"a 1", "b 2"}, 1},
		{"a replaced term matches nothing", ":l owl:equivalentProperty :g .", "a l 1", "?s l ?o", nil, 0},
		{"the view is a set", ":G owl:unionOf (:A :B) .", "x type A . x type B", "?s type ?c", []string{"x G"}, 1},
		{"rules do not chain", ":A rdfs:subClassOf :B . :B rdfs:subClassOf :C .", "x type A", "x type ?c", []string{"B"}, 1},
		{"entity rules come first", ":A owl:sameAs :B . :B rdfs:subClassOf :C .", "A type A", "?s type ?c", []string{"B C"}, 1},
		{"entity rules spare predicates", ":p owl:sameAs :q .", "p p p", "?s ?p ?o", []string{"q p q"}, 1},
		{"two spellings join", ":l owl:sameAs :g .", "l p 1 . g q 2", "?x p ?a . ?x q ?b", []string{"g 1 2"}, 1},
		{"one spelling may not join", ":A rdfs:subClassOf :G .", "x type A . A label n", "?x type ?c . ?c label ?n", nil, 1},
		{"a join through a blank node", ":l rdfs:subPropertyOf :g .", "a l _b . a g _b . _b l c", "a g ?x . ?x g ?y", []string{"_b c"}, 1},
		{"restrictions are not rules", ":A rdfs:subClassOf [ a owl:Restriction ] .", "x type A", "?s type A", []string{"x"}, 1},
		{"a cycle", ":l owl:equivalentProperty :g . :a owl:sameAs :z .", "a l b . b g z", "?x g ?y . ?y g ?x", []string{"b z", "z b"}, 1},
		{
			"many spellings of a predicate", ":g owl:unionOf (:a :b :c :d :e :f :h :i :j :k :l :m :n :o :p :q :r) .",
			"x a 1 . x r 1 . x g 2 . x z 3", "x g ?o", []string{"1", "2"}, 1,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			inner := &memory{triples: triples(c.data), scopedBlanks: true}
			member, request := newMapped(inner, writeRules(t, t.TempDir(), c.rules)), ask(c.pattern)
			if !member.Accepts(request.Pattern) {
				t.Fatal("declined")
			}
			if got := answer(t.Context(), t, member, request); !slices.Equal(got, c.want) || inner.requests != c.requests {
				t.Errorf("got %q in %d requests, want %q in %d", got, inner.requests, c.want, c.requests)
			}
		})
	}
}

func TestLargeMappingLeavesJoinsToTheEngine(t *testing.T) {
	var rules strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&rules, ":l%d owl:sameAs :g%[1]d .\n", i)
	}
	member := newMapped(&memory{triples: triples("l1999 p g1999 . l1 p l2")}, writeRules(t, t.TempDir(), rules.String()))
	if member.Accepts(ask("?x p ?a . ?x q ?b").Pattern) {
		t.Error("took a join that needs a table of 4,000 rows")
	}
	if got := answer(t.Context(), t, member, ask("?x p ?x")); !slices.Equal(got, []string{"g1999"}) {
		t.Errorf("got %q", got)
	}
}

func TestTooManyBranchesAreLeftToTheEngine(t *testing.T) {
	member := newMapped(&memory{}, writeRules(t, t.TempDir(), ":l owl:equivalentProperty :g ."))
	five := "?s g ?a . ?s g ?b . ?s g ?c . ?s g ?d . ?s g ?e"
	if !member.Accepts(ask(five).Pattern) || member.Accepts(ask(five+" . ?s g ?f").Pattern) {
		t.Error("want a union of 32 branches taken, and one of 64 declined")
	}
}

func TestOneKeyWithTooManySpellingsIsSplit(t *testing.T) {
	rules := writeRules(t, t.TempDir(), ":a owl:sameAs :g . :b owl:sameAs :g .")
	request := ask("?s p ?o")
	request.KeyVars, request.Keys = []string{"s"}, [][]rdf.Term{{ex("g")}}
	inner := &memory{triples: triples("a p 1 . b p 1 . b p 2"), cutsShort: true, scopedBlanks: true}
	if got := answer(t.Context(), t, newMapped(inner, rules), request); !slices.Equal(got, []string{"g 1", "g 2"}) {
		t.Errorf("got %q", got)
	}
	// A blank node that has gone out would not be recognised when it came again.
	inner.triples = triples("a p _b . b p 2")
	if err := newMapped(inner, rules).Evaluate(t.Context(), request, &rows{}); err == nil || errors.Is(err, members.ErrTooManyKeys) {
		t.Errorf("got %v, want a final error", err)
	}
}

func TestEqualLabelsInTwoResponsesStayApart(t *testing.T) {
	inner := &memory{triples: triples("_b l 1 . _b g 1"), oneTripleOnly: true, scopedBlanks: true}
	member := newMapped(inner, writeRules(t, t.TempDir(), ":l owl:equivalentProperty :g ."))
	var notes journal.Journal
	if got := answer(journal.With(t.Context(), &notes), t, member, ask("?s g ?o")); len(got) != 2 || len(notes.Warnings()) != 1 {
		t.Errorf("got %q with warnings %q, want two rows and a warning", got, notes.Warnings())
	}
}

func TestEstimateAndExplainCoverEveryLocalRequest(t *testing.T) {
	inner := &memory{triples: triples("a l 1 . a l 2 . b g 3"), oneTripleOnly: true}
	member := newMapped(inner, writeRules(t, t.TempDir(), ":l owl:equivalentProperty :g ."))
	if got, err := member.Estimate(t.Context(), ask("?s g ?o")); err != nil || got != (members.Estimate{Rows: 3, Requests: 2}) {
		t.Errorf("estimate: %+v, %v", got, err)
	}
	got, err := member.(members.Explainer).Explain(t.Context(), ask("?s g ?o"))
	if want := ex("l").String() + "\n" + ex("g").String(); err != nil || got != want {
		t.Errorf("explanation: %q, %v", got, err)
	}
}

func TestMappingsOnTheWebAreFetchedOnFirstUse(t *testing.T) {
	replies := []string{"<html>", prefixes + ":l owl:equivalentProperty :g ."}
	var fetches atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization")+r.Header.Get("X-Key") != "" {
			t.Error("the member's credentials went to the host of its mappings")
		}
		w.Header().Set("Content-Type", "text/plain")
		fmt.Fprint(w, replies[fetches.Add(1)-1])
	}))
	defer server.Close()
	t.Setenv("TOKEN", "token")
	member := newMapped(&memory{triples: triples("a l 1")}, federation.Member{
		VocabularyMappings: server.URL + "/rules.ttl?key=secret",
		Access: federation.Access{
			Auth:    federation.Auth{Scheme: federation.Bearer, TokenEnv: "TOKEN"},
			Headers: []federation.Header{{Name: "X-Key", Value: "key"}},
		},
	})
	request, join := ask("?s g ?o"), ask("?s g ?o . ?s g ?p")
	inGraph := &algebra.Graph{Name: graphName, Input: request.Pattern}
	if !member.Accepts(request.Pattern) || !member.Accepts(inGraph) || member.Accepts(join.Pattern) || fetches.Load() != 0 {
		t.Fatalf("before the first use, only one triple pattern can be taken, with no fetch; there were %d", fetches.Load())
	}
	err := member.Evaluate(t.Context(), request, &rows{})
	if _, isUsersFault := errors.AsType[*diag.Error](err); err == nil || isUsersFault || strings.Contains(err.Error(), "secret") {
		t.Fatalf("a faulty reply gave %#v", err)
	}
	for range 2 {
		if got := answer(t.Context(), t, member, request); !slices.Equal(got, []string{"a 1"}) || fetches.Load() != 2 {
			t.Errorf("got %q after %d fetches", got, fetches.Load())
		}
	}
	if !member.Accepts(join.Pattern) {
		t.Error("declined a join although the mappings are at hand")
	}
}
