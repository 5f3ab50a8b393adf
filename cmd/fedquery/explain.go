package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/diag"
)

func init() { register(explainCommand) }

const planFormats = "text, json, dot, sparql"

func explainCommand() *cobra.Command {
	var f runFlags
	var format string
	var analyze, rules bool
	command := &cobra.Command{
		Use:   "explain",
		Short: "Show how a query is evaluated",
		Long:  "Show how a query is evaluated. Members are asked for estimates, but the query runs only with --analyze.",
		Args:  noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			format, err := planFormat(format, f.output)
			if err != nil {
				return err
			}
			if _, err := resultFormat(f.results, ""); err != nil {
				return err
			}
			f.reports.suppressResults = true
			f.reports.skipExecution = f.reports.skipExecution || !analyze
			return f.with(command.Context(), func(ctx context.Context, q prepared, w io.Writer) error {
				return f.explain(ctx, q, w, format, rules)
			})
		},
	}
	command.Flags().BoolVar(&analyze, "analyze", false, "run the query, and show actual rows and a timeline of the requests")
	command.Flags().BoolVar(&rules, "rules", false, "also name the planner's rules that have been applied")
	command.Flags().StringVar(&format, "format", "", "the plan's `FORMAT`: "+planFormats+" (default: by the extension of -o, else text)")
	offer(command, "format", planFormats)
	f.add(command)
	return command
}

func planFormat(name, output string) (string, error) {
	known := strings.Split(planFormats, ", ")
	switch {
	case slices.Contains(known, strings.ToLower(name)):
		return strings.ToLower(name), nil
	case name != "":
		return "", diag.Errorf("--format %q is not a format for plans; use one of %s", name, planFormats)
	case slices.Contains(known, extension(output)):
		return extension(output), nil
	case extension(output) == "rq":
		return "sparql", nil
	}
	return "text", nil
}

// explanation is what explain prints.
type explanation struct {
	Version int `json:"version"`
	*fedquery.Plan
	Stats *fedquery.Stats `json:"stats,omitempty"`
}

func (f *runFlags) explain(ctx context.Context, q prepared, w io.Writer, format string, rules bool) error {
	if f.reports.skipExecution && !f.reports.any() {
		plan, err := q.engine.Explain(ctx, q.text, q.options...)
		if err != nil {
			return err
		}
		return explanation{Version: 1, Plan: plan}.write(w, format, rules)
	}
	result, outcome := f.execute(ctx, q, io.Discard, "")
	// How far a failed run got is worth seeing, but not in a form that a program could take for a whole run.
	if result == nil || outcome != nil && exitCode(outcome) != exitPartial && format != "text" {
		return outcome
	}
	e := explanation{Version: 1, Plan: result.Plan(ctx)}
	if !f.reports.skipExecution {
		e.Stats = new(result.Stats())
	}
	if err := e.write(w, format, rules); err != nil {
		return err
	}
	return outcome
}

func (e explanation) write(w io.Writer, format string, rules bool) error {
	applied := ""
	if rules {
		applied = "Rules: " + cmp.Or(strings.Join(e.Rules, ", "), "none") + "\n"
	} else {
		e.Rules = nil
	}
	switch format {
	case "json":
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(e)
	case "sparql":
		_, err := fmt.Fprintln(w, comment("# ", applied)+strings.TrimRight(e.Assignment, "\n"))
		return err
	case "dot":
		return printText(w, comment("// ", applied)+dotGraph(e.Root))
	}
	text := e.String() + applied
	if e.Stats != nil {
		text += "\n" + statsText(*e.Stats) + timeline(*e.Stats)
	}
	return printText(w, text)
}

func comment(marker, line string) string {
	if line == "" {
		return ""
	}
	return marker + line
}

func dotGraph(root fedquery.Step) string {
	var out strings.Builder
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\l`)
	nodes := 0
	var draw func(fedquery.Step) int
	draw = func(step fedquery.Step) int {
		nodes++
		id, rows := nodes, step.Size()
		label := strings.TrimSpace(fmt.Sprintf("%s %s\n%s\n%s", step.Operator, step.Detail, rows, step.Request))
		fmt.Fprintf(&out, "  n%d [label=\"%s\"];\n", id, escape.Replace(harmless(label)+"\n"))
		for _, input := range step.Inputs {
			from := draw(input)
			fmt.Fprintf(&out, "  n%d -> n%d;\n", from, id)
		}
		return id
	}
	draw(root)
	return "digraph plan {\n  rankdir=BT;\n  node [shape=box, fontname=monospace];\n" + out.String() + "}"
}
