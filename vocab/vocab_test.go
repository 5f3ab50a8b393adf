package vocab_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/testkit/suite"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/vocab"
)

// documented returns the terms of a namespace that have an rdfs:comment in a file.
func documented(t *testing.T, path, namespace string) (terms []string) {
	t.Helper()
	for _, quad := range suite.Quads(t, path, syntax.Options{}) {
		if quad.Predicate.Value() == vocab.RDFS+"comment" && strings.HasPrefix(quad.Subject.Value(), namespace) {
			terms = append(terms, quad.Subject.Value())
		}
	}
	return terms
}

func TestFQTermsAreThoseThatTheTurtleDocuments(t *testing.T) {
	if got, want := vocab.FQTerms(), documented(t, "fq.ttl", vocab.FQ); !slices.Equal(got, want) || !slices.Contains(got, vocab.FQBindJoin) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestFDTermsCoverHeFQUINsVocabulary(t *testing.T) {
	terms := documented(t, suite.Dir(t, "suites", "hefquin", "feddesc.ttl"), vocab.FD)
	if missing := slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return slices.Contains(vocab.FDTerms(), term) }); len(missing) > 0 || len(terms) == 0 {
		t.Errorf("of %d terms, these are missing: %q", len(terms), missing)
	}
}
