package unfold

import (
	"fmt"
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
	"github.com/fedquery/fedquery/wrappers/rml"
)

// Restriction is met by a row in which some value of a reference compares with one of Values as Comparison says.
type Restriction struct {
	Reference string
	// Comparison is =, <, <=, > or >=, with the row's value on its left.
	Comparison string
	// Datatype is that as which the two compare, once the mapping has read the row's value in its spelling. If it is
	// "", the two must be the same text.
	Datatype string
	// Values are lexical forms. For keys that are yet to come there are none.
	Values []string
	// Var is the variable whose keys the values stand for, or "".
	Var string
}

func (r Restriction) String() string {
	switch {
	case r.Var != "":
		return fmt.Sprintf("%s is in the keys of ?%s", r.Reference, r.Var)
	case len(r.Values) == 1:
		return fmt.Sprintf("%s %s %.80q", r.Reference, r.Comparison, r.Values[0])
	}
	return fmt.Sprintf("%s is one of %d values", r.Reference, len(r.Values))
}

// bound is what a constant, keys or a filter say of a term.
type bound struct {
	comparison string
	// terms is nil for keys that are yet to come.
	terms []rdf.Term
	// byValue is set for a filter, to which 1 and 1.0 are equal.
	byValue bool
	keyVar  string
}

// restrict finds the reading's restrictions, and reports whether it can have a wanted subject.
func (r *Reading) restrict(star *Star, wanted keys, rules map[*rml.Rule]starRule) (possible bool) {
	r.OfSubject, possible = restrictionsOf(r.Subject, r.subject, star.bounds(star.Subject, wanted))
	r.OfArm = make([][]Restriction, len(star.Arms))
	for i, arm := range star.Arms {
		if arm.Optional || len(r.Rules[i]) != 1 || r.Rules[i][0].Parent != nil {
			continue
		}
		rule := rules[r.Rules[i][0]]
		r.OfArm[i], _ = restrictionsOf(rule.Object, rule.forms[2], star.bounds(arm.Object, wanted))
	}
	return possible
}

// bounds returns what holds in every solution for a term of an arm that is not optional.
func (s *Star) bounds(term rdf.Term, wanted keys) (bounds []bound) {
	if !term.IsVariable() {
		return []bound{{comparison: "=", terms: []rdf.Term{term}}}
	}
	if terms, keyed := wanted[term.Value()]; keyed {
		bounds = append(bounds, bound{comparison: "=", terms: terms, keyVar: term.Value()})
	}
	for _, step := range s.Steps {
		for _, filter := range step.Filters {
			if comparison, terms, ok := expr.BoundOf(filter, term); ok {
				bounds = append(bounds, bound{comparison: comparison, terms: terms, byValue: true})
			}
		}
	}
	return bounds
}

// restrictionsOf turns the bounds of a term into those of cells. It reports false if no row can meet them.
func restrictionsOf(m *rml.TermMap, f *form, bounds []bound) (restrictions []Restriction, possible bool) {
	for _, b := range bounds {
		switch {
		case m.Computed, f != nil && (f.row || f.kind == rdf.KindLiteral):
		case f == nil && m.Texts == nil:
			if restriction, ok := b.ofLiteral(m); ok {
				restrictions = append(restrictions, restriction)
			}
		case f != nil && b.comparison == "=":
			found, ok := b.ofForm(*f)
			if !ok {
				return nil, false
			}
			restrictions = append(restrictions, found...)
		}
	}
	return restrictions, true
}

// ofForm matches the terms against a template, or against a reference that gives IRIs or blank nodes.
func (b bound) ofForm(f form) (restrictions []Restriction, possible bool) {
	conditions := slices.DeleteFunc(mapped(b.terms, f.match), func(e *Expr) bool { return e == never })
	for _, column := range f.values {
		if texts, ok := textsOf(&Expr{Op: Or, Args: conditions}, column); ok {
			slices.Sort(texts)
			restrictions = append(restrictions,
				Restriction{Reference: column.Column().Name, Comparison: "=", Values: slices.Compact(texts), Var: b.keyVar})
		}
	}
	return restrictions, len(conditions) > 0 || b.terms == nil
}

// textsOf returns the only texts that a column can have where a condition holds, if it names them.
func textsOf(condition, column *Expr) (texts []string, ok bool) {
	switch at := indexOf(condition.Args, column); {
	case condition.Op == Equal && at == 0 && condition.Args[1].Op == Constant:
		return []string{condition.Args[1].Text}, true
	case condition.Op == In && at >= 0:
		return mapped(condition.Tuples, func(tuple []string) string { return tuple[at] }), true
	case condition.Op == And:
		for _, arg := range condition.Args {
			if texts, ok := textsOf(arg, column); ok {
				return texts, true
			}
		}
	case condition.Op == Or:
		for _, arg := range condition.Args {
			more, ok := textsOf(arg, column)
			if !ok {
				return nil, false
			}
			texts = append(texts, more...)
		}
		return texts, true
	}
	return nil, false
}

// ofLiteral restricts the reference that a literal is made of.
func (b bound) ofLiteral(m *rml.TermMap) (r Restriction, ok bool) {
	r = Restriction{Reference: m.References[0], Comparison: b.comparison, Var: b.keyVar}
	literals := slices.DeleteFunc(slices.Clone(b.terms), func(term rdf.Term) bool { return !term.IsLiteral() })
	if m.Datatype != nil && m.Datatype.Constant.IsZero() || len(literals) == 0 && b.terms != nil {
		return r, false
	}
	r.Values = mapped(literals, rdf.Term.Value)
	slices.Sort(r.Values)
	r.Values = slices.Compact(r.Values)
	isText := func(term rdf.Term) bool { return term.Datatype() == rdf.XSDString || term.Language() != "" }
	asWritten := m.Datatype == nil || m.Datatype.Constant.Value() == rdf.XSDString
	switch {
	case asWritten && b.comparison == "=" && (!b.byValue || all(literals, isText)):
		return r, true
	case m.Datatype != nil:
		r.Datatype = m.Datatype.Constant.Value()
	default:
		// The value keeps the datatype that it has in the source, and only one that suits the constant can pass.
		r.Datatype = literals[0].Datatype()
		if xsd.KindOf(xsdName(r.Datatype)) != xsd.NoNumber {
			r.Datatype = rdf.XSDDecimal
		}
	}
	return r, m.Language == nil && all(literals, func(term rdf.Term) bool { return comparesAs(term, r.Datatype) })
}

// comparesAs reports whether comparing with a constant is the same as comparing with its text under a datatype.
func comparesAs(constant rdf.Term, datatype string) bool {
	kind := xsd.KindOf(xsdName(datatype))
	number := xsd.ParseNumber(constant.Value(), xsdName(constant.Datatype()))
	if kind == xsd.NoNumber {
		return constant.Datatype() == datatype
	}
	return number.Valid() && number.Kind() <= kind && number.Kind() != xsd.Float
}
