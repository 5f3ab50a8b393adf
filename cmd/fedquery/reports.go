package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/fedquery/fedquery"
)

// hefquinSpellings maps HeFQUIN's names of flags to fedquery's.
var hefquinSpellings = map[string]string{
	"file": "query", "federationDescription": "fd", "configurationDescription": "confDescr",
	"outputToFile": "output-file", "baseIRI": "base",
}

func ownSpelling(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	if own, ok := hefquinSpellings[name]; ok {
		name = own
	}
	return pflag.NormalizedName(name)
}

type moment bool

const beforeRun, afterRun moment = false, true

// report is something that a flag prints about a run.
type report struct {
	flag   string
	when   moment
	text   func(context.Context, *fedquery.Result) string
	wanted bool
	path   string
	// outputs is set by open.
	outputs []io.Writer
}

// reportFlags are --stats and HeFQUIN's flags for plans, statistics and runs. Help leaves out the latter.
type reportFlags struct {
	reports                        []*report
	suppressResults, skipExecution bool
	configuration                  string
}

func (f *reportFlags) add(flags *pflag.FlagSet) {
	plan := func(ctx context.Context, r *fedquery.Result) string { return r.Plan(ctx).String() }
	assignment := func(ctx context.Context, r *fedquery.Result) string { return r.Plan(ctx).Assignment }
	of := func(text func(fedquery.Stats) string) func(context.Context, *fedquery.Result) string {
		return func(_ context.Context, r *fedquery.Result) string { return text(r.Stats()) }
	}
	f.reports = []*report{
		{flag: "printSourceAssignment", when: beforeRun, text: assignment},
		{flag: "printLogicalPlan", when: beforeRun, text: plan},
		{flag: "printPhysicalPlan", when: beforeRun, text: plan},
		{flag: "printExecutablePlan", when: beforeRun, text: plan},
		{flag: "printQueryProcStats", when: afterRun, text: of(statsText)},
		{flag: "printQueryProcMeasurements", when: afterRun, text: of(measurements)},
		{flag: "printFedAccessStats", when: afterRun, text: of(membersText)},
	}
	hefquin := pflag.NewFlagSet("", pflag.ContinueOnError)
	for _, r := range f.reports {
		hefquin.BoolVar(&r.wanted, r.flag, false, "")
		hefquin.StringVar(&r.path, r.flag+"ToFile", "", "")
	}
	stats, elapsed := &report{when: afterRun, text: of(statsText)}, &report{when: afterRun, text: of(elapsedText)}
	f.reports = append(f.reports, stats, elapsed)
	flags.BoolVar(&stats.wanted, "stats", false, "print times, and the requests to each member, on standard error")
	hefquin.BoolVar(&elapsed.wanted, "time", false, "")
	hefquin.BoolVar(&f.suppressResults, "suppressResultPrintout", false, "")
	hefquin.BoolVar(&f.skipExecution, "skipExecution", false, "")
	hefquin.StringVar(&f.configuration, "confDescr", "", "")
	hefquin.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	flags.AddFlagSet(hefquin)
}

func (f *reportFlags) paths() (paths []string) {
	for _, r := range f.reports {
		paths = append(paths, r.path)
	}
	return paths
}

// open creates the files of the reports, so that a bad path is found before any request is made.
func (f *reportFlags) open(files sideFiles) error {
	if f.configuration != "" {
		say("notice: %s is not read, as fedquery has no engine configuration; limits belong in the federation description", f.configuration)
	}
	for _, r := range f.reports {
		if r.wanted {
			r.outputs = append(r.outputs, os.Stderr)
		}
		if r.path != "" {
			file, err := files.create(r.path)
			if err != nil {
				return err
			}
			r.outputs = append(r.outputs, file)
		}
	}
	return nil
}

func (f *reportFlags) print(ctx context.Context, result *fedquery.Result, when moment) error {
	for _, r := range f.reports {
		if r.when != when {
			continue
		}
		for _, w := range r.outputs {
			if err := printText(w, r.text(ctx, result)); err != nil {
				return err
			}
		}
	}
	return nil
}

// printText prints text for people, with one line break at its end.
func printText(w io.Writer, text string) error {
	_, err := fmt.Fprintln(w, harmless(strings.TrimRight(text, "\n")))
	return err
}

func (f *reportFlags) any() bool {
	return slices.ContainsFunc(f.reports, func(r *report) bool { return len(r.outputs) > 0 })
}
