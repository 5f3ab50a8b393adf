package openapi

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/wrappers/rml/draft"
)

// API is what a document says, in the same terms for all versions.
type API struct {
	Title      string
	Operations []*Operation
}

// Operation is a GET request.
type Operation struct {
	ID, Summary string
	Tags        []string
	// Server is the start of its address, and may be relative or empty. Path has {parameters}.
	Server, Path string
	Parameters   []Parameter
	// Security lists the sets of schemes of which one must be used. An empty set allows going without.
	Security [][]Scheme
	// Reply returns the shape of a good reply in JSON, or says why it has none. It is the costly part.
	Reply func() (*draft.Shape, error)
	// Headers are the names of that reply's headers.
	Headers []string
	// Links maps JSON Pointers into the reply to the ID of the operation that takes the value.
	Links map[string]string
}

// Parameter is an input of an operation. One that is an object has become a parameter for each of its fields.
type Parameter struct {
	// In is "path", "query", "header" or "cookie".
	Name, In, Description string
	Required              bool
	// Datatype is that of its value, or of each of them. It is "" for text.
	Datatype string
	// List says that it takes several values. They have Separator between them, or else each repeats the name.
	List      bool
	Separator string
	// MaxItems and Maximum are 0, and Minimum and Default are "", if the document states none.
	MaxItems, Maximum int
	Minimum, Default  string
	Enum              []string
}

// Scheme is a way to authenticate.
type Scheme struct {
	// Kind is "basic", "bearer", "apiKey", "oauth2", or another that the document names.
	Kind string
	// Name and In say where an API key goes.
	Name, In string
	// TokenURL is set for OAuth2 with client credentials.
	TokenURL string
	Scopes   []string
}

// maxUnchosen is the most operations that are drafted unless the user asks for more.
const maxUnchosen = 150

// Choose keeps the operations whose ID, path or tag matches one of the patterns, in which * stands for any text.
// With no patterns it keeps all.
func (a *API) Choose(patterns []string) error {
	if len(patterns) == 0 && len(a.Operations) > maxUnchosen {
		return fmt.Errorf("it has %d read operations, which are more than the %d that init drafts unasked; "+
			"see them with --list, and choose with --operation", len(a.Operations), maxUnchosen)
	}
	chosen := map[*Operation]bool{}
	for _, pattern := range patterns {
		quoted := regexp.QuoteMeta(strings.TrimPrefix(strings.ToValidUTF8(pattern, ""), "GET "))
		matches := regexp.MustCompile("(?i)^" + strings.ReplaceAll(quoted, `\*`, ".*") + "$").MatchString
		found, names := false, map[string]bool{}
		for _, op := range a.Operations {
			for _, name := range append([]string{op.ID, op.Path}, op.Tags...) {
				if names[name] = true; name != "" && matches(name) {
					chosen[op], found = true, true
				}
			}
		}
		if !found {
			return fmt.Errorf("no read operation has the ID, path or tag %q; the nearest is %q, and --list shows all",
				pattern, diag.Nearest(pattern, slices.Sorted(maps.Keys(names))))
		}
	}
	if len(patterns) > 0 {
		a.Operations = slices.DeleteFunc(a.Operations, func(op *Operation) bool { return !chosen[op] })
	}
	return nil
}

// withShared returns an operation's parameters, after those of its path that it does not replace.
func withShared(shared, own []Parameter) []Parameter {
	shared = slices.DeleteFunc(shared, func(p Parameter) bool {
		return slices.ContainsFunc(own, func(other Parameter) bool { return other.Name == p.Name && other.In == p.In })
	})
	return append(shared, own...)
}

// isJSON reports whether a media type may be JSON.
func isJSON(mediaType string) bool {
	mediaType, _, _ = strings.Cut(strings.ToLower(mediaType), ";")
	return strings.HasSuffix(strings.TrimSpace(mediaType), "json") || mediaType == "*/*"
}

func valueOr[T any](pointer *T) T { return *cmp.Or(pointer, new(T)) }
