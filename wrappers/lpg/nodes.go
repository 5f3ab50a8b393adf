package lpg

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/fedquery/fedquery/rdf"
)

// NodeKey says that the IRI of a node with Label is Prefix and then the value of Property.
type NodeKey struct{ Label, Property, Prefix string }

// Keys returns the mapping's node keys.
func (m *Mapping) Keys() []NodeKey { return slices.Clone(m.keys) }

// DuplicateQuery returns Cypher whose one record, if there is any, holds a value that several nodes have as their key.
func (k NodeKey) DuplicateQuery() (cypher string, parameters map[string]any) {
	var p params
	return fmt.Sprintf("MATCH (n) WHERE %s WITH toStringOrNull(%s) AS key, count(*) AS nodes "+
		"WHERE key IS NOT NULL AND nodes > 1 RETURN key LIMIT 1",
		p.hasLabel("n", k.Label), p.property("n", k.Property)), p.values
}

// Constraint returns the Cypher that makes the key unique, for a message.
func (k NodeKey) Constraint() string {
	return fmt.Sprintf("CREATE CONSTRAINT FOR (n:%s) REQUIRE n.%s IS UNIQUE", quote(k.Label), quote(k.Property))
}

// A way is how a node gets its term: an index of Mapping.keys or, one past their end, by its internal id.
type way = int

func (m *Mapping) byID() way { return len(m.keys) }

// The labels of blank nodes start with these, and end with an internal id.
const nodeMark, edgeMark = "n", "e"

func (m *Mapping) nodePrefixes() (prefixes []string) {
	for _, key := range m.keys {
		prefixes = append(prefixes, key.Prefix)
	}
	if m.idPrefix != "" {
		prefixes = append(prefixes, m.idPrefix)
	}
	return prefixes
}

// nodeTerm returns the term of a node, from the value of its key or from its id.
func (m *Mapping) nodeTerm(w way, value any) (rdf.Term, error) {
	if w == m.byID() {
		if m.idPrefix == "" {
			return idTerm(nodeMark, value)
		}
		term, err := idTerm(m.idPrefix, value)
		return rdf.IRI(term.Value()), err
	}
	key, fault := m.keys[w], "has neither a string nor an integer as its"
	switch value := value.(type) {
	case string:
		return rdf.IRI(key.Prefix + escape(value, isReserved)), nil
	case int64:
		return rdf.IRI(key.Prefix + strconv.FormatInt(value, 10)), nil
	case nil:
		fault = "lacks the"
	}
	return rdf.Term{}, fmt.Errorf("a node with the label %q %s property %q, which fq:nodeKey needs for its IRI; "+
		"give every such node a string or an integer there, or choose another key", key.Label, fault, key.Property)
}

func idTerm(mark string, value any) (rdf.Term, error) {
	id, ok := value.(int64)
	if !ok {
		return rdf.Term{}, errRecord
	}
	return rdf.Blank(mark + strconv.FormatInt(id, 10)), nil
}

// findNode is the reverse of nodeTerm. An IRI that ends in 7 has two values: the string and the integer.
func (m *Mapping) findNode(term rdf.Term) (w way, values []any, ok bool) {
	for w, key := range m.keys {
		rest, prefixed := strings.CutPrefix(term.Value(), key.Prefix)
		if !prefixed || !term.IsIRI() {
			continue
		}
		text, err := url.PathUnescape(rest)
		if err == nil && utf8.ValidString(text) && escape(text, isReserved) == rest {
			if number, isInteger := parseInteger(text); isInteger {
				return w, []any{text, number}, true
			}
			return w, []any{text}, true
		}
	}
	mark, kind := m.idPrefix, rdf.KindIRI
	if mark == "" {
		mark, kind = nodeMark, rdf.KindBlank
	}
	id, ok := findID(term, kind, mark)
	return m.byID(), []any{id}, ok
}

// findNodes returns, for each way, the values that the nodes with these terms have.
func (m *Mapping) findNodes(terms []rdf.Term) [][]any {
	values := make([][]any, m.byID()+1)
	for _, term := range terms {
		if w, found, ok := m.findNode(term); ok {
			values[w] = append(values[w], found...)
		}
	}
	return values
}

// edgeIDs returns the ids of the reifiers among some terms.
func edgeIDs(terms []rdf.Term) []any {
	ids := []any{}
	for _, term := range terms {
		if id, ok := findID(term, rdf.KindBlank, edgeMark); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

func findID(term rdf.Term, kind rdf.Kind, mark string) (id int64, ok bool) {
	rest, marked := strings.CutPrefix(term.Value(), mark)
	if !marked || term.Kind() != kind {
		return 0, false
	}
	return parseInteger(rest)
}

// parseInteger takes only the canonical form.
func parseInteger(text string) (int64, bool) {
	if text == "" || text[0] > '9' {
		return 0, false
	}
	number, err := strconv.ParseInt(text, 10, 64)
	return number, err == nil && strconv.FormatInt(number, 10) == text
}

// isReserved is true for what an RML template encodes too, so that IRIs from both join.
func isReserved(r rune) bool {
	return r < utf8.RuneSelf && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-._~", r)
}

// continues reports whether the start of a key can turn a prefix into a longer or equal one.
func continues(prefix, longer string) bool {
	rest, ok := strings.CutPrefix(longer, prefix)
	return ok && !strings.ContainsFunc(rest, func(r rune) bool { return r != '%' && isReserved(r) })
}
