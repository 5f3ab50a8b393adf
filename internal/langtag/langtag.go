// Package langtag knows the ways in which a language tag may be spelled in a store.
//
// Tags are equal whatever their letter case, so an [rdf.Term] holds its tag in lower case. But some stores match tags
// letter by letter, and a request finds "Colour"@en-GB there only if it spells the tag as the data does.
package langtag

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/fedquery/fedquery/internal/journal"
)

// maxNoted bounds the unusual spellings that one query remembers.
const maxNoted = 256

// noted holds the unusual spellings that a query has met.
type noted struct {
	mu        sync.Mutex
	spellings []string
}

type notedKey struct{}

// Note remembers, for the context's query, how its text or a reply spelled a tag.
func Note(ctx context.Context, spelling string) {
	if spelling == strings.ToLower(spelling) || spelling == Conventional(spelling) {
		return
	}
	n := journal.PerQuery[noted](ctx, notedKey{})
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.spellings) < maxNoted && !slices.Contains(n.spellings, spelling) {
		n.spellings = append(n.spellings, spelling)
	}
}

// Spellings returns the spellings to try for a tag in lower case: itself, the conventional one, and any that were
// noted. Most tags, such as "en", have only the first.
func Spellings(ctx context.Context, tag string) []string {
	all := slices.Compact([]string{tag, Conventional(tag)})
	n := journal.PerQuery[noted](ctx, notedKey{})
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, spelling := range n.spellings {
		if strings.EqualFold(spelling, tag) {
			all = append(all, spelling)
		}
	}
	return all
}

// Conventional spells a tag as RFC 5646 recommends: "en-GB", "zh-Hant-TW", "en-x-custom". It changes only letter case,
// whereas x/text/language would also replace subtags.
func Conventional(tag string) string {
	subtags := strings.Split(strings.ToLower(tag), "-")
	for i, subtag := range subtags {
		switch {
		case len(subtag) == 1: // Extensions and private use stay in lower case.
			return strings.Join(subtags, "-")
		case i > 0 && len(subtag) == 2:
			subtags[i] = strings.ToUpper(subtag)
		case i > 0 && len(subtag) == 4:
			subtags[i] = strings.ToUpper(subtag[:1]) + subtag[1:]
		}
	}
	return strings.Join(subtags, "-")
}
