package sparql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Virtuoso's SUM, MIN and MAX are SQL's. They skip unbound values, add booleans, let integers overflow, and compare
// terms of different types in an order of their own. Over values of one type they are right.
//
// So each group is split by the class of the values that it aggregates, and the engine merges the partial rows. Most
// columns have a single class, and give one row a group. Solutions with a value of no known class are fetched by a
// second request, and become a partial row each.

// The classes of value. That of a language-tagged string is "@" and its tag.
const (
	classUnbound = "unbound"
	// classSmallInteger can be added two billion times without overflow. Other integers are added as decimals.
	classSmallInteger = "small"
	classInteger      = "integer"
	classDecimal      = "decimal"
	classDouble       = "double"
	classFloat        = "float"
	classIRI          = "iri"
	classString       = "string"
	// classMoment is followed by the type, and by whether there is a time zone.
	classMoment = "moment"
	classOther  = "other"

	smallIntegerBound = 4_000_000_000
)

// asSplittableGroup returns nil unless the pattern groups a portable one, with aggregates that can be merged.
func asSplittableGroup(pattern algebra.Op) *algebra.Group {
	group, ok := pattern.(*algebra.Group)
	if !ok || groupsAnyObject(group) || !isPortable(group.Input) {
		return nil
	}
	possible := algebra.Possible(group.Input)
	for _, a := range group.Aggregates {
		merges := !a.Distinct && slices.Contains([]string{"COUNT", "SUM", "MIN", "MAX"}, a.Name)
		if !merges || len(a.Args) > 0 && !possible.Has(variableOf(a.Args[0])) {
			return nil
		}
	}
	return group
}

// splitGroup is a group whose solutions are also grouped by the classes of their values.
type splitGroup struct {
	*algebra.Group
	// classified is the input, with a variable for each class.
	classified algebra.Op
	// classVars are those variables. classOf finds one by the variable whose class it holds.
	classVars []string
	classOf   map[string]string
}

func split(group *algebra.Group, others []string) *splitGroup {
	s := &splitGroup{Group: group, classified: subquery(group.Input), classOf: map[string]string{}}
	names, certain := namesBeside(group, others...), algebra.Certain(group.Input)
	for _, a := range group.Aggregates {
		if a.Name == "COUNT" || s.classOf[variableOf(a.Args[0])] != "" {
			continue
		}
		name := variableOf(a.Args[0])
		isAdded := slices.ContainsFunc(group.Aggregates, func(other algebra.Aggregate) bool {
			return other.Name == "SUM" && variableOf(other.Args[0]) == name
		})
		class := classify(a.Args[0], isAdded)
		if !certain.Has(name) {
			class = cases(isBound(a.Args[0]), class, str(classUnbound))
		}
		s.classOf[name] = names.fresh("class")
		s.classVars = append(s.classVars, s.classOf[name])
		class = algebra.Apply("COALESCE", class, str(classOther))
		s.classified = &algebra.Extend{Input: s.classified, Var: s.classOf[name], Expr: class}
	}
	return s
}

func isSmall(v algebra.Expr) algebra.Expr {
	return algebra.And(algebra.Apply(">", v, integer(-smallIntegerBound)), algebra.Apply("<", v, integer(smallIntegerBound)))
}

// classify returns the class of a bound variable. The cheap tests come first.
func classify(v algebra.Expr, isAdded bool) algebra.Expr {
	float := classFloat
	if isAdded {
		float = classOther // The store would round after each addition.
	}
	tag := algebra.Apply("LANG", v)
	hasUsualYear := algebra.Apply("REGEX", algebra.Apply("STR", v), str("^[0-9]{4}-"))
	zone := cases(algebra.Apply("REGEX", algebra.Apply("STR", v), str("(Z|[+-][0-9]{2}:[0-9]{2})$")), str(" zoned"), str(""))
	moment := algebra.Apply("CONCAT", str(classMoment), algebra.Apply("STR", algebra.Apply("DATATYPE", v)), zone)
	return cases(
		storedAs(v, storedInteger), cases(isSmall(v), str(classSmallInteger), str(classInteger)),
		storedAs(v, storedDecimal), str(classDecimal),
		storedAs(v, storedDouble), str(classDouble),
		storedAs(v, storedFloat), str(float),
		storedAs(v, storedMoment), cases(hasUsualYear, moment, str(classOther)),
		algebra.Apply("ISNUMERIC", v), cases(hasType(v, integerTypes...), str(classInteger), str(classOther)),
		algebra.Apply("ISBLANK", v), str(classOther),
		algebra.Apply("ISIRI", v), str(classIRI),
		algebra.Apply("!=", tag, str("")), algebra.Apply("CONCAT", str("@"), tag),
		hasType(v, "string"), str(classString),
		str(classOther),
	)
}

// grouped returns the pattern that aggregates each class by itself.
func (s *splitGroup) grouped() algebra.Op {
	aggregates, certain := slices.Clone(s.Aggregates), algebra.Certain(s.Input)
	for i, a := range aggregates {
		if a.Name == "COUNT" {
			// Over a subquery, the store may count unbound values too.
			if len(a.Args) > 0 && !certain.Has(variableOf(a.Args[0])) {
				aggregates[i].Name, aggregates[i].Args = "SUM", []algebra.Expr{cases(isBound(a.Args[0]), integer(1), integer(0))}
			}
			continue
		}
		v := a.Args[0]
		isNumber := algebra.Apply("ISNUMERIC", v)
		// Text is compared as text, since the store would compare its internal ids.
		value := cases(isNumber, v, storedAs(v, storedMoment), v, algebra.Apply("STR", v))
		if a.Name == "SUM" {
			value = cases(
				storedAs(v, storedInteger), cases(isSmall(v), v, cast(v, rdf.XSDDecimal)),
				storedAs(v, storedDecimal, storedDouble), v,
				isNumber, cases(hasType(v, integerTypes...), cast(v, rdf.XSDDecimal), integer(0)),
				integer(0),
			)
		}
		aggregates[i].Args = []algebra.Expr{value}
	}
	return &algebra.Group{Input: s.classified, Keys: slices.Concat(s.Keys, s.classVars), Aggregates: aggregates}
}

// unclassified returns the pattern of the solutions that the store cannot aggregate.
func (s *splitGroup) unclassified() algebra.Op {
	condition := equal(algebra.Var(s.classVars[0]), classOther)
	for _, name := range s.classVars[1:] {
		condition = algebra.Apply("||", condition, equal(algebra.Var(name), classOther))
	}
	return algebra.FilterOf(s.classified, condition)
}

// evaluateSplit sends out the partial rows of a group.
func (m *Member) evaluateSplit(ctx context.Context, group *algebra.Group, request members.Request, out members.Sink) error {
	s := split(group, request.Vars)
	wanted, partial := request.Vars, make([]rdf.Term, len(request.Vars))
	// emit sends the partial row for a row of the reply, with the aggregates that compute gives.
	emit := func(row namedRow, compute func(algebra.Aggregate, namedRow) (rdf.Term, error)) (err error) {
		for i, name := range wanted {
			partial[i] = rdf.Term{}
			at := slices.IndexFunc(s.Aggregates, func(a algebra.Aggregate) bool { return a.Var == name })
			if at >= 0 {
				partial[i], err = compute(s.Aggregates[at], row)
			} else if slices.Contains(s.Keys, name) {
				partial[i] = row.get(name)
			}
			if err != nil {
				return err
			}
		}
		return out.Row(partial)
	}

	hasOthers := false
	request.Pattern = s.grouped()
	request.Vars = algebra.Possible(request.Pattern)
	sink := m.sinkFor(ctx, namedSink{out, request.Vars, func(row namedRow) error {
		if slices.ContainsFunc(s.classVars, func(name string) bool { return row.get(name).Value() == classOther }) {
			hasOthers = true
			return nil
		}
		return emit(row, s.ofClass)
	}})
	if err := m.evaluateExactly(ctx, request, sink); err != nil || !hasOthers {
		return err
	}

	// Virtuoso keeps its blank node labels from one reply to the next, so both count as one response.
	request.Pattern, request.Vars = s.unclassified(), s.Keys
	for _, e := range algebra.Exprs(group) {
		request.Vars = algebra.Vars(request.Vars).With(variableOf(e))
	}
	request.Vars = algebra.Vars(request.Vars).Only(algebra.Possible(group.Input))
	sink.Sink = namedSink{out, request.Vars, func(row namedRow) error { return emit(row, ofSolution) }}
	return m.evaluateExactly(ctx, request, sink)
}

// ofClass returns an aggregate over values of one class, from what the store computed. An error is the zero Term.
func (s *splitGroup) ofClass(a algebra.Aggregate, row namedRow) (rdf.Term, error) {
	computed := row.get(a.Var)
	if a.Name == "COUNT" {
		return cmp.Or(computed, integerTerm(0)), nil // The store has no sum for no solutions.
	}
	class := row.get(s.classOf[variableOf(a.Args[0])]).Value()
	sumType, isNumber := sumTypes[class]
	switch {
	case class == classUnbound, a.Name == "SUM" && !isNumber:
		return rdf.Term{}, nil
	case class == "" || computed.IsZero():
		return rdf.Term{}, fmt.Errorf("a group in the reply lacks its %s", a.Name)
	case a.Name == "SUM":
		return rdf.Literal(computed.Value(), sumType), nil
	case class == classIRI:
		return rdf.IRI(computed.Value()), nil
	case strings.HasPrefix(class, "@"):
		return rdf.LangString(computed.Value(), class[1:]), nil
	}
	return computed, nil
}

var sumTypes = map[string]string{
	classSmallInteger: rdf.XSDInteger, classInteger: rdf.XSDInteger,
	classDecimal: rdf.XSDDecimal, classDouble: rdf.XSDDouble,
}

// ofSolution returns an aggregate over a single solution.
func ofSolution(a algebra.Aggregate, row namedRow) (rdf.Term, error) {
	var value rdf.Term
	if len(a.Args) > 0 {
		value = row.get(variableOf(a.Args[0]))
	}
	switch {
	case a.Name == "COUNT" && len(a.Args) > 0 && value.IsZero():
		return integerTerm(0), nil
	case a.Name == "COUNT":
		return integerTerm(1), nil
	case a.Name == "SUM" && !numberOf(value).Valid():
		return rdf.Term{}, nil
	}
	return value, nil
}

// namedRow is a row with the names of its columns.
type namedRow struct {
	columns []string
	terms   []rdf.Term
}

func (r namedRow) get(name string) rdf.Term {
	if i := slices.Index(r.columns, name); i >= 0 {
		return r.terms[i]
	}
	return rdf.Term{}
}

// namedSink gives rows to a function, and the ends of responses to the sink inside it.
type namedSink struct {
	members.Sink
	columns []string
	row     func(namedRow) error
}

func (s namedSink) Row(terms []rdf.Term) error { return s.row(namedRow{s.columns, terms}) }
