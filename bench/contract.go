package main

import (
	"context"
	"errors"
	"time"

	"github.com/fedquery/fedquery/bench/assignment"
	"github.com/fedquery/fedquery/testbed"
	"github.com/fedquery/fedquery/testbed/answer"
)

// A workload is a federation and queries over it.
type workload struct {
	name  string
	start func(ctx context.Context, bed *testbed.Bed, seed uint64) (*federation, error)
}

// A federation is a workload whose servers are running.
type federation struct {
	members []member
	queries []query
	// describe writes the description, given the members with their proxies.
	describe func([]member) string
	// selectsSources is set where the queries have no SERVICE clauses.
	selectsSources bool
	withoutPeers   bool
	// servers is the value of testbed.ReuseVariable that lets another run use the federation's own servers.
	servers string
}

// A member is reached through a proxy of its own.
type member struct {
	service    string
	host, path string
	// graph is set for a member that is one named graph of a SPARQL server.
	graph    string
	isSPARQL bool
	proxy    string
	// distance, if set, multiplies the latency. bandwidth, if set, is in bytes a second.
	distance, bandwidth int64
}

func (m member) address() string { return "http://" + m.proxy + m.path }

type query struct {
	name, text string
	want       *answer.Expectation
	// A query without SERVICE has its members picked by hand, as requests and as a query with SERVICE.
	assignment   *assignment.Assignment
	withServices string
}

// An engine is one way to answer queries.
type engine struct {
	name string
	// warm marks a process that keeps running. Any other engine starts a command for each query.
	warm bool
	// peer marks another project's engine: its failures go in the table, but do not fail the benchmark.
	peer bool
	// informed marks one that knows which members to ask for a query without SERVICE. Any other probes them all.
	informed bool
	// prepare installs or builds the engine, or gives errUnsupported if the workload is not for it. What it starts must
	// stop when ctx ends.
	prepare func(ctx context.Context, s *setting) (runner, error)
}

// A runner answers a query once.
type runner func(ctx context.Context, t trial) (sample, error)

// A trial is one run to make.
type trial struct {
	query
	limit time.Duration
	// weigh asks for the peak memory, which may cost a little time.
	weigh bool
}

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
