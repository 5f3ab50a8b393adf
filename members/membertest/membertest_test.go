package membertest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// memory is an Evaluator of basic graph patterns, which has the fault that it is told to have.
type memory struct {
	fault string
	view  []rdf.Triple
}

func (memory) Traits() members.Traits {
	return members.Traits{Kind: "memory", MaxKeys: 10, Blanks: members.BlanksPerQuery}
}

func (memory) Accepts(pattern algebra.Op) bool { _, ok := pattern.(*algebra.BGP); return ok }

func (memory) Estimate(context.Context, members.Request) (members.Estimate, error) {
	return members.Estimate{}, errors.ErrUnsupported
}

func (m memory) Evaluate(ctx context.Context, request members.Request, out members.Sink) error {
	if err := ctx.Err(); err != nil && m.fault != "cancellation" {
		return err
	}
	pattern := request.Pattern
	if m.fault == "keys-as-given" && len(request.Keys) > 1 {
		request.Keys = request.Keys[1:]
	}
	if len(request.KeyVars) > 0 {
		pattern = algebra.JoinOf(&algebra.Values{Vars: request.KeyVars, Rows: request.Keys}, pattern)
	}
	pattern = (&algebra.Project{Input: pattern, Vars: request.Vars})
	if m.fault == "no-columns" {
		pattern = &algebra.Distinct{Input: pattern}
	}
	view := m.view
	if m.fault == "view" {
		view = view[1:]
	}
	query := &algebra.Query{Form: algebra.Select, Pattern: pattern}
	_, rows, err := standin.Evaluate(context.WithoutCancel(ctx), query, &graph.Dataset{Default: graph.Of(view...)})
	for i := 0; i < len(rows) && err == nil; i++ {
		err = out.Row(rows[i])
	}
	if err != nil && m.fault == "sink-errors" {
		return fmt.Errorf("wrapped: %w", err)
	}
	return err
}

// The variable makes the member faulty, for TestFaultsAreFound.
const faultVariable = "MEMBERTEST_FAULT"

func TestEvaluator(t *testing.T) {
	Run(t, func(*testing.T) Fixture {
		return Fixture{Member: memory{os.Getenv(faultVariable), standin.Sample()}, View: standin.Sample()}
	})
}

func TestFaultsAreFound(t *testing.T) {
	for _, fault := range []string{"view", "keys-as-given", "no-columns", "sink-errors", "cancellation"} {
		expectFailure(t, "TestEvaluator", fault)
	}
}

// expectFailure runs one check of a test in another process, with the fault of the same name.
func expectFailure(t *testing.T, test, fault string) {
	t.Helper()
	command := exec.Command(os.Args[0], "-test.run=^"+test+"$/^"+fault+"$")
	command.Env = append(os.Environ(), faultVariable+"="+fault)
	if output, _ := command.CombinedOutput(); !strings.Contains(string(output), "--- FAIL: "+test+"/"+fault) {
		t.Errorf("the check %s passes a faulty member:\n%s", fault, output)
	}
}

type loader struct{}

func (loader) Traits() members.Traits {
	return members.Traits{Kind: "memory", Parameters: []members.Parameter{{Name: "key", Required: true}}}
}

func (loader) Load(ctx context.Context, call members.Call, add func(rdf.Quad) error) error {
	if call.Arguments["key"] != rdf.String("sample") {
		return members.ErrNotFound
	}
	for _, t := range standin.Sample() {
		if call.Predicates == nil || slices.Contains(call.Predicates, t.Predicate) {
			if err := add(rdf.Quad{Triple: t}); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func TestLoader(t *testing.T) {
	Run(t, func(*testing.T) Fixture {
		return Fixture{Member: loader{}, View: standin.Sample(), Arguments: map[string]rdf.Term{"key": rdf.String("sample")}}
	})
}
