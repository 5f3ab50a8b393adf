package membertest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func contractChecks() []check {
	return []check{
		{"accepts", forEvaluators(acceptsTriplePatterns)}, {"keys-as-given", forEvaluators(carriesKeys)},
		{"no-columns", forEvaluators(countsWithoutColumns)},
		{"sink-errors", returnsSinkErrors}, {"cancellation", stopsWhenCancelled}, {"concurrency", servesWhileBlocked},
	}
}

func forEvaluators(run func(*testing.T, *suite, members.Evaluator)) func(*testing.T, *suite) {
	return func(t *testing.T, s *suite) {
		evaluator, ok := s.Member.(members.Evaluator)
		if !ok {
			t.Skip("a Loader is given no patterns")
		}
		run(t, s, evaluator)
	}
}

// rowFunc is a members.Sink.
type rowFunc func([]rdf.Term) error

func (f rowFunc) Row(terms []rdf.Term) error { return f(terms) }
func (rowFunc) EndResponse() error           { return nil }

func collect(ctx context.Context, evaluator members.Evaluator, request members.Request) (rows [][]rdf.Term, err error) {
	err = evaluator.Evaluate(ctx, request, rowFunc(func(terms []rdf.Term) error {
		rows = append(rows, slices.Clone(terms))
		return nil
	}))
	return rows, err
}

// rarest returns a triple pattern with few matches, but with some.
func (s *suite) rarest() rdf.Triple {
	predicate := slices.MinFunc(newGenerator(s, "").predicates, func(a, b rdf.Term) int {
		return s.graph.Count(rdf.Triple{Predicate: a}) - s.graph.Count(rdf.Triple{Predicate: b})
	})
	return rdf.Triple{Subject: rdf.Variable("s"), Predicate: predicate, Object: rdf.Variable("o")}
}

func bgp(patterns ...rdf.Triple) algebra.Op { return &algebra.BGP{Patterns: patterns} }

// deliver has either sort of member deliver something, and calls take for each row or quad.
func (s *suite) deliver(ctx context.Context, take func() error) error {
	if evaluator, ok := s.Member.(members.Evaluator); ok {
		request := members.Request{Pattern: bgp(s.rarest()), Vars: []string{"s", "o"}}
		return evaluator.Evaluate(ctx, request, rowFunc(func([]rdf.Term) error { return take() }))
	}
	call := members.Call{Arguments: s.Arguments}
	return s.Member.(members.Loader).Load(ctx, call, func(rdf.Quad) error { return take() })
}

func acceptsTriplePatterns(t *testing.T, s *suite, evaluator members.Evaluator) {
	x, y, p := rdf.Variable("x"), rdf.Variable("y"), s.View[0].Predicate
	for _, subject := range []rdf.Term{x, absent()} {
		for _, predicate := range []rdf.Term{x, rdf.Variable("p"), p, absent()} {
			for _, object := range []rdf.Term{x, y, absent(), rdf.String(awkward), rdf.LangString("a", "en")} {
				pattern := rdf.Triple{Subject: subject, Predicate: predicate, Object: object}
				if !evaluator.Accepts(bgp(pattern)) {
					t.Errorf("the member declines %s", text([]rdf.Triple{pattern}))
				}
			}
		}
	}
}

// carriesKeys sends keys itself, since the engine may choose to fetch everything instead.
func carriesKeys(t *testing.T, s *suite, evaluator members.Evaluator) {
	g := newGenerator(s, "keys-as-given")
	for range 3 * s.Rounds {
		var patterns []rdf.Triple
		var request members.Request
		s.affordable(t, g, func() query {
			patterns, request.KeyVars = g.keyed()
			if !evaluator.Accepts(bgp(patterns...)) {
				patterns = patterns[:1]
			}
			return query{where: text(patterns)}
		})
		request.Pattern, request.Vars = bgp(patterns...), algebra.TripleVars(patterns...)
		request.KeyVars = algebra.Vars(request.KeyVars).Only(request.Vars)
		if len(request.KeyVars) == 0 || !evaluator.Accepts(request.Pattern) {
			continue
		}
		request.Keys = g.distinctKeys(s, request.KeyVars)
		got, err := collect(t.Context(), evaluator, request)
		if err == nil {
			err = s.difference(got, s.solutions(t, request), 0)
		}
		if err != nil && !errors.Is(err, members.ErrTooManyKeys) {
			t.Fatalf("%swith the keys %v for %v and the columns %v: %v",
				text(patterns), request.Keys, request.KeyVars, request.Vars, err)
		}
	}
}

func hasRow(rows [][]rdf.Term, row []rdf.Term) bool {
	return slices.ContainsFunc(rows, func(other []rdf.Term) bool { return slices.Equal(other, row) })
}

func countsWithoutColumns(t *testing.T, s *suite, evaluator members.Evaluator) {
	pattern := s.rarest()
	rows, err := collect(t.Context(), evaluator, members.Request{Pattern: bgp(pattern)})
	want := s.graph.Count(rdf.Triple{Predicate: pattern.Predicate})
	if err != nil || len(rows) != want || len(rows[0]) != 0 {
		t.Errorf("%swithout columns gives %d rows and the error %v, want %d empty rows",
			text([]rdf.Triple{pattern}), len(rows), err, want)
	}
}

func returnsSinkErrors(t *testing.T, s *suite) {
	full, calls := errors.New("the sink is full"), 0
	err := s.deliver(t.Context(), func() error { calls++; return full })
	if err != full || calls != 1 { //nolint:errorlint // The contract says unchanged, so not even wrapped.
		t.Errorf("got the error %v after %d calls of the sink, want the sink's own error after one", err, calls)
	}
}

func stopsWhenCancelled(t *testing.T, s *suite) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := s.deliver(ctx, func() error { return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("with a cancelled context the error is %v, want context.Canceled", err)
	}
	whole, partial := 0, 0
	if err := s.deliver(t.Context(), func() error { whole++; return nil }); err != nil {
		t.Fatalf("after a cancelled call: %v", err)
	}
	ctx, cancel = context.WithCancel(t.Context())
	defer cancel()
	err := s.deliver(ctx, func() error { partial++; cancel(); return nil })
	if !errors.Is(err, context.Canceled) && (err != nil || partial != whole) {
		t.Errorf("cancelled midway, it gives %d of %d results and the error %v, want all or context.Canceled",
			partial, whole, err)
	}
}

// servesWhileBlocked blocks more sinks than the member has places for requests. None goes on until all have a row.
func servesWhileBlocked(t *testing.T, s *suite) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	calls := max(s.Member.Traits().Parallel, 1) + 1
	var blocked, done sync.WaitGroup
	blocked.Add(calls)
	problems, counts := make([]error, calls), make([]int, calls)
	for i := range calls {
		done.Go(func() {
			arrive := sync.OnceFunc(blocked.Done)
			defer arrive()
			problems[i] = s.deliver(ctx, func() error {
				counts[i]++
				arrive()
				blocked.Wait()
				return nil
			})
		})
	}
	done.Wait()
	if slices.Min(counts) != slices.Max(counts) {
		problems = append(problems, fmt.Errorf("their numbers of results differ: %v", counts))
	}
	if err := errors.Join(problems...); err != nil {
		t.Errorf("%d calls at once, with blocked sinks: %v", calls, err)
	}
}
