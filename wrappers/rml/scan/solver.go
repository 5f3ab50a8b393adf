package scan

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// match is the predicate, object and graph of a triple that matches an arm.
type match [3]rdf.Term

const predicatePlace, objectPlace, graphPlace = 0, 1, 2

// triples are those of one subject.
type triples interface {
	subject() rdf.Term
	// matches returns each triple once that has an arm's constants and may have its keys.
	matches(arm int) ([]match, error)
}

// shortcuts returns for an arm nil, or a function that may know the arm's only object without finding its matches.
type shortcuts func(arm int) func() (rdf.Term, bool)

// solver finds the solutions of a star for one subject after another. It is not safe for concurrent use.
type solver struct {
	*evaluation
	of        triples
	solution  []rdf.Term
	first     func() error
	shortcuts shortcuts
	// sorted, unless nil, can turn a solution down before its subject is made.
	sorted *firstSorted
	// subjectSlot is negative if nothing reads the subject. It is filled before the first step, or after the last.
	subjectSlot  int
	subjectEarly bool
	// unmatched counts the OPTIONALs that have no match in the current solution.
	unmatched int
	failure   error
	// tried counts the matches of arms, whose product for one subject can be huge.
	tried uint
}

// newSolver returns a solver that gives emit each solution, in a slice that it goes on to change.
func (e *evaluation) newSolver(quick shortcuts, emit func(solution []rdf.Term) error) *solver {
	s := &solver{evaluation: e, shortcuts: quick, solution: make([]rdf.Term, len(e.vars)), subjectSlot: -1}
	if name := e.Subject.Value(); e.Subject.IsVariable() {
		s.subjectEarly = e.reads(e.Steps, name)
		if s.subjectEarly || e.needed.Has(name) {
			s.subjectSlot = e.slot(name)
		}
	}
	hasKey := e.keyTest()
	s.first = s.compile(e.Steps, func() error {
		if s.subjectSlot >= 0 && s.solution[s.subjectSlot].IsZero() {
			if s.sorted != nil && s.sorted.isPast(s.solution) {
				return nil
			}
			s.solution[s.subjectSlot] = s.of.subject()
		}
		if hasKey != nil && !hasKey(s.solution) {
			return nil
		}
		return emit(s.solution)
	})
	return s
}

// reads reports whether steps use a variable other than as the subject of arms.
func (e *evaluation) reads(steps []unfold.Step, name string) bool {
	mentions := func(x algebra.Expr) bool { return algebra.ExprVars(x).Has(name) }
	return slices.ContainsFunc(steps, func(step unfold.Step) bool {
		switch {
		case slices.ContainsFunc(step.Filters, mentions):
			return true
		case step.Arm >= 0:
			arm := e.Arms[step.Arm]
			return slices.Contains([]rdf.Term{arm.Predicate, arm.Object, arm.Graph}, rdf.Variable(name))
		case step.Optional != nil:
			return e.reads(step.Optional, name)
		}
		return mentions(step.Expr)
	})
}

// solve finds the solutions among the triples of one subject.
func (s *solver) solve(of triples) error {
	s.of = of
	if s.subjectEarly {
		s.solution[s.subjectSlot] = of.subject()
	} else if s.subjectSlot >= 0 {
		s.solution[s.subjectSlot] = rdf.Term{}
	}
	if err := s.first(); s.failure == nil {
		return err
	}
	return s.failure
}

// compile returns a function that calls next for each way in which steps extend the solution, and then restores it.
func (s *solver) compile(steps []unfold.Step, next func() error) func() error {
	for _, step := range slices.Backward(steps) {
		for _, filter := range slices.Backward(step.Filters) {
			next = s.filter(filter, next)
		}
		switch {
		case step.Arm >= 0:
			next = s.quickly(step.Arm, next, s.arm(step.Arm, next))
		case step.Optional != nil:
			next = s.optional(step.Optional, next)
		default:
			next = s.extend(s.slot(step.Var), step.Expr, next)
		}
	}
	return next
}

func (s *solver) filter(condition algebra.Expr, next func() error) func() error {
	env := s.environment()
	test, watch, slots := expr.CompileTest(condition, env), s.slips.filter(condition), s.slots(algebra.ExprVars(condition))
	isUnbound := func(slot int) bool { return slot < 0 || s.solution[slot].IsZero() }
	return func() error {
		passes, isError := test(s.solution)
		if !isError {
			watch.noteSuccess()
		} else if watch.needsCause() && !slices.ContainsFunc(slots, isUnbound) {
			watch.noteCause(expr.Cause(condition, env, s.solution))
		}
		if !passes {
			return nil
		}
		return next()
	}
}

// checkEvery is how many matches are tried between two looks at the context.
const checkEvery = 1 << 12

// quickly takes an arm's shortcut where there is one, and otherwise the usual way.
func (s *solver) quickly(arm int, next, usual func() error) func() error {
	if s.shortcuts == nil || s.shortcuts(arm) == nil {
		return usual
	}
	object, place := s.shortcuts(arm), &s.solution[s.slot(s.Arms[arm].Object.Value())]
	return func() error {
		if !place.IsZero() {
			return usual()
		}
		term, ok := object()
		if !ok {
			return usual()
		}
		*place = term
		err := next()
		*place = rdf.Term{}
		return err
	}
}

func (s *solver) arm(number int, next func() error) func() error {
	arm := s.Arms[number]
	// places index the terms of a match that are variables, and slots say where those go.
	var places, slots []int
	for place, term := range [...]rdf.Term{arm.Predicate, arm.Object, arm.Graph} {
		if term.IsVariable() {
			places, slots = append(places, place), append(slots, s.slot(term.Value()))
		}
	}
	return func() error {
		matches, err := s.of.matches(number)
		for i := 0; i < len(matches) && err == nil; i++ {
			filled, compatible := 0, true
			for j, slot := range slots {
				if term := matches[i][places[j]]; s.solution[slot].IsZero() {
					s.solution[slot], filled = term, filled|1<<j
				} else if s.solution[slot] != term {
					compatible = false
				}
			}
			if s.tried++; s.tried%checkEvery == 0 {
				err = s.slips.ctx.Err()
			}
			if compatible && err == nil {
				err = next()
			}
			for j, slot := range slots {
				if filled&(1<<j) != 0 {
					s.solution[slot] = rdf.Term{}
				}
			}
		}
		return err
	}
}

func (s *solver) optional(steps []unfold.Step, next func() error) func() error {
	matched := false
	inner := s.compile(steps, func() error {
		matched = true
		return next()
	})
	return func() error {
		matched = false
		if err := inner(); err != nil || matched {
			return err
		}
		s.unmatched++
		err := next()
		s.unmatched--
		return err
	}
}

// largeValue is the size from which a computed term counts against the budget.
const largeValue = 4 << 10

func (s *solver) extend(slot int, e algebra.Expr, next func() error) func() error {
	value := expr.Compile(e, s.environment())
	return func() error {
		s.solution[slot] = value(s.solution)
		if size := expr.TextBytes(s.solution[slot]); size >= largeValue {
			if !s.Reserve(size) {
				return s.failure
			}
			defer s.Release(size)
		}
		err := next()
		s.solution[slot] = rdf.Term{}
		return err
	}
}
