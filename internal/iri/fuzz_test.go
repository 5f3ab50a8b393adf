package iri_test

import (
	"testing"

	"github.com/fedquery/fedquery/internal/iri"
)

// FuzzResolve holds that an absolute base gives an absolute IRI.
func FuzzResolve(f *testing.F) {
	f.Add("http://example.org/a/b;c?d#e", "../../f/./g?h")
	f.Add("urn:a:b", "//example.org")
	f.Fuzz(func(t *testing.T, base, reference string) {
		if got := iri.Resolve(base, reference); iri.IsAbsolute(base) && !iri.IsAbsolute(got) {
			t.Errorf("got %q", got)
		}
	})
}
