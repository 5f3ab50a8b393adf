package lexical_test

import (
	"testing"

	"github.com/fedquery/fedquery/internal/lexical"
)

// FuzzResolve holds that an absolute base gives an absolute IRI.
func FuzzResolve(f *testing.F) {
	f.Add("http://example.org/a/b;c?d#e", "../../f/./g?h")
	f.Add("urn:a:b", "//example.org")
	f.Fuzz(func(t *testing.T, base, reference string) {
		if got := lexical.ResolveIRI(base, reference); lexical.IsAbsoluteIRI(base) && !lexical.IsAbsoluteIRI(got) {
			t.Errorf("got %q", got)
		}
	})
}
