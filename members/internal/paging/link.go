package paging

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	link = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`<([^>]*)>((?:"(?:[^"\\]|\\.)*"|[^",<])*)`)
	})
	linkParameter = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`;\s*([\w*-]+)\s*=\s*("(?:[^"\\]|\\.)*"|[^;\s]*)`)
	})
)

// NextLink returns the target of the RFC 8288 link from a page to the next.
func NextLink(page *url.URL, header http.Header) (target string, found bool) {
	return findLink(page, header, "next")
}

func linksBack(page *url.URL, header http.Header) bool {
	_, found := findLink(page, header, "prev", "previous")
	return found
}

func findLink(page *url.URL, header http.Header, relations ...string) (target string, found bool) {
	for _, line := range header.Values("Link") {
		for _, entry := range link().FindAllStringSubmatch(line, -1) {
			// Of a parameter that is repeated, the first counts.
			parameters := map[string]string{}
			for _, parameter := range slices.Backward(linkParameter().FindAllStringSubmatch(entry[2], -1)) {
				parameters[strings.ToLower(parameter[1])] = strings.Trim(parameter[2], `"'`)
			}
			related := slices.ContainsFunc(strings.Fields(strings.ToLower(parameters["rel"])), func(relation string) bool {
				return slices.Contains(relations, relation)
			})
			// Sentry links to a next page always, and says whether it has results.
			if related && isAnchoredAt(page, parameters["anchor"]) && parameters["results"] != "false" {
				return entry[1], true
			}
		}
	}
	return "", false
}

// isAnchoredAt reports whether a link starts at the page. With an anchor it can be about another resource.
func isAnchoredAt(page *url.URL, anchor string) bool {
	start, err := page.Parse(anchor)
	return anchor == "" || err == nil && start.String() == page.String()
}
