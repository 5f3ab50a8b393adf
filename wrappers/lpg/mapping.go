package lpg

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dlclark/regexp2"

	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/vocab"
)

// Mapping defines the RDF view of a property graph. It is safe for concurrent use.
type Mapping struct {
	// keys are in the order of their labels. The first whose label a node has gives it its IRI.
	keys []NodeKey
	// idPrefix goes before the internal id of any other node. Without it such a node is a blank node.
	idPrefix                  string
	labelPredicate            rdf.Term
	labels, types, properties naming
}

// Default returns the view of a configuration that says nothing.
func Default() *Mapping {
	return &Mapping{
		labelPredicate: rdf.IRI(vocab.RDFS + "label"),
		labels:         naming{{}},
		types:          naming{{prefix: "http://example.org/relationship/"}},
		properties:     naming{{prefix: "http://example.org/property/"}},
	}
}

// naming turns labels, edge types or property names into terms. The first rule that takes a name decides.
type naming []rule

// rule takes one name if it has a term, and otherwise all that match its regex, if it has one.
type rule struct {
	name string
	term rdf.Term
	// prefix makes IRIs. Without it, a name becomes a string.
	prefix string
	regex  *regexp2.Regexp
}

// termOf returns the zero Term for a name that the view leaves out.
func (n naming) termOf(name string) rdf.Term {
	for _, r := range n {
		switch {
		case !r.takes(name):
		case !r.term.IsZero():
			return r.term
		case r.prefix == "":
			return rdf.String(name)
		default:
			return rdf.IRI(r.prefix + escape(name, breaksIRI))
		}
	}
	return rdf.Term{}
}

func (r rule) takes(name string) bool {
	if !r.term.IsZero() {
		return name == r.name
	}
	if r.regex == nil {
		return true
	}
	matches, _ := r.regex.MatchString(name) // Only a timeout is an error, and none is set.
	return matches
}

// namesOf returns every name that has one of the terms.
func (n naming) namesOf(terms ...rdf.Term) (names []string) {
	for _, term := range terms {
		for _, r := range n {
			name := r.name
			if rest, ok := strings.CutPrefix(term.Value(), r.prefix); ok && r.term.IsZero() {
				name = rest
				if r.prefix != "" {
					name, _ = url.PathUnescape(rest) // "" if it is ill-formed
				}
			}
			if isName(name) && n.termOf(name) == term {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// isName reports whether Neo4j allows a text as a label, edge type or property name.
func isName(text string) bool {
	return text != "" && !strings.ContainsRune(text, 0) && utf8.ValidString(text)
}

// takesAll reports whether every name has a term.
func (n naming) takesAll() bool {
	return slices.ContainsFunc(n, func(r rule) bool { return r.term.IsZero() && r.regex == nil })
}

// mayMerge reports whether two names may have one term.
func (n naming) mayMerge() bool {
	for _, r := range n {
		if !r.term.IsZero() && len(n.namesOf(r.term)) > 1 {
			return true
		}
		for _, other := range n {
			if r.prefix != "" && r.prefix != other.prefix && strings.HasPrefix(other.prefix, r.prefix) {
				return true
			}
		}
	}
	return false
}

// namesMayBeNodes reports whether the IRI of a node may also be that of a label or a predicate.
func (m *Mapping) namesMayBeNodes() bool {
	fixed := naming{{term: m.labelPredicate}, {term: rdf.IRI(rdf.RDFReifies)}}
	for _, r := range slices.Concat(fixed, m.labels, m.types, m.properties) {
		if _, _, isNode := m.findNode(r.term); isNode {
			return true
		}
		for _, prefix := range m.nodePrefixes() {
			if r.prefix != "" && (strings.HasPrefix(prefix, r.prefix) || continues(prefix, r.prefix)) {
				return true
			}
		}
	}
	return false
}

func breaksIRI(r rune) bool { return r == '%' || lexical.IsNonIRIChar(r) }

// escape percent-encodes the ASCII characters that must not stay.
func escape(text string, must func(rune) bool) string {
	if !strings.ContainsFunc(text, must) {
		return text
	}
	var escaped strings.Builder
	for _, b := range []byte(text) {
		if b < utf8.RuneSelf && must(rune(b)) {
			fmt.Fprintf(&escaped, "%%%02X", b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return escaped.String()
}
