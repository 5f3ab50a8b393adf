package sources

import (
	"errors"
	"slices"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// A web API whose required parameters come from the pattern is a source only where the query binds them. This file
// decides that from the form of the query, so that no estimate or join order changes which members answer.

// fillsParameters reports whether a member is an Evaluator that takes its parameters from patterns and keys.
func fillsParameters(member *plan.Member) bool {
	isFilled := func(p members.Parameter) bool { return p.Filled }
	return isEvaluator(member) && slices.ContainsFunc(member.Traits.Parameters, isFilled)
}

// argumentSource is the ability of a Loader that can take values of parameters from a pattern.
type argumentSource interface {
	// Arguments returns the values with which a call gives all matches of the pattern.
	Arguments(pattern algebra.Op) []algebra.Param
}

// withConstants returns a clause's PARAMS, and what the constants and filters in it give to the other parameters.
func withConstants(member *plan.Member, service *algebra.Service) []algebra.Param {
	params := slices.Clip(service.Params)
	if source, ok := members.As[argumentSource](member.Source); ok {
		for _, filled := range source.Arguments(service.Input) {
			if !slices.ContainsFunc(params, func(given algebra.Param) bool { return given.Name == filled.Name }) {
				params = append(params, filled)
			}
		}
	}
	return params
}

// BindParameters has each request to such a member wait for the variables that its parameters come from. Where nothing
// binds them, it leaves the member out of the union with a warning, or fails. The rules must have run, since they
// gather the patterns and filters that give the values.
func (s *Selection) BindParameters(n logical.Node) logical.Node {
	bound, unreached := s.bind(n, nil)
	for _, u := range unreached {
		if name := u.Target.Members[0].Name; u.Target.Omissible {
			s.warn("member <%s> was left out: %v", name, u.cause)
		} else {
			s.Fail(diag.Errorf("member <%s>: %v", name, u.cause))
		}
	}
	return bound
}

// unreached is a request whose parameters nothing binds.
type unreached struct {
	*logical.Request
	cause error
}

// bind returns a node as it is when the known variables are bound before it, without the requests that it lists.
func (s *Selection) bind(n logical.Node, known algebra.Vars) (_ logical.Node, lost []unreached) {
	if !logical.Has(n, logical.HasParameters) || !s.Step(n.Props().Size) {
		return n, nil
	}
	switch n := n.(type) {
	case *logical.Request:
		return s.bindRequest(n, known)
	case *logical.Join:
		return s.bindJoin(n, known)
	case *logical.Closure:
		// A path is followed from whichever end has values, so its steps wait for nothing.
		step, lost := s.bind(n.Step, algebra.Vars{n.Near, n.Far})
		if len(lost) == 0 || !isEmpty(step) {
			return n, nil
		}
		empty := *n
		empty.Step = step
		return logical.New(&empty), lost
	}
	if logical.StandsAlone(n) {
		known = nil
	}
	known = known.Without(logical.Blocked(n))
	_, isUnion := n.(*logical.Union)
	inputs := len(logical.Inputs(n))
	return logical.Map(n, func(part logical.Node) logical.Node {
		bound, more := s.bind(part, known)
		if inputs--; !isUnion && inputs >= 0 {
			known = known.With(part.Props().Possible...)
		}
		lost = append(lost, more...)
		return bound
	}), lost
}

func (s *Selection) bindRequest(request *logical.Request, known algebra.Vars) (logical.Node, []unreached) {
	restricted, ok := members.As[members.Restricted](request.Target.Members[0].Source)
	if !ok {
		return request, nil
	}
	pattern := logical.Algebra(request.Pattern)
	obstacle := func(keyVars algebra.Vars) error {
		if err := restricted.Reaches(s.Context, pattern, keyVars); errors.Is(err, members.ErrUnreachable) {
			return err
		}
		return nil
	}
	needs := request.Props().Keyable.Only(known)
	if err := obstacle(needs); err != nil {
		return logical.Nothing(request.Props().Possible), []unreached{{request, err}}
	}
	// The subject is let go first: it may only find an item that an earlier reply had.
	for _, name := range algebra.TermVars(subjectOf(request)).With(needs...) {
		if fewer := needs.Without(algebra.Vars{name}); obstacle(fewer) == nil {
			needs = fewer
		}
	}
	waiting := *request
	waiting.Needs = needs
	return logical.New(&waiting), nil
}

// bindJoin takes the inputs in an order in which each has what it needs. Where none has, one goes ahead without the
// requests that it cannot make, and so do the other patterns that would make them for the same subject.
func (s *Selection) bindJoin(join *logical.Join, known algebra.Vars) (_ logical.Node, lost []unreached) {
	inputs := slices.Clone(join.Inputs)
	placed := make([]bool, len(inputs))
	for slices.Contains(placed, false) && s.Step(len(inputs)) {
		var ready, stuck []int
		missing := make([][]unreached, len(inputs))
		for i, input := range join.Inputs {
			if placed[i] {
				continue
			}
			inputs[i], missing[i] = s.bind(input, known)
			if len(missing[i]) == 0 && known.Covers(input.Props().Required) {
				ready = append(ready, i)
			} else {
				stuck = append(stuck, i)
			}
		}
		if len(ready) == 0 {
			survives := func(i int) bool { return len(missing[i]) > 0 && !isEmpty(inputs[i]) }
			first := stuck[max(slices.IndexFunc(stuck, survives), 0)]
			ready, _ = logical.Partition(stuck, func(i int) bool {
				return i == first || survives(i) && lacksNoMore(missing[i], missing[first])
			})
		}
		for _, i := range ready {
			placed[i], lost, known = true, append(lost, missing[i]...), known.With(inputs[i].Props().Possible...)
		}
	}
	return logical.JoinOf(inputs...), lost
}

// lacksNoMore reports whether each of some requests has the member and subject of one of the others.
func lacksNoMore(some, others []unreached) bool {
	return !slices.ContainsFunc(some, func(u unreached) bool {
		return !slices.ContainsFunc(others, func(other unreached) bool {
			return other.Target.Equal(u.Target) && subjectOf(other.Request) == subjectOf(u.Request)
		})
	})
}

func subjectOf(request *logical.Request) rdf.Term {
	for part := range logical.All(request) {
		if scan, ok := part.(*logical.Scan); ok && len(scan.Patterns) > 0 {
			return scan.Patterns[0].Subject
		}
	}
	return rdf.Term{}
}

// isEmpty reports whether the form of a node shows that it has no solution.
func isEmpty(n logical.Node) bool {
	switch n := n.(type) {
	case *logical.Join:
		return slices.ContainsFunc(n.Inputs, isEmpty)
	case *logical.Union:
		return !slices.ContainsFunc(n.Inputs, func(branch logical.Node) bool { return !isEmpty(branch) })
	case *logical.Filter, *logical.Distinct, *logical.Project, *logical.Extend, *logical.LeftJoin, *logical.Minus:
		return isEmpty(logical.Inputs(n)[0])
	}
	return n.Props().MaxRows == 0
}
