package webapi

import (
	"net/http"
	"strings"
	"testing"
)

// FuzzLinkHeader holds that the next page is one that the header names.
func FuzzLinkHeader(f *testing.F) {
	f.Add(`</1>; title="a, \"b\" <c>"; rel=prev, </3>; REL="last next"`)
	f.Fuzz(func(t *testing.T, line string) {
		if target, found := nextLink(http.Header{"Link": {line}}); found && !strings.Contains(line, target) {
			t.Errorf("got %q", target)
		}
	})
}
