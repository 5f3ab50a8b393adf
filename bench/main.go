// Command bench times federation engines on real servers, checks every answer against an oracle, and prints Markdown
// tables. docs/performance.md describes the method and the flags.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/fedquery/fedquery/testbed"
	"github.com/fedquery/fedquery/testbed/world"
)

// options are the flags.
type options struct {
	engines   []engine
	workloads []workload
	queries   *regexp.Regexp
	latencies []time.Duration
	runs      int
	seed      uint64
	// limit ends one run, and patience ends the repeats of one query by one engine.
	limit, patience time.Duration
	keep, plot      string
}

func main() {
	o, err := parseFlags()
	if err == nil {
		err = run(o)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func parseFlags() (o options, err error) {
	engineNames := flag.String("engines", "", "run only these engines, with commas between their `names`")
	against := flag.String("against", "",
		"compare with fedquery at this `commit`; other engines run only if -engines names them")
	mode := flag.String("mode", "", "time only whole commands (cold) or only running processes (warm)")
	workloadNames := flag.String("workloads", "", "run only the workloads with these `names`")
	queries := flag.String("queries", "", "run only the queries whose names match this `regexp`")
	latencies := flag.String("latencies", "0ms,20ms", "delays to add to each request")
	flag.IntVar(&o.runs, "runs", 9, "timed runs of each query")
	flag.Uint64Var(&o.seed, "seed", 1, "seed of the shop's data and constants")
	flag.DurationVar(&o.limit, "limit", 20*time.Second, "time limit of one run")
	flag.DurationVar(&o.patience, "patience", 2*time.Second, "an engine stops repeating a query once it has spent this long on it")
	flag.StringVar(&o.keep, "keep", "", "measure nothing: write one workload's files to this `folder` and keep its members running")
	flag.StringVar(&o.plot, "plot", "", "draw the times at the last latency in this SVG `file`")
	flag.Parse()
	for text := range strings.SplitSeq(*latencies, ",") {
		latency, err := time.ParseDuration(text)
		if err != nil {
			return o, err
		}
		o.latencies = append(o.latencies, latency)
	}
	o.engines = engines
	if *against != "" {
		o.engines, *engineNames = withBaseline(*against), cmp.Or(*engineNames, comparedEngines)
	}
	if o.engines, err = pick(o.engines, *engineNames, func(e engine) string { return e.name }); err != nil {
		return o, err
	}
	if o.engines, err = pick(o.engines, *mode, engine.mode); err != nil {
		return o, err
	}
	if o.workloads, err = pick(workloads, *workloadNames, func(w workload) string { return w.name }); err != nil {
		return o, err
	}
	if o.keep != "" && len(o.workloads) != 1 {
		return o, errors.New("-keep needs -workloads with one name")
	}
	o.queries, err = regexp.Compile(*queries)
	return o, err
}

// pick keeps the items that have one of the names, or all for no names.
func pick[T any](items []T, names string, nameOf func(T) string) ([]T, error) {
	if names == "" {
		return items, nil
	}
	var known []string
	for _, item := range items {
		known = append(known, nameOf(item))
	}
	wanted := strings.Split(names, ",")
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%q is not one of %v", name, slices.Compact(slices.Sorted(slices.Values(known))))
		}
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !slices.Contains(wanted, nameOf(item)) }), nil
}

func run(o options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// "go run -C bench" starts in this folder, but paths in flags are meant from the project's root.
	root, err := world.ProjectRoot()
	if err == nil {
		err = os.Chdir(root)
	}
	if err != nil {
		return err
	}
	var tables []*table
	var faults []error
	for _, w := range o.workloads {
		measured, err := runWorkload(ctx, w, o)
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", w.name, err))
		}
		if ctx.Err() != nil {
			return errors.Join(faults...)
		}
		tables = append(tables, measured...)
	}
	printTargets(os.Stdout, tables)
	printComparison(os.Stdout, tables)
	if o.plot != "" && len(tables) > 0 {
		faults = append(faults, savePlot(o.plot, tables, o.latencies[len(o.latencies)-1]))
	}
	progress("done")
	for _, t := range tables {
		faults = append(faults, t.faults()...)
	}
	return errors.Join(faults...)
}

// runWorkload stops the workload's servers when it is done, so that they leave the machine to the next.
func runWorkload(ctx context.Context, w workload, o options) ([]*table, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	bed, err := testbed.New(ctx)
	if err != nil {
		return nil, err
	}
	defer bed.Close()
	progress("%s: starting the members", w.name)
	f, err := w.start(ctx, bed, o.seed)
	if err != nil {
		return nil, err
	}
	f.queries = slices.DeleteFunc(f.queries, func(q query) bool { return !o.queries.MatchString(q.name) })
	switch {
	case len(f.queries) == 0:
		return nil, fmt.Errorf("no query matches %q", o.queries)
	case o.keep != "":
		return nil, keep(ctx, bed, f, o)
	}
	dir, err := os.MkdirTemp("", "fedquery-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	s, err := newSetting(ctx, bed, *f, dir, "federation.ttl")
	if err != nil {
		return nil, err
	}
	return (&session{options: o, setting: s, workload: w.name}).measure(ctx)
}

var started = time.Now()

func progress(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "[%v] %s\n", time.Since(started).Round(time.Second), fmt.Sprintf(format, args...))
}
