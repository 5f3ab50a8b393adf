package lpg

import (
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/fedquery/fedquery/rdf"
)

// errRecord is for a record that the query cannot have given.
var errRecord = errors.New("a record does not have the form that the query asks for")

const (
	noSlot   = -1
	noColumn = -1
)

// pair holds terms for the two slots of a step.
type pair [2]rdf.Term

// step finds in a record the terms that one or two slots can have. A solution takes one pair from each step.
type step struct {
	slots [2]int
	// read appends distinct pairs to found. The row holds what earlier steps have bound.
	read func(found []pair, record []any, row []rdf.Term) ([]pair, error)
	// once is set if the first pair that fits is enough, because all give the same distinct solution.
	once bool
}

func (m *Mapping) nodeStep(slot, column int, w way) step {
	return step{slots: [2]int{slot, noSlot}, read: func(found []pair, record []any, _ []rdf.Term) ([]pair, error) {
		term, err := m.nodeTerm(w, record[column])
		return append(found, pair{term}), err
	}}
}

// anyNodeStep reads the index of a node's key and that key's value. For a node without a key, the index is -1 - id.
func (m *Mapping) anyNodeStep(slot, wayColumn, valueColumn int) step {
	return step{slots: [2]int{slot, noSlot}, read: func(found []pair, record []any, _ []rdf.Term) ([]pair, error) {
		number, ok := record[wayColumn].(int64)
		if !ok || number >= int64(len(m.keys)) {
			return nil, errRecord
		}
		w, value := way(number), record[valueColumn]
		if number < 0 {
			w, value = m.byID(), -1-number
		}
		term, err := m.nodeTerm(w, value)
		return append(found, pair{term}), err
	}}
}

func reifierStep(slot, column int) step {
	return step{slots: [2]int{slot, noSlot}, read: func(found []pair, record []any, _ []rdf.Term) ([]pair, error) {
		term, err := idTerm(edgeMark, record[column])
		return append(found, pair{term}), err
	}}
}

// reifiesStep binds the predicate and the object of a reified atom.
func reifiesStep(a atom, objectWanted bool) step {
	slots := [2]int{a.outer[1], noSlot}
	if objectWanted {
		slots[1] = a.outer[2]
	}
	return step{slots: slots, read: func(found []pair, _ []any, row []rdf.Term) ([]pair, error) {
		terms := pair{rdf.IRI(rdf.RDFReifies)}
		if objectWanted {
			terms[1] = rdf.TripleTerm(rdf.Triple{Subject: row[a.s], Predicate: row[a.p], Object: row[a.o]})
		}
		return append(found, terms), nil
	}}
}

// typeStep reads one edge type or a list of them.
func typeStep(types naming, slot, column int) step {
	termOf := types.remembered()
	return step{slots: [2]int{noSlot, slot}, read: func(found []pair, record []any, _ []rdf.Term) ([]pair, error) {
		found, err := appendNames(found, rdf.Term{}, record[column], termOf)
		return withoutRepeats(found), err
	}}
}

// propertyStep reads one property. For a merged plain value it leaves the object unbound.
func propertyStep(a atom, p *property, tagged bool) step {
	fails := func(terms pair) bool {
		return slices.ContainsFunc(p.filters, func(passes func([]rdf.Term) bool) bool { return !passes(terms[1:]) })
	}
	return step{slots: [2]int{a.p, a.o}, read: func(found []pair, record []any, _ []rdf.Term) ([]pair, error) {
		if _, isOdd := record[p.column].([]any); p.merged && !isOdd {
			return append(found, pair{p.predicate}), nil
		}
		value, err := valueIn(record[p.column], tagged)
		if err != nil {
			return nil, err
		}
		found, err = appendValues(found, p.predicate, value)
		if !isPlain(value) {
			// Cypher cannot return a part of a list, since it takes a byte array for a list of numbers.
			found = slices.DeleteFunc(withoutRepeats(found), fails)
		}
		return found, err
	}}
}

// attributeSources are the columns that hold a node's labels, all properties, and single ones.
type attributeSources struct {
	labels, all int
	named       []namedColumn
	// tagged is set if the single ones come with a tag; see [branch.valueColumn].
	tagged bool
}

type namedColumn struct {
	predicate rdf.Term
	column    int
}

func (m *Mapping) attributeStep(a atom, sources attributeSources) step {
	labelTerm, propertyTerm := m.labels.remembered(), m.properties.remembered()
	return step{slots: [2]int{a.p, a.o}, read: func(found []pair, record []any, _ []rdf.Term) ([]pair, error) {
		var err error
		if sources.labels != noColumn {
			found, err = appendNames(found, m.labelPredicate, record[sources.labels], labelTerm)
			if err != nil {
				return nil, err
			}
		}
		for _, source := range sources.named {
			value, err := valueIn(record[source.column], sources.tagged)
			if err == nil {
				found, err = appendValues(found, source.predicate, value)
			}
			if err != nil {
				return nil, err
			}
		}
		if sources.all != noColumn {
			properties, ok := record[sources.all].(map[string]any)
			if !ok {
				return nil, errRecord
			}
			// Sorting lets OFFSET and LIMIT page through the same order each time.
			for _, name := range slices.Sorted(maps.Keys(properties)) {
				found, err = appendValues(found, propertyTerm(name), properties[name])
				if err != nil {
					return nil, err
				}
			}
		}
		return withoutRepeats(found), nil
	}}
}

// remembered is termOf with a memory, for one goroutine.
func (n naming) remembered() func(name string) rdf.Term {
	terms := map[string]rdf.Term{}
	return func(name string) rdf.Term {
		term, known := terms[name]
		if !known {
			term = n.termOf(name)
			terms[name] = term
		}
		return term
	}
}

// elements yields each element of a list, or any other value itself. Null has none.
func elements(value any) iter.Seq[any] {
	return func(yield func(any) bool) {
		if list, ok := value.([]any); ok {
			slices.Values(list)(yield)
		} else if value != nil {
			yield(value)
		}
	}
}

func appendNames(found []pair, predicate rdf.Term, names any, termOf func(string) rdf.Term) ([]pair, error) {
	for element := range elements(names) {
		name, ok := element.(string)
		if !ok {
			return nil, errRecord
		}
		if term := termOf(name); !term.IsZero() {
			found = append(found, pair{predicate, term})
		}
	}
	return found, nil
}

func appendValues(found []pair, predicate rdf.Term, value any) ([]pair, error) {
	if predicate.IsZero() {
		return found, nil
	}
	for element := range elements(value) {
		literal, err := literalOf(element)
		if err != nil {
			return nil, err
		}
		found = append(found, pair{predicate, literal})
	}
	return found, nil
}

func withoutRepeats(pairs []pair) []pair {
	if len(pairs) < 2 {
		return pairs
	}
	seen := make(map[pair]bool, len(pairs))
	return slices.DeleteFunc(pairs, func(p pair) bool {
		repeated := seen[p]
		seen[p] = true
		return repeated
	})
}
