package lpg

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// pattern is a basic graph pattern under filters and modifiers, with a numbered slot for each of its terms.
type pattern struct {
	slots   []slot
	slotOf  map[rdf.Term]int
	triples [][3]int
	// filters are the conjuncts of all filters, the outermost first.
	filters []algebra.Expr
	// visible are the bound variables that projections leave.
	visible algebra.Vars
	// table, unless nil, is a column of IRIs that is joined beneath the order.
	table *algebra.Values
	modifiers
}

// slot is a variable, a constant, a triple term, or a part of the triple term that a variable may stand for.
type slot struct {
	// term is zero for such a part.
	term rdf.Term
	// among, unless nil, holds every term that the slot can have in a solution.
	among []rdf.Term
	// keyed is set if among comes from the keys of a join.
	keyed bool
	// wanted is set if the slot's term is needed beyond matching.
	wanted bool
	// allowed, unless nil, holds the terms that the filters leave to the slot.
	allowed map[rdf.Term]bool
	// uses counts the slot's places in the triple patterns.
	uses int
	// parts are the slots of the subject, predicate and object of a triple term.
	parts []int
}

func (s *slot) isConstant() bool {
	return !s.term.IsZero() && !s.term.IsVariable() && !s.term.IsTriple()
}

// newPattern reports false for algebra that has no translation.
func newPattern(op algebra.Op) (*pattern, bool) {
	p := &pattern{slotOf: map[rdf.Term]int{}, visible: algebra.Certain(op)}
	op, ok := p.readModifiers(op)
	if !ok {
		return nil, false
	}
	if p.order != nil {
		p.table, op = splitTable(op)
	}
	for filter, ok := op.(*algebra.Filter); ok; filter, ok = op.(*algebra.Filter) {
		p.filters, op = append(p.filters, algebra.Conjuncts(filter.Condition)...), filter.Input
	}
	bgp, ok := op.(*algebra.BGP)
	if !ok || len(bgp.Patterns) == 0 {
		return nil, false
	}
	for _, triple := range bgp.Patterns {
		if slots := [3]int(p.addAll(triple)); !slices.Contains(p.triples, slots) {
			p.triples = append(p.triples, slots)
		}
	}
	for _, triple := range p.triples {
		if object := triple[2]; p.slots[object].term.IsVariable() && p.slots[object].parts == nil {
			first := len(p.slots)
			p.slots = append(p.slots, slot{}, slot{}, slot{})
			p.slots[object].parts = []int{first, first + 1, first + 2}
		}
	}
	p.want(p.neededVars())
	for _, filter := range p.filters {
		if name, terms := allowedTerms(filter); terms != nil && p.index(name) >= 0 {
			p.allow(name, terms)
		}
	}
	if p.table != nil {
		if p.index(p.table.Vars[0]) < 0 {
			return nil, false
		}
		p.allow(p.table.Vars[0], slices.Concat(p.table.Rows...))
	}
	return p, true
}

// splitTable takes a column of different IRIs off a join, which is how the keys of a join get beneath a limit.
func splitTable(op algebra.Op) (table *algebra.Values, rest algebra.Op) {
	join, ok := op.(*algebra.Join)
	if !ok || len(join.Inputs) != 2 {
		return nil, op
	}
	table, ok = join.Inputs[0].(*algebra.Values)
	if !ok || len(table.Vars) != 1 {
		return nil, op
	}
	terms := slices.Concat(table.Rows...)
	if len(setOf(terms)) < len(terms) || slices.ContainsFunc(terms, func(t rdf.Term) bool { return !t.IsIRI() }) {
		return nil, op
	}
	return table, join.Inputs[1]
}

// allow makes a variable match as a constant does, only with several terms.
func (p *pattern) allow(name string, terms []rdf.Term) {
	i := p.index(name)
	p.restrict(i, terms, false)
	p.slots[i].allowed = setOf(p.slots[i].among)
}

func setOf(terms []rdf.Term) map[rdf.Term]bool {
	set := make(map[rdf.Term]bool, len(terms))
	for _, term := range terms {
		set[term] = true
	}
	return set
}

func (p *pattern) addAll(triple rdf.Triple) []int {
	return []int{p.add(triple.Subject), p.add(triple.Predicate), p.add(triple.Object)}
}

func (p *pattern) add(term rdf.Term) int {
	if i, known := p.slotOf[term]; known {
		p.slots[i].uses++
		return i
	}
	s := slot{term: term, uses: 1}
	if term.IsTriple() {
		s.parts = p.addAll(term.Triple())
	} else if s.isConstant() {
		s.among = []rdf.Term{term}
	}
	p.slotOf[term] = len(p.slots)
	p.slots = append(p.slots, s)
	return len(p.slots) - 1
}

// index returns the slot of a variable, or -1.
func (p *pattern) index(name string) int {
	if i, known := p.slotOf[rdf.Variable(name)]; known {
		return i
	}
	return -1
}

func (p *pattern) want(names []string) {
	for _, name := range names {
		if i := p.index(name); i >= 0 {
			p.slots[i].wanted = true
			for _, part := range p.slots[i].parts {
				p.slots[part].wanted = true
			}
		}
	}
}

// restrict narrows a slot to those of its terms that are among these.
func (p *pattern) restrict(i int, terms []rdf.Term, keyed bool) {
	s := &p.slots[i]
	left := setOf(terms)
	if s.among != nil {
		terms = s.among
	}
	among := make([]rdf.Term, 0, len(left))
	for _, term := range terms {
		if left[term] {
			among = append(among, term)
			delete(left, term)
		}
	}
	s.among, s.keyed = among, keyed
	for position, part := range s.parts {
		var parts []rdf.Term
		for _, term := range among {
			if term.IsTriple() {
				parts = append(parts, term.Triple().Terms()[position])
			}
		}
		p.restrict(part, parts, keyed)
	}
}

// allowedTerms finds conditions that hold only if a variable is one of some terms. For IRIs and strings, = is
// sameTerm; for numbers it is not, since 1 = 1.0.
func allowedTerms(condition algebra.Expr) (name string, terms []rdf.Term) {
	call, ok := condition.(*algebra.Call)
	if !ok {
		return "", nil
	}
	switch call.Name {
	case "||":
		for i, arg := range call.Args {
			other, more := allowedTerms(arg)
			if more == nil || i > 0 && other != name {
				return "", nil
			}
			name, terms = other, append(terms, more...)
		}
	case "=", "IN", "SAMETERM":
		name, terms, _ = operands(call)
		if slices.ContainsFunc(terms, rdf.Term.IsTriple) ||
			call.Name != "SAMETERM" && slices.ContainsFunc(terms, hasEquals) {
			return "", nil
		}
	}
	return name, terms
}

// hasEquals reports whether a literal may have the value of another.
func hasEquals(term rdf.Term) bool {
	return term.IsLiteral() && term.Datatype() != rdf.XSDString
}

// operands splits a call on one variable and constants. The variable comes first or, if swapped is set, second of two.
func operands(call *algebra.Call) (name string, constants []rdf.Term, swapped bool) {
	for i, arg := range call.Args {
		term, ok := arg.(*algebra.Term)
		switch {
		case ok && !term.Term.IsVariable():
			constants = append(constants, term.Term)
		case ok && name == "" && (i == 0 || len(call.Args) == 2):
			name, swapped = term.Term.Value(), i == 1
		default:
			return "", nil, false
		}
	}
	if name == "" {
		return "", nil, false
	}
	return name, constants, swapped
}
