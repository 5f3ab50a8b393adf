package lpg

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

// pattern is a basic graph pattern under filters and modifiers, with a numbered slot for each of its terms.
type pattern struct {
	slots   []slot
	slotOf  map[rdf.Term]int
	triples [][3]int
	filters []algebra.Expr
	// visible are the bound variables that projections leave, and distinct, if isDistinct is set, those beneath DISTINCT.
	visible, distinct algebra.Vars
	isDistinct        bool
	slice             *algebra.Slice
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
	// parts are the slots of the subject, predicate and object of a triple term.
	parts []int
}

func (s *slot) isConstant() bool {
	return !s.term.IsZero() && !s.term.IsVariable() && !s.term.IsTriple()
}

// newPattern reports false for algebra that has no translation.
func newPattern(op algebra.Op) (*pattern, bool) {
	p := &pattern{slotOf: map[rdf.Term]int{}, visible: algebra.Certain(op)}
	op = withoutProjections(op)
	if slice, ok := op.(*algebra.Slice); ok {
		p.slice, op = slice, withoutProjections(slice.Input)
	}
	if distinct, ok := op.(*algebra.Distinct); ok {
		p.isDistinct, p.distinct, op = true, algebra.Certain(distinct), withoutProjections(distinct.Input)
	}
	for filter, ok := op.(*algebra.Filter); ok; filter, ok = op.(*algebra.Filter) {
		p.filters, op = append(p.filters, algebra.Conjuncts(filter.Condition)...), filter.Input
	}
	bgp, ok := op.(*algebra.BGP)
	if !ok || len(bgp.Patterns) == 0 || slices.ContainsFunc(p.filters, needsEngine) {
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
	p.want(p.distinct)
	for _, filter := range p.filters {
		p.want(algebra.ExprVars(filter))
		if name, terms := allowedTerms(filter); terms != nil && p.index(name) >= 0 {
			p.restrict(p.index(name), terms, false)
		}
	}
	return p, true
}

func withoutProjections(op algebra.Op) algebra.Op {
	for project, ok := op.(*algebra.Project); ok; project, ok = op.(*algebra.Project) {
		op = project.Input
	}
	return op
}

// needsEngine reports whether a condition rests on more than its row.
func needsEngine(condition algebra.Expr) bool {
	for part := range algebra.Parts(condition) {
		if _, ok := part.(*algebra.Exists); ok {
			return true
		}
	}
	return expr.Volatile(condition)
}

func (p *pattern) addAll(triple rdf.Triple) []int {
	return []int{p.add(triple.Subject), p.add(triple.Predicate), p.add(triple.Object)}
}

func (p *pattern) add(term rdf.Term) int {
	if i, known := p.slotOf[term]; known {
		return i
	}
	s := slot{term: term}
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
	among, seen := make([]rdf.Term, 0, len(terms)), make(map[rdf.Term]bool, len(terms))
	for _, term := range terms {
		if !seen[term] && (s.among == nil || slices.Contains(s.among, term)) {
			among = append(among, term)
		}
		seen[term] = true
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
		if call.Name != "SAMETERM" && slices.ContainsFunc(terms, func(t rdf.Term) bool { return !t.IsIRI() && t.Datatype() != rdf.XSDString }) {
			return "", nil
		}
	}
	return name, terms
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
