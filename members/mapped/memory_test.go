package mapped_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

const namespace = "http://example.org/"

func ex(name string) rdf.Term { return rdf.IRI(namespace + name) }

// graphName names the only graph of a memory. Rules in tests map this IRI too, but must leave graph names alone.
var graphName = ex("t0")

const prefixes = `PREFIX : <http://example.org/>
PREFIX owl: <http://www.w3.org/2002/07/owl#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
`

func writeRules(t testing.TB, folder, rules string) federation.Member {
	t.Helper()
	path := filepath.Join(folder, "rules.ttl")
	if err := os.WriteFile(path, []byte(prefixes+rules), 0o600); err != nil {
		t.Fatal(err)
	}
	return federation.Member{VocabularyMappings: path}
}

// memory is a member that matches by brute force.
type memory struct {
	triples       []rdf.Triple
	oneTripleOnly bool
	maxKeys       int
	scopedBlanks  bool
	// cutsShort makes a request with several keys fail after its first row.
	cutsShort bool
	requests  int
}

type solution map[string]rdf.Term

func (m *memory) Traits() members.Traits {
	if m.scopedBlanks {
		return members.Traits{MaxKeys: m.maxKeys}
	}
	return members.Traits{MaxKeys: m.maxKeys, Blanks: members.BlanksPerQuery}
}

func (m *memory) Accepts(pattern algebra.Op) bool {
	bgp, ok := pattern.(*algebra.BGP)
	return !m.oneTripleOnly || ok && len(bgp.Patterns) == 1
}

func (m *memory) Estimate(_ context.Context, request members.Request) (members.Estimate, error) {
	return members.Estimate{Rows: int64(len(m.solve(request.Pattern, solution{})))}, nil
}

func (m *memory) Explain(_ context.Context, request members.Request) (string, error) {
	return fmt.Sprint(request.Pattern.(*algebra.BGP).Patterns[0].Predicate), nil
}

func (m *memory) Evaluate(_ context.Context, request members.Request, out members.Sink) error {
	m.requests++
	if !m.Accepts(request.Pattern) || !algebra.Certain(request.Pattern).Covers(request.KeyVars) {
		return fmt.Errorf("the request breaks the contract: %+v", request)
	}
	for _, s := range m.solve(request.Pattern, solution{}) {
		matches := 1
		if len(request.KeyVars) > 0 {
			key := s.row(request.KeyVars)
			matches = len(slices.DeleteFunc(slices.Clone(request.Keys), func(k []rdf.Term) bool { return !slices.Equal(k, key) }))
		}
		for range matches {
			if err := out.Row(s.row(request.Vars)); err != nil {
				return err
			}
			if m.cutsShort && len(request.Keys) > 1 {
				return members.ErrTooManyKeys
			}
		}
	}
	return nil
}

func (s solution) row(vars []string) (row []rdf.Term) {
	for _, name := range vars {
		row = append(row, s[name])
	}
	return row
}

func (s solution) value(term rdf.Term) rdf.Term {
	if term.IsVariable() {
		return s[term.Value()]
	}
	return term
}

// unify returns the one extension of s in which the patterns equal the terms, or none.
func (s solution) unify(patterns, terms []rdf.Term) []solution {
	for i, pattern := range patterns {
		if have := s.value(pattern); !have.IsZero() && have != terms[i] {
			return nil
		}
	}
	s = maps.Clone(s)
	for i, pattern := range patterns {
		if have := s.value(pattern); have.IsZero() {
			s[pattern.Value()] = terms[i]
		} else if have != terms[i] {
			return nil
		}
	}
	return []solution{s}
}

func (m *memory) solve(op algebra.Op, start solution) (found []solution) {
	switch op := op.(type) {
	case *algebra.BGP:
		if len(op.Patterns) == 0 {
			return []solution{start}
		}
		for _, triple := range m.triples {
			patterns, terms := op.Patterns[0].Terms(), triple.Terms()
			for _, s := range start.unify(patterns[:], terms[:]) {
				found = append(found, m.solve(&algebra.BGP{Patterns: op.Patterns[1:]}, s)...)
			}
		}
	case *algebra.Values:
		var variables []rdf.Term
		for _, name := range op.Vars {
			variables = append(variables, rdf.Variable(name))
		}
		for _, row := range op.Rows {
			found = append(found, start.unify(variables, row)...)
		}
	case *algebra.Union:
		for _, input := range op.Inputs {
			found = append(found, m.solve(input, start)...)
		}
	case *algebra.Join:
		for _, s := range m.solve(op.Inputs[0], start) {
			found = append(found, m.solve(algebra.JoinOf(op.Inputs[1:]...), s)...)
		}
	case *algebra.Graph:
		for _, s := range m.solve(op.Input, start) {
			found = append(found, s.unify([]rdf.Term{op.Name}, []rdf.Term{graphName})...)
		}
	case *algebra.Filter:
		call := op.Condition.(*algebra.Call)
		return slices.DeleteFunc(m.solve(op.Input, start), func(s solution) bool {
			equal := s.value(call.Args[0].(*algebra.Term).Term) == s.value(call.Args[1].(*algebra.Term).Term)
			return equal != (call.Name == "=")
		})
	case *algebra.Project:
		for _, s := range m.solve(op.Input, start) {
			s = maps.Clone(s)
			maps.DeleteFunc(s, func(name string, _ rdf.Term) bool { return !slices.Contains(op.Vars, name) })
			found = append(found, s)
		}
	}
	return found
}
