// Command engine measures the fedquery command where no member is the bottleneck: its start, rows that pass through,
// and a join and sort that do not fit in memory. It needs GNU time.
//
//	go run -C bench ./engine [-against COMMIT] [start] [stream] [spill]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"slices"

	"github.com/fedquery/fedquery/testbed"
)

var (
	rows    = flag.Int("rows", 10_000_000, "the rows of the large runs; the small one has a tenth")
	against = flag.String("against", "", "also compare the start with that of fedquery at this `commit`")
)

// rig is what every measurement needs.
type rig struct {
	dir, fedquery, empty, endpoint string
}

func main() {
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "engine:", err)
		os.Exit(1)
	}
}

func run(chosen []string) error {
	dir, err := os.MkdirTemp("", "fedquery-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	server := httptest.NewServer(endpoint())
	defer server.Close()
	r := rig{dir: dir, endpoint: server.URL}
	if r.fedquery, err = testbed.Build(context.Background(), "cmd/fedquery", dir); err != nil {
		return err
	}
	if r.empty, err = testbed.Build(context.Background(), "bench/engine/empty", dir); err != nil {
		return err
	}
	for _, m := range []struct {
		name    string
		measure func() error
	}{{"start", r.start}, {"stream", r.stream}, {"spill", r.spill}} {
		if len(chosen) == 0 || slices.Contains(chosen, m.name) {
			err = errors.Join(err, m.measure())
		}
	}
	return err
}
