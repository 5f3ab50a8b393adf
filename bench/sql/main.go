// Command sql times a PostgreSQL member beside hand-written SQL through the same driver, and measures the memory of a
// command that streams a large table. It fails if an answer differs or the stream takes too much memory.
//
//	go run -C bench ./sql [flags] [queries] [stream]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/fedquery/fedquery/testbed"
)

var (
	only       = flag.String("queries", "", "run only the queries whose names match this `regexp`")
	leastRuns  = flag.Int("runs", 9, "the fewest timed runs of each query")
	patience   = flag.Duration("patience", 2*time.Second, "repeat a query for at least this long")
	streamRows = flag.Int("rows", 10_000_000, "the rows of the table that is streamed")
	keep       = flag.Bool("keep", false, "measure nothing: make the database, print its address and keep it running")
	address    = flag.String("database", "", "use the database at this `address`, which -keep has printed")
	profile    = flag.String("cpuprofile", "", "write a CPU profile of the queries to this `file`")
)

func main() {
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "sql:", err)
		os.Exit(1)
	}
}

func run(chosen []string) error {
	for _, name := range chosen {
		if name != "queries" && name != "stream" {
			return fmt.Errorf("%q is neither queries nor stream", name)
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	bed, err := testbed.New(ctx)
	if err != nil {
		return err
	}
	defer bed.Close()
	s, err := openShop(ctx, bed, *address)
	if err != nil {
		return err
	}
	defer s.close()
	if *keep {
		fmt.Printf("-database '%s'\nfedquery --fd %s\n", s.address, s.description)
		<-ctx.Done()
		return nil
	}
	if len(chosen) == 0 || slices.Contains(chosen, "queries") {
		err = s.timeQueries(ctx)
	}
	if len(chosen) == 0 || slices.Contains(chosen, "stream") {
		err = errors.Join(err, s.stream(ctx, bed, *streamRows))
	}
	return err
}
