package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func init() { register(checkCommand) }

type checkFlags struct {
	engine  engineFlags
	query   queryFlags
	probe   bool
	timeout time.Duration
}

func checkCommand() *cobra.Command {
	var f checkFlags
	command := &cobra.Command{
		Use:   "check",
		Short: "Check descriptions and queries",
		Long:  "Check descriptions and queries, and report all problems at once. No member is asked without --probe.",
		Args:  noArguments,
		RunE:  func(command *cobra.Command, _ []string) error { return f.run(command.Context()) },
	}
	flags := command.Flags()
	flags.SortFlags = false
	f.query.add(flags)
	flags.Lookup("query").Usage = "check the query in `FILE`, or on standard input for - (repeatable)"
	f.engine.addAll(flags)
	flags.BoolVar(&f.probe, "probe", false, "make one small request to each member")
	flags.DurationVar(&f.timeout, "timeout", 30*time.Second, "the `TIME` that a member has to answer its probe")
	return command
}

func (f *checkFlags) run(ctx context.Context) error {
	if o := f.engine.options; len(o.Descriptions)+len(o.Data)+len(f.engine.graphs)+len(f.query.files)+len(f.query.texts) == 0 {
		return diag.Errorf("there is nothing to check; give --fd FILE or --query FILE")
	}
	if f.probe && len(f.engine.options.Descriptions) == 0 {
		return diag.Errorf("--probe asks the members of a description; give one with --fd FILE, which fedquery init can draft")
	}
	if len(f.engine.overlays.queries) > 0 && !f.probe {
		return diag.Errorf("--overlay-query may ask members, which check does only with --probe; add that")
	}
	queries, unread := f.query.all(ctx)
	f.engine.implyUnlisted()
	engine, err := f.engine.open(ctx)
	if err != nil {
		return errors.Join(err, unread, f.syntaxFaults(ctx, queries))
	}
	defer engine.Close()
	report, failures := f.members(ctx, engine)
	problems := []error{unread, failures}
	for _, query := range queries {
		options, err := f.query.options(query, engine.Prefixes())
		if err == nil {
			var warnings []string
			warnings, err = engine.Check(query.text, options...)
			if len(f.query.tables)+len(f.query.bindings) == 0 {
				warnings = append(warnings, strayVariables(query, engine.Prefixes())...)
			}
			for _, warning := range warnings {
				warn(query.name + ": " + warning)
			}
		}
		if problems = append(problems, err); err == nil {
			report += query.name + ": ok\n"
		}
	}
	if report == "" && len(queries) == 0 && unread == nil {
		report = "ok"
	}
	if report != "" {
		problems = append(problems, printText(stream{os.Stdout}, report))
	}
	return errors.Join(problems...)
}

// strayVariables warns of variables that are selected but occur nowhere else, which is legal but seldom meant.
func strayVariables(query source, prefixes map[string]string) (warnings []string) {
	parsed, err := sparql.Parse(query.text, sparql.Options{Base: query.base, Prefixes: prefixes})
	if err != nil {
		return nil
	}
	for op := range algebra.All(parsed.Pattern) {
		switch op := op.(type) {
		case *algebra.Service:
			// The label service binds variables that it does not name.
			if isBuiltIn(op) {
				return nil
			}
		case *algebra.Project:
			used := algebra.Mentioned(op.Input)
			for _, name := range op.Vars {
				if !slices.Contains(used, name) {
					warnings = append(warnings, "?"+name+" is selected but occurs nowhere else, so it is never bound")
				}
			}
		}
	}
	return warnings
}

// syntaxFaults is as much of a check of the queries as is possible without an engine.
func (f *checkFlags) syntaxFaults(ctx context.Context, queries []source) error {
	prefixes := map[string]string{}
	for _, path := range f.engine.options.Descriptions {
		// Faults in these files have been reported, and the prefixes before them are still of use.
		_ = syntax.ReadFile(path, syntax.Options{OnPrefix: func(name, iri string) { prefixes[name] = iri }}, func(rdf.Quad) error { return nil })
	}
	more, _ := readPrefixes(ctx, f.engine.prefixes)
	maps.Copy(prefixes, more)
	var problems []error
	for _, query := range queries {
		_, err := sparql.Parse(query.text, sparql.Options{File: query.name, Base: query.base, Prefixes: prefixes})
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

// members returns a summary of the members, and the failures of those that were probed.
func (f *checkFlags) members(ctx context.Context, engine *fedquery.Engine) (string, error) {
	members := engine.Members()
	if len(f.engine.options.Descriptions) == 0 {
		return "", nil
	}
	lines, failures := make([]string, len(members)), make([]error, len(members))
	logs := make([]journal.Journal, len(members))
	var probes sync.WaitGroup
	for i, member := range members {
		lines[i] = fmt.Sprintf("  %s\t%s\t%s", oneLine(strings.Join(member.ServiceIRIs, ", ")), member.Kind, limitsOf(member))
		if f.probe {
			probes.Go(func() {
				var outcome string
				outcome, failures[i] = f.probeMember(ctx, engine, member.ServiceIRIs[0], &logs[i])
				lines[i] += "\t" + outcome
			})
		}
	}
	probes.Wait()
	for i := range logs {
		for _, warning := range logs[i].Warnings() {
			if members[i].Kind == string(federation.WebAPI) {
				warn(warning)
			}
		}
	}
	return count(len(members), "member") + "\n" + aligned(lines), errors.Join(failures...)
}

func limitsOf(member fedquery.MemberInfo) string {
	text := count(member.Parallel, "request") + " at a time"
	for i, parameter := range member.Parameters {
		if i == 0 {
			text += ", PARAMS"
		}
		if parameter.Required {
			text += " " + oneLine(parameter.Name)
		} else {
			text += " [" + oneLine(parameter.Name) + "]"
		}
	}
	return text
}

func (f *checkFlags) probeMember(ctx context.Context, engine *fedquery.Engine, iri string, log *journal.Journal,
) (string, error) {
	began := time.Now()
	log.Fresh = true
	err := within(journal.With(ctx, log), f.timeout, func(ctx context.Context) error { return engine.Probe(ctx, iri) })
	switch {
	case errors.Is(err, errTimeout):
		return "FAILED", &fedquery.MemberError{Member: iri, Err: err}
	case err == nil:
		return fmt.Sprintf("answered in %v", rounded(time.Since(began))), nil
	case errors.Is(err, errors.ErrUnsupported):
		return "not probed: it needs parameters", nil
	default:
		return "FAILED", err
	}
}
