package lpg

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
)

// sorts is a set of the things that a slot may stand for.
type sorts uint8

const (
	aNode sorts = 1 << iota
	anEdge
	aStatement
	aLiteral
	aName // the IRI of a label or a predicate

	anything = aNode | anEdge | aStatement | aLiteral | aName
)

// form is what a triple pattern is taken to match.
type form uint8

const (
	ofNode  form = iota // a label or a property of a node
	ofEdge              // a property of an edge
	link                // the triple that edges assert, once for all parallel edges
	reified             // rdf:reifies, from one edge to its triple
)

// atom is a triple pattern in one form.
type atom struct {
	form form
	// s, p and o are slots. In the reified form they are those of the edge's triple, and outer those of the pattern.
	s, p, o int
	outer   [3]int
	// names are the properties or edge types that the predicate stands for, unless anyName is set.
	names   []string
	anyName bool
	// label is set if the predicate may be the label predicate.
	label bool
	needs []need
}

type need struct {
	slot  int
	sorts sorts
}

func (a *atom) isEdge() bool { return a.form == link || a.form == reified }

// reading has an atom for each triple pattern.
type reading []atom

const (
	// maxReadings bounds the branches of a query, and maxTries the search for them.
	maxReadings = 256
	maxTries    = 20_000
	// maxNames is the most properties that one triple pattern reads by name.
	maxNames = 8
)

// readings returns the consistent readings of a pattern, or false if there are too many. The schema may be nil.
func (m *Mapping) readings(p *pattern, schema *Schema) (all []reading, ok bool) {
	choices := make([][]atom, len(p.triples))
	for i, triple := range p.triples {
		choices[i] = m.atoms(p, triple, schema)
		if len(choices[i]) == 0 {
			return nil, true
		}
	}
	tries := 0
	var extend func(chosen reading, possible []sorts) bool
	extend = func(chosen reading, possible []sorts) bool {
		if len(chosen) == len(choices) {
			all = append(all, slices.Clone(chosen))
			return len(all) <= maxReadings
		}
		for _, a := range choices[len(chosen)] {
			narrowed, fits := slices.Clone(possible), true
			for _, need := range a.needs {
				narrowed[need.slot] &= need.sorts
				fits = fits && narrowed[need.slot] != 0
			}
			tries++
			if tries > maxTries || fits && !extend(append(chosen, a), narrowed) {
				return false
			}
		}
		return true
	}
	possible := make([]sorts, len(p.slots))
	for i := range p.slots {
		possible[i] = m.sortsOf(&p.slots[i])
	}
	ok = extend(nil, possible)
	return all, ok
}

func (m *Mapping) sortsOf(s *slot) (found sorts) {
	switch {
	case s.term.IsTriple():
		return aStatement
	case s.among == nil:
		return anything
	}
	for _, term := range s.among {
		switch term.Kind() {
		case rdf.KindLiteral:
			found |= aLiteral
		case rdf.KindTriple:
			found |= aStatement
		case rdf.KindIRI:
			found |= aName
		default:
			if _, isEdge := findID(term, rdf.KindBlank, edgeMark); isEdge {
				found |= anEdge
			}
		}
		if found&aNode == 0 {
			if _, _, isNode := m.findNode(term); isNode {
				found |= aNode
			}
		}
	}
	return found
}

// atoms returns the forms that a triple pattern's predicate allows.
func (m *Mapping) atoms(p *pattern, triple [3]int, schema *Schema) (atoms []atom) {
	name := aName
	if m.namesMayBeNodes() {
		name |= aNode
	}
	named := func(f form, slots []int, subject, object sorts) atom {
		a := atom{form: f, s: slots[0], p: slots[1], o: slots[2], outer: triple}
		a.anyName = p.slots[a.p].among == nil
		a.needs = []need{{a.o, object}, {a.s, subject}, {a.p, name}}
		if a.isEdge() {
			a.names = m.types.namesOf(p.slots[a.p].among...)
		} else {
			a.names = m.properties.namesOf(p.slots[a.p].among...)
		}
		if schema != nil {
			a.names = slices.DeleteFunc(a.names, func(name string) bool {
				return a.isEdge() && !schema.Has(Type, name) || !a.isEdge() && !schema.Has(Property, name)
			})
		}
		if !a.isEdge() && len(a.names) > maxNames {
			a.names, a.anyName = nil, true
		}
		return a
	}
	hasNames := func(a atom) bool { return a.anyName || len(a.names) > 0 }
	mayBe := func(term rdf.Term) bool {
		among := p.slots[triple[1]].among
		return among == nil || slices.Contains(among, term)
	}

	object := &p.slots[triple[2]]
	node, edge := named(ofNode, triple[:], aNode, aLiteral), named(ofEdge, triple[:], anEdge, aLiteral)
	if values, complete := valuesOf(object.among); object.among != nil && complete && len(values) == 0 {
		node.names, node.anyName, edge.names, edge.anyName = nil, false, nil, false
	}
	if mayBe(m.labelPredicate) && (object.among == nil || len(m.labels.namesOf(object.among...)) > 0) {
		node.label = true
		node.needs[0].sorts |= name
	}
	if node.label || hasNames(node) {
		atoms = append(atoms, node)
	}
	if hasNames(edge) {
		atoms = append(atoms, edge)
	}
	if a := named(link, triple[:], aNode, aNode); hasNames(a) {
		atoms = append(atoms, a)
	}
	if object.parts != nil && mayBe(rdf.IRI(rdf.RDFReifies)) {
		if a := named(reified, object.parts, aNode, aNode); hasNames(a) {
			a.needs = append(a.needs, need{triple[0], anEdge}, need{triple[1], name}, need{triple[2], aStatement})
			atoms = append(atoms, a)
		}
	}
	return atoms
}

// isConnected reports whether edges hold a reading's nodes together, apart from parts that start at a constant.
// Neo4j would match other parts as a cross product, even if they share a value, while the engine joins them by hashing.
func (r reading) isConnected(p *pattern) bool {
	part := make([]int, len(p.slots))
	for i := range part {
		part[i] = i
	}
	merge := func(a, b int) {
		from, to := part[a], part[b]
		for i := range part {
			if part[i] == from {
				part[i] = to
			}
		}
	}
	for _, a := range r {
		if a.isEdge() {
			merge(a.s, a.o)
			merge(a.outer[0], a.o)
		}
	}
	loose := map[int]bool{}
	for _, a := range r {
		loose[part[a.s]] = true
	}
	for i := range p.slots {
		if p.slots[i].isConstant() {
			delete(loose, part[i])
		}
	}
	return len(loose) <= 1
}
