package fedquery

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/sparql"
)

// Plan shows how a query is evaluated. It is for people: its wording and its steps may change in any release.
type Plan struct {
	Root Step `json:"root"`
	// Assignment is the query with every pattern inside the SERVICE clause that answers it.
	Assignment string    `json:"assignment"`
	Pruned     []Pruning `json:"pruned,omitempty"`
	// Rules names the planner's rules that have been applied.
	Rules []string `json:"rules,omitempty"`
}

// Step is one operator of a plan.
type Step struct {
	Operator string `json:"operator"`
	Detail   string `json:"detail,omitempty"`
	// Member is the service IRI of the member that the step asks, and Request is what it is sent, in its own language.
	Member  string `json:"member,omitempty"`
	Request string `json:"request,omitempty"`

	EstimatedRows int64 `json:"estimatedRows"`
	// Guessed is set if no member has said how many rows to expect, and the estimate means no more than "perhaps many".
	Guessed bool `json:"guessed,omitempty"`
	// ActualRows is nil until the query has begun to run.
	ActualRows *int64 `json:"actualRows,omitempty"`
	Inputs     []Step `json:"inputs,omitempty"`
}

// Plan returns the query's plan, with the rows that each step has given so far. A member may have to be asked for its
// schema to show a request, which ctx bounds.
func (r *Result) Plan(ctx context.Context) *Plan {
	return &Plan{
		Root: r.stepOf(ctx, r.plan.Root, false), Assignment: sparql.Print(r.plan.Assignment()),
		Pruned: r.pruned(), Rules: r.plan.Rules,
	}
}

// fewRows is the size up to which a guess rests on constants or keys, and so says something.
const fewRows = 1000

func isGuess(node plan.Node) bool {
	request, isRequest := node.(*plan.Request)
	_, isLoad := node.(*plan.Load)
	return isLoad || isRequest && request.Guessed
}

func (r *Result) stepOf(ctx context.Context, node plan.Node, withinCall bool) Step {
	if replan, ok := node.(*plan.Replan); ok {
		return r.stepOf(ctx, r.execution.PlanOf(replan), withinCall)
	}
	journal.ShowStep(ctx, node)
	step := Step{EstimatedRows: int64(math.Ceil(node.Shape().Rows))}
	step.Guessed = step.EstimatedRows > fewRows && (withinCall || plan.Any(node, isGuess))
	step.Operator, step.Detail = plan.Describe(node, r.query.Prefixes)
	if r.started.Load() {
		step.ActualRows = new(r.execution.Emitted(node))
	}
	switch node := node.(type) {
	case *plan.Load:
		step.Member, withinCall = node.Member.Name, true
	case *plan.Request:
		step.Member = node.Member.Name
		if explainer, ok := members.As[members.Explainer](node.Member.Source); ok {
			text, err := explainer.Explain(ctx, members.Request{Pattern: node.Pattern, Vars: node.Vars, KeyVars: node.KeyVars, Dataset: node.Dataset})
			if step.Request = text; err != nil {
				step.Request = fmt.Sprintf("(not available: %v)", r.engine.catalog.RedactError(err))
			}
		}
	}
	for _, input := range node.Inputs() {
		if keys, ok := input.(*plan.Keys); !ok || len(keys.Vars) > 0 {
			step.Inputs = append(step.Inputs, r.stepOf(ctx, input, withinCall))
		}
	}
	return step
}

// String draws the plan as a tree of text.
func (p *Plan) String() string {
	var text strings.Builder
	p.Root.draw(&text, "", "")
	for _, pruning := range p.Pruned {
		fmt.Fprintln(&text, pruning)
	}
	return text.String()
}

// Size puts the step's estimated and actual rows into words.
func (s *Step) Size() string {
	switch {
	case s.ActualRows == nil && s.Guessed:
		return "size unknown"
	case s.ActualRows == nil:
		return fmt.Sprintf("~%d rows", s.EstimatedRows)
	case s.Guessed:
		return fmt.Sprintf("%d rows", *s.ActualRows)
	}
	return fmt.Sprintf("%d rows, ~%d expected", *s.ActualRows, s.EstimatedRows)
}

func (s *Step) draw(text *strings.Builder, branch, indent string) {
	fmt.Fprintf(text, "%s%s  (%s)\n", branch, strings.TrimSpace(s.Operator+" "+s.Detail), s.Size())
	for line := range strings.Lines(s.Request) {
		fmt.Fprintf(text, "%s    %s\n", indent, strings.TrimRight(line, "\n"))
	}
	for i, input := range s.Inputs {
		if i < len(s.Inputs)-1 {
			input.draw(text, indent+"├─ ", indent+"│  ")
		} else {
			input.draw(text, indent+"└─ ", indent+"   ")
		}
	}
}
