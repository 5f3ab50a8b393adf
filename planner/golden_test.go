package planner_test

import (
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fedquery/fedquery/exec"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/tuning"
	"github.com/fedquery/fedquery/planner"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/rules"
	"github.com/fedquery/fedquery/planner/stats"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

var update = flag.Bool("update", false, "rewrite the .plan sections of testdata/*.txtar")

// Each file of testdata has sections "member NAME KIND OPTION…" with that member's data, and for each case a query,
// CASE.rq, and what became of it, CASE.plan. federation_test.go explains the members. A query may start with
// "# twice", which shows its second run, or "# keep order". A case that is named after a rule must apply that rule.
func TestGoldenPlans(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	unpinned := rules.Names()
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		updated := &txtar.Archive{Comment: archive.Comment}
		for _, section := range archive.Files {
			name, isQuery := strings.CutSuffix(section.Name, ".rq")
			if !strings.HasSuffix(section.Name, ".plan") {
				updated.Files = append(updated.Files, section)
			}
			if !isQuery {
				continue
			}
			rule, _, _ := strings.Cut(name, "/")
			unpinned = slices.DeleteFunc(unpinned, func(other string) bool { return other == rule })
			got := sectionOf(archive, name+".plan")
			t.Run(name, func(t *testing.T) {
				want := got
				got = checkCase(t, archive, rule, string(section.Data))
				if got != want && !*update {
					t.Errorf("the plan has changed; if it should, run with -update.\ngot:\n%s\nwant:\n%s", got, want)
				}
			})
			updated.Files = append(updated.Files, txtar.File{Name: name + ".plan", Data: []byte(got)})
		}
		if *update {
			if err := os.WriteFile(file, txtar.Format(updated), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	if len(unpinned) > 0 {
		t.Errorf("these rules have no case: %v", unpinned)
	}
}

func sectionOf(archive *txtar.Archive, name string) string {
	for _, section := range archive.Files {
		if section.Name == name {
			return string(section.Data)
		}
	}
	return ""
}

// checkCase returns the text of a case, after checking its answer against the one without pushdown.
func checkCase(t *testing.T, archive *txtar.Archive, rule, text string) string {
	f := newFederation(t, archive)
	options := planner.Options{KeepOrder: strings.HasPrefix(text, "# keep order"), Statistics: &stats.Cache{}}
	if strings.HasPrefix(text, "# twice") {
		f.run(t, text, options)
	}
	got := f.run(t, text, options)
	if slices.Contains(rules.Names(), rule) && !slices.Contains(got.Rules, rule) {
		t.Errorf("the rule has not been applied, only %v", got.Rules)
	}
	plain := newFederation(t, archive).run(t, text, planner.Options{KeepOrder: true, Knobs: tuning.Knobs{NoPushdown: true}})
	if !slices.Equal(got.answer, plain.answer) {
		t.Errorf("got %q\nbut without pushdown %q", got.answer, plain.answer)
	}

	var out strings.Builder
	fmt.Fprintln(&out, strings.TrimSpace("rules: "+strings.Join(got.Rules, " ")))
	draw(&out, got.execution, got.Root, "")
	for _, line := range slices.Concat(got.requests, got.warnings) {
		fmt.Fprintln(&out, line)
	}
	fmt.Fprintf(&out, "answer: %d rows", len(got.answer))
	if len(got.answer) > 0 && len(got.answer) <= 5 {
		fmt.Fprint(&out, ": ", strings.Join(got.answer, "; "))
	}
	return out.String() + "\n"
}

type outcome struct {
	*planner.Plan
	execution                  *exec.Execution
	answer, requests, warnings []string
}

func (f *federation) run(t testing.TB, text string, options planner.Options) (o outcome) {
	record := &journal.Journal{}
	ctx := journal.With(t.Context(), record)
	var err error
	o.Plan, err = planner.Make(ctx, parse(t, text), f.options(options))
	if err != nil {
		t.Fatal(err)
	}
	// A repeatable run makes its batches independent of timing.
	o.execution = exec.New(1 << 30)
	o.execution.Repeatable = true
	err = o.execution.Run(ctx, o.Root, nil, func(rows []exec.Row) error {
		for _, row := range rows {
			cells := make([]string, len(row))
			for i, term := range row {
				cells[i] = "-"
				if !term.IsZero() {
					cells[i] = sparql.PrintExpr(&algebra.Term{Term: term}, prefixes)
				}
			}
			o.answer = append(o.answer, strings.Join(cells, " "))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(o.answer)
	o.requests = f.takeRequests()
	for _, warning := range record.Warnings() {
		o.warnings = append(o.warnings, "warning: "+warning)
	}
	return o
}

func parse(t testing.TB, text string) *algebra.Query {
	query, err := sparql.Parse(text, sparql.Options{Prefixes: prefixes})
	if err != nil {
		t.Fatal(err)
	}
	return query
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func draw(out *strings.Builder, execution *exec.Execution, node plan.Node, indent string) {
	if replan, ok := node.(*plan.Replan); ok {
		draw(out, execution, execution.PlanOf(replan), indent)
		return
	}
	if _, ok := node.(*plan.Keys); ok {
		return
	}
	operator, detail := plan.Describe(node, prefixes)
	fmt.Fprintf(out, "%s%s  ~%.0f\n", indent, oneLine(operator+" "+detail), math.Ceil(node.Shape().Rows))
	for _, input := range node.Inputs() {
		draw(out, execution, input, indent+"  ")
	}
}
