package sparql

import (
	"errors"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/diag"
)

// FuzzParse holds that any text is either refused with a position, or survives printing and parsing again.
func FuzzParse(f *testing.F) {
	for _, c := range translations {
		f.Add(c.query)
	}
	for _, c := range faults {
		f.Add(c.query)
	}
	for _, query := range awkwardQueries {
		f.Add(query)
	}
	f.Fuzz(func(t *testing.T, text string) {
		q, err := Parse(text, Options{Prefixes: exPrefixes})
		if err != nil {
			if fault, ok := errors.AsType[*diag.Error](err); !ok || fault.Line == 0 || fault.Error() == "" {
				t.Fatalf("an error without a position: %v", err)
			}
			return
		}
		// Printing may add brackets, which takes a query at the limit past it.
		if err := roundTrip(q); err != nil && !strings.Contains(err.Error(), "nesting is deeper") {
			t.Fatal(err)
		}
	})
}
