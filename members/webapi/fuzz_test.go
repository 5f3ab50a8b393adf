package webapi

import (
	"net/http"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
)

// FuzzAddress holds that no value leads away from the template's host.
func FuzzAddress(f *testing.F) {
	f.Add("{x:2}/{+x}{?x,y}{&x*}", "é/../%2e#")
	f.Add("a{/x}{.x}{;x}", "")
	f.Fuzz(func(t *testing.T, path, value string) {
		template, err := parseAddressTemplate("http://example.org/" + path)
		if err != nil {
			return
		}
		if address, err := template.address(map[string]rdf.Term{"x": rdf.String(value)}); err == nil && address.Host != "example.org" {
			t.Errorf("got %s", address)
		}
	})
}

// FuzzLinkHeader holds that the next page is one that the header names.
func FuzzLinkHeader(f *testing.F) {
	f.Add(`</1>; title="a, \"b\" <c>"; rel=prev, </3>; REL="last next"`)
	f.Fuzz(func(t *testing.T, line string) {
		if target, found := nextLink(http.Header{"Link": {line}}); found && !strings.Contains(line, target) {
			t.Errorf("got %q", target)
		}
	})
}
