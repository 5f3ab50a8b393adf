package main

import (
	"context"
	"errors"
	"time"

	"github.com/fedquery/fedquery/testbed"
)

var (
	engines   = map[string]engine{}
	workloads = map[string]workload{}
)

// A workload is a federation and queries over it.
type workload struct {
	name string
	// load gives the description, with the servers at their example ports, and the queries.
	load func() (description string, queries []query, err error)
}

type query struct{ name, text string }

// An engine is one way to answer queries.
type engine struct {
	name string
	// peer marks another project's engine: its failures go in the table, but do not fail the benchmark.
	peer bool
	// prepare installs or builds the engine. What it starts must stop when ctx ends.
	prepare func(ctx context.Context, s setting) (runner, error)
}

// A setting is a running federation.
type setting struct {
	bed *testbed.Bed
	// hosts are the members' proxies, and description is the path of a file that describes them.
	hosts       testbed.Hosts
	description string
	// limit is the time that one run may take.
	limit time.Duration
}

// A runner answers a query once. Only if weigh is set need it measure memory, which may cost it a little time.
type runner func(ctx context.Context, q query, weigh bool) (sample, error)

// A runner's errors for a query that it has no way to ask, and for one that passed the time limit.
var (
	errUnsupported = errors.New("unsupported")
	errTimeLimit   = errors.New("time limit")
)

// A sample is one run. The proxies fill in requests and bytes.
type sample struct {
	// results is the answer as SPARQL JSON.
	results         []byte
	total, firstRow time.Duration
	peakMemory      int64
	requests, bytes int64
}

func addEngine(e engine) { engines[e.name] = e }

func addWorkload(w workload) { workloads[w.name] = w }
