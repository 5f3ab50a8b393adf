package webapi

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/fedquery/fedquery/internal/payload"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
	"github.com/fedquery/fedquery/wrappers/rml"
	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// This file turns what the unfolding says of the wanted rows into values of parameters.

// want has, for each filter of a route, the values of which a wanted item passes one, or nil.
type want [][]string

// pending starts a value that stands for the keys of a variable, which are yet to come.
const pending = "\x00"

func isPending(value string) bool { return strings.HasPrefix(value, pending) }

// wants returns a want for each kind of row that may match a star, with keys yet to come for some variables.
func (r *route) wants(star *unfold.Star, keyVars []string) (wants []want) {
	for _, reading := range slices.Concat(r.stars.Branches(star, members.Request{KeyVars: keyVars})...) {
		if hasDatatypes(reading, star) {
			wants = append(wants, r.wantOf(reading))
		}
	}
	return wants
}

// wantsOfKey is wants for one key. A blank node says nothing of a row but that it makes one.
func (r *route) wantsOfKey(star *unfold.Star, keyVars []string, key []rdf.Term) (wants []want) {
	blankSubject := false
	value := func(term rdf.Term) rdf.Term {
		at := slices.Index(keyVars, term.Value())
		if !term.IsVariable() || at < 0 {
			return term
		}
		if key[at].IsBlank() {
			blankSubject = blankSubject || term == star.Subject
			return term
		}
		return key[at]
	}
	keyed := &unfold.Star{Subject: value(star.Subject), Arms: slices.Clone(star.Arms), Steps: star.Steps}
	for i := range keyed.Arms {
		keyed.Arms[i].Triple = algebra.MapTriple(keyed.Arms[i].Triple, value)
	}
	for _, reading := range slices.Concat(r.stars.Branches(keyed, members.Request{})...) {
		if (!blankSubject || reading.Subject.Kind == rdf.KindBlank) && hasDatatypes(reading, keyed) {
			wants = append(wants, r.wantOf(reading))
		}
	}
	return wants
}

// hasDatatypes reports whether a reading can give literals of the datatypes that the star's constants have.
func hasDatatypes(reading *unfold.Reading, star *unfold.Star) bool {
	for i, arm := range star.Arms {
		if arm.Object.IsLiteral() && !slices.ContainsFunc(reading.Rules[i], func(rule *rml.Rule) bool {
			declared := rule.Object.Datatype
			return declared == nil || declared.Constant.IsZero() || declared.Constant.Value() == arm.Object.Datatype()
		}) {
			return false
		}
	}
	return true
}

func (r *route) wantOf(reading *unfold.Reading) want {
	w := make(want, len(r.filters))
	for i, f := range r.filters {
		if f.source != reading.Source || joinsItems(reading) && !f.parameter.Required {
			continue
		}
		for _, restriction := range slices.Concat(reading.OfSubject, slices.Concat(reading.OfArm...)) {
			// Two restrictions are not intersected, since a field may be a list that meets each with another value.
			if values := f.valuesFor(restriction); values != nil && (w[i] == nil || len(values) < len(w[i])) {
				w[i] = values
			}
		}
	}
	return w
}

// valuesFor returns the values with which the filter keeps all rows that meet a restriction, or nil.
func (f filter) valuesFor(restriction unfold.Restriction) []string {
	values := slices.Clone(restriction.Values)
	switch {
	case restriction.Reference != f.Reference, f.respelt:
		return nil
	case restriction.Comparison != "=" && (f.Comparison == "" || f.Comparison[0] != restriction.Comparison[0]):
		return nil
	case restriction.Var != "" && len(values) == 0:
		if len(f.Comparison) == 1 {
			return nil
		}
		return []string{pending + restriction.Var}
	case len(values) == 0, f.Comparison != "" && len(values) > 1:
		return nil
	}
	for i, value := range values {
		values[i] = plainSpelling(value, restriction.Datatype)
		// The API may hold 007 as a number or as a text.
		if f.Comparison == "" && values[i] != value && strings.Trim(value, "0123456789") == "" &&
			restriction.Datatype != rdf.XSDBoolean {
			values = append(values, value)
		}
		// A parameter that leaves its own value out must be given one beyond.
		if len(f.Comparison) == 1 && restriction.Comparison != f.Comparison {
			values[i] = beyond(values[i], restriction.Datatype, f.Comparison == "<")
		}
	}
	if slices.ContainsFunc(values, func(value string) bool { return !f.takes(value) }) {
		return nil
	}
	return values
}

func xsdName(datatype string) string { return strings.TrimPrefix(datatype, rdf.XSDNamespace) }

// plainSpelling writes 5.0 and +5 as 5, and the truth value 1 as true, as APIs expect them.
func plainSpelling(value, datatype string) string {
	kind := xsd.KindOf(xsdName(datatype))
	switch number := xsd.ParseNumber(value, "decimal"); {
	case kind != xsd.NoNumber && number.Valid():
		return number.Plain()
	case datatype == rdf.XSDBoolean && value == "1":
		return "true"
	case datatype == rdf.XSDBoolean && value == "0":
		return "false"
	}
	return value
}

// beyond returns a value a little above or below another, or "".
func beyond(value, datatype string, above bool) string {
	step := int64(-1)
	if above {
		step = 1
	}
	layout, unit := time.RFC3339Nano, time.Second
	switch name := xsdName(datatype); {
	case xsd.KindOf(name) != xsd.NoNumber:
		if n, whole := xsd.ParseNumber(value, "integer").Int(); whole && -1<<53 < n && n < 1<<53 {
			return xsd.FromInt(n + step).Plain()
		}
		return ""
	case name == "date":
		layout, unit = time.DateOnly, 24*time.Hour
	case name != "dateTime":
		return ""
	}
	moment, err := time.Parse(layout, value)
	if err != nil {
		return ""
	}
	return moment.Add(time.Duration(step) * unit).Format(layout)
}

// takes reports whether the API would read a value as it is meant. An empty one most often means none.
func (f filter) takes(value string) bool {
	return value != "" && !strings.ContainsFunc(value, unicode.IsControl) &&
		(f.MaxValues == 1 || !strings.Contains(value, cmp.Or(f.Separator, ",")))
}

// fits reports whether a value has the datatype that the description gives the parameter.
func (f filter) fits(value string) bool {
	switch name := xsdName(f.parameter.Datatype); {
	case isPending(value):
	case xsd.KindOf(name) != xsd.NoNumber:
		return xsd.ParseNumber(value, name).Valid()
	case name == "boolean":
		return value == "true" || value == "false"
	}
	return true
}

// arguments returns the values of a call's parameters.
func (r *route) arguments(call want) map[string]rdf.Term {
	arguments := map[string]rdf.Term{}
	for i, values := range call {
		f := r.filters[i]
		terms := make([]rdf.Term, len(values))
		for n, value := range values {
			terms[n] = f.term(value)
		}
		switch {
		case values == nil:
		case f.Separator != "":
			arguments[f.Parameter] = rdf.String(strings.Join(values, f.Separator))
		case f.MaxValues > 1:
			arguments[f.Parameter] = payload.List(terms)
		default:
			arguments[f.Parameter] = terms[0]
		}
	}
	return arguments
}

// Arguments returns the single values that a pattern gives to parameters, for a call that has the others from PARAMS.
func (m *Member) Arguments(pattern algebra.Op) (params []algebra.Param) {
	r, triples := m.route, pattern
	if filter, ok := pattern.(*algebra.Filter); ok {
		triples = filter.Input
	}
	star, ok := unfold.StarOf(pattern)
	if _, isBGP := triples.(*algebra.BGP); !ok || !isBGP || len(r.filters) == 0 || !r.answersByItem(star) {
		return nil
	}
	wants := r.wants(star, nil)
	for i, f := range r.filters {
		values := valuesAt(wants, i)
		if len(values) == 1 && f.fits(values[0]) && (f.MaxValues == 1 || r.template.body == nil) {
			params = append(params, algebra.Param{Name: f.Parameter, Value: f.term(values[0])})
		}
	}
	return params
}

func (f filter) term(value string) rdf.Term {
	return rdf.Literal(value, cmp.Or(f.parameter.Datatype, rdf.XSDString))
}
