// Command bench times federation engines on the testbed's servers, checks every answer against the oracle, and prints
// Markdown tables. An engine or a workload is one file that adds itself to engines or workloads.
//
//	go run ./bench [-engines fedquery,hand,comunica] [-workloads world] [-queries REGEXP] [-latencies 0ms,20ms]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/fedquery/fedquery/testbed"
)

// options are the flags.
type options struct {
	engines   []engine
	workloads []workload
	queries   *regexp.Regexp
	latencies []time.Duration
	runs      int
	// limit ends one run, and patience ends the repeats of one query by one engine.
	limit, patience time.Duration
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
	engineNames := flag.String("engines", "fedquery,hand,comunica", "engines to run; ratios compare the others with the first")
	workloadNames := flag.String("workloads", "world", "workloads to run")
	queries := flag.String("queries", "", "run only the queries whose names match this `regexp`")
	latencies := flag.String("latencies", "0ms,20ms", "delays to add to each request")
	flag.IntVar(&o.runs, "runs", 7, "timed runs of each query")
	flag.DurationVar(&o.limit, "limit", 15*time.Second, "time limit of one run")
	flag.DurationVar(&o.patience, "patience", 4*time.Second, "an engine stops repeating a query once it has spent this long on it")
	flag.Parse()
	for text := range strings.SplitSeq(*latencies, ",") {
		latency, err := time.ParseDuration(text)
		if err != nil {
			return o, err
		}
		o.latencies = append(o.latencies, latency)
	}
	if o.engines, err = pick(engines, *engineNames); err != nil {
		return o, err
	}
	if o.workloads, err = pick(workloads, *workloadNames); err != nil {
		return o, err
	}
	o.queries, err = regexp.Compile(*queries)
	return o, err
}

func pick[T any](known map[string]T, names string) ([]T, error) {
	var picked []T
	for name := range strings.SplitSeq(names, ",") {
		item, ok := known[name]
		if !ok {
			return nil, fmt.Errorf("%q is not one of %v", name, slices.Sorted(maps.Keys(known)))
		}
		picked = append(picked, item)
	}
	return picked, nil
}

func run(o options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	bed, err := testbed.New(ctx)
	if err != nil {
		return err
	}
	defer bed.Close()
	var faults []error
	for _, w := range o.workloads {
		tables, err := measure(ctx, bed, w, o)
		if err != nil {
			return err
		}
		for _, t := range tables {
			t.print(os.Stdout)
			faults = append(faults, t.faults()...)
		}
	}
	return errors.Join(faults...)
}
