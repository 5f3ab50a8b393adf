package paging

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

func FuzzNextLink(f *testing.F) {
	f.Add(`</a>; rel=first; title="a, <b>; rel=next", </c>; REL="prefetch Next"`)
	f.Fuzz(func(t *testing.T, line string) {
		target, found := NextLink(&url.URL{Path: "/"}, http.Header{"Link": {line}})
		if found && !strings.Contains(line, "<"+target+">") {
			t.Errorf("%q has no target %q", line, target)
		}
	})
}

// Whatever a reply holds, evidence has a place and a way to the rest.
func FuzzInspect(f *testing.F) {
	f.Add(`{"data":[{"data":[],"has_more":true}],"paging":{"next":{"after":"2"}},"links":[{"rel":"next","href":"/"}]}`)
	f.Add(`{"data":[1],"total_count":2,"meta":{"next":{"next":{"next":1}}},"next_":`)
	f.Add(`<feed next="/2"><link rel="next" href="/2"/><NextToken>a</NextToken></feed></x><y>`)
	data := []sources.Step{{Name: "data"}, {Kind: sources.ListStep}}
	inspectors := []*Inspector{{shape: shapeOf([][]sources.Step{data, append(data, data...)})}, {xml: true}}
	f.Fuzz(func(t *testing.T, content string) {
		for _, inspector := range inspectors {
			found := inspector.Inspect(Page{URL: &url.URL{}, Content: []byte(content)})
			if more := found.More; more.Kind != None && (more.Place == "" || more.Pagination == "" || found.Last) {
				t.Errorf("got %+v", found)
			}
			found.Meant("$.next")
		}
	})
}
