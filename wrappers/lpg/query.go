package lpg

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Query is the Cypher for one request. It and its Readers are for one goroutine.
type Query struct {
	pattern  *pattern
	request  members.Request
	branches []*branch
	params   params
	// width is the number of columns, without that of the branch's number.
	width int
}

// MayMatch returns false only if no graph has a match for a triple pattern in its view.
func (m *Mapping) MayMatch(triple rdf.Triple) bool {
	q, err := m.Translate(members.Request{Pattern: &algebra.BGP{Patterns: []rdf.Triple{triple}}}, nil)
	return err != nil || !q.IsEmpty()
}

// NeedsSchema reports whether a pattern has a predicate that may be an edge type or a property. Each doubles the query,
// unless a Schema tells which it is.
func (m *Mapping) NeedsSchema(op algebra.Op) bool {
	p, ok := newPattern(op)
	return ok && len(p.triples) > 1 && slices.ContainsFunc(p.triples, func(triple [3]int) bool {
		among := p.slots[triple[1]].among
		return len(m.types.namesOf(among...)) > 0 && len(m.properties.namesOf(among...)) > 0
	})
}

// Translate returns the query for a request with an accepted pattern. The schema may be nil.
func (m *Mapping) Translate(request members.Request, schema *Schema) (*Query, error) {
	return m.translate(request, schema, false)
}

// Explain returns the Cypher for a request with KeyVars and no Keys, and after it the other parameters.
func (m *Mapping) Explain(request members.Request, schema *Schema) (string, error) {
	q, err := m.translate(request, schema, true)
	if err != nil {
		return "", err
	}
	if q.IsEmpty() {
		return "// nothing is sent: the mapping rules out every match", nil
	}
	text, parameters := q.Cypher(Options{Limit: q.Limit()})
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		if strings.Contains(text, "$"+name) && !strings.HasPrefix(name, "keys") {
			text += fmt.Sprintf("\n// $%s = %s", name, show(parameters[name]))
		}
	}
	return text, nil
}

func show(value any) string {
	switch value := value.(type) {
	case string, []string:
		return fmt.Sprintf("%q", value)
	case []any:
		parts := make([]string, len(value))
		for i, element := range value {
			parts[i] = show(element)
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return fmt.Sprint(value)
}

func (m *Mapping) translate(request members.Request, schema *Schema, sampleKeys bool) (*Query, error) {
	p, ok := newPattern(request.Pattern)
	if !ok {
		return nil, errors.New("the pattern has no translation to Cypher")
	}
	p.want(p.visible.Only(request.Vars))
	var keySlots []int
	for _, name := range request.KeyVars {
		keySlots = append(keySlots, p.index(name))
	}
	if len(keySlots) > 0 && !p.joinsKeys(request) {
		// Beneath a limit, keys would change which rows it keeps. An inexact reply may hold all.
		p.slice, p.order = nil, nil
	}
	for column, slot := range keySlots {
		if terms := make([]rdf.Term, len(request.Keys)); slot >= 0 && !sampleKeys {
			for i, key := range request.Keys {
				terms[i] = key[column]
			}
			p.restrict(slot, terms, true)
		}
	}
	readings, ok := m.readings(p, schema)
	if !ok {
		return nil, errors.New("the pattern has too many readings for one Cypher query")
	}
	q := &Query{pattern: p, request: request}
	for _, r := range readings {
		if sampleKeys {
			p = m.withSampleKeys(q.pattern, r, keySlots)
		}
		q.addBranches(m, p, r)
	}
	return q, nil
}

// joinsKeys reports whether the pattern's own table already has a request's keys.
func (p *pattern) joinsKeys(request members.Request) bool {
	if p.table == nil || !slices.Equal(p.table.Vars, request.KeyVars) {
		return false
	}
	return len(request.Keys) == 0 ||
		maps.Equal(setOf(slices.Concat(request.Keys...)), setOf(slices.Concat(p.table.Rows...)))
}

func (q *Query) addBranches(m *Mapping, p *pattern, r reading) {
	for _, lookups := range m.lookupChoices(p, r) {
		b := m.newBranch(p, r, lookups, &q.params)
		q.branches, q.width = append(q.branches, b), max(q.width, len(b.columns))
	}
}

// withSampleKeys stands in for keys that are not known yet, with a typical term for what the reading makes of each
// slot.
func (m *Mapping) withSampleKeys(original *pattern, r reading, keySlots []int) *pattern {
	p := *original
	p.slots = slices.Clone(p.slots)
	for _, slot := range keySlots {
		var sample rdf.Term
		for _, a := range r {
			switch {
			case a.form == ofEdge && a.s == slot, a.form == reified && a.outer[0] == slot:
				sample, _ = idTerm(edgeMark, int64(0))
			case a.s == slot, a.isEdge() && a.o == slot:
				w := m.lastWay(m.knownLabels(original, r)[slot])
				if w == m.byID() {
					w = 0
				}
				sample, _ = m.nodeTerm(w, int64(0))
			case a.o == slot && !a.label && sample.IsZero():
				sample = rdf.String("")
			}
		}
		if !sample.IsZero() && p.slots[slot].among == nil {
			p.slots[slot].among, p.slots[slot].keyed = []rdf.Term{sample}, true
		}
	}
	return &p
}

// IsEmpty reports whether the request has no solutions in any graph, so that there is nothing to send.
func (q *Query) IsEmpty() bool {
	return len(q.branches) == 0 || q.pattern.slice != nil && q.pattern.slice.Limit == 0
}

// MaxLimit is the highest LIMIT that is sent. The solutions under it are held in memory.
const MaxLimit = 10_000

// Limit returns the number of solutions that are wanted, or 0 for all. As many records are likely to be enough, which
// only [Reader.IsEnough] can tell.
func (q *Query) Limit() int64 {
	if q.pattern.slice == nil {
		return 0
	}
	return q.pattern.slice.Limit
}

// Options vary the text of a query.
type Options struct {
	// Limit, if above 0, holds for each branch.
	Limit int64
	// NoIndexHints is for Neo4j 4.4, whose indexes find nothing in a range of lists.
	NoIndexHints bool
}

// Cypher returns the text and its parameters.
func (q *Query) Cypher(options Options) (text string, parameters map[string]any) {
	parameters = map[string]any{}
	maps.Copy(parameters, q.params.values)
	if options.Limit > 0 {
		parameters["limit"] = options.Limit
	}
	texts := make([]string, len(q.branches))
	for i, b := range q.branches {
		texts[i] = b.text(i, q.width, len(q.branches) > 1, options)
	}
	return strings.Join(texts, "\nUNION ALL\n"), parameters
}
