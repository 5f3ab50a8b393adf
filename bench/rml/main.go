// Command rml times "fedquery materialize --mapping" beside Morph-KGC on a generated CSV file, alone on ten times the
// rows, and beside Morph-KGC again on GTFS-Madrid-Bench, which has joins. It fails if an output is not exactly the
// input's triples, or a target is missed.
//
//	go run -C bench ./rml [-rows N] [-copies N] [-runs N]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"

	"github.com/fedquery/fedquery/testbed/install"
)

const (
	leastSpeedUp = 3
	mostMemory   = 0.25
	scale        = 10
	// mostGrowth is the limit on the time for each row of the larger table, over that of the smaller.
	mostGrowth = 1.2
)

func main() {
	rows := flag.Int("rows", 1_000_000, "rows of the smaller table, or 0 to leave the tables out")
	copies := flag.Int("copies", 10, "copies of GTFS's data in its larger input, or 0 to leave GTFS out")
	runs := flag.Int("runs", 3, "runs of each processor")
	flag.Parse()
	if err := run(*rows, *copies, max(*runs, 1)); err != nil {
		fmt.Fprintln(os.Stderr, "rml:", err)
		os.Exit(1)
	}
}

func run(rows, copies, runs int) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	dir, err := os.MkdirTemp("", "fedquery-bench-rml-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := install.Debian(ctx, "time", "time"); err != nil {
		return err
	}
	streaming, distinct, err := ours(ctx, dir)
	if err != nil {
		return err
	}
	peers, err := morphKGC(ctx, dir)
	if err != nil {
		return err
	}

	b := bench{dir, runs, streaming, distinct, peers}
	var outcomes []error
	if rows > 0 {
		outcomes = append(outcomes, b.tables(ctx, rows))
	}
	if copies > 0 {
		outcomes = append(outcomes, b.joins(ctx, copies))
	}
	return errors.Join(outcomes...)
}

type bench struct {
	dir                 string
	runs                int
	streaming, distinct processor
	peers               []processor
}

const heading = "\n| Input | Processor | Triples | Time | CPU time | Peak memory |\n|---|---|--:|--:|--:|--:|\n"

var errMissed = errors.New("a target is missed")

func (b bench) tables(ctx context.Context, rows int) error {
	fmt.Print(heading)
	small, err := medians(ctx, b.dir, cities(rows), b.runs, append([]processor{b.streaming, b.distinct}, b.peers...)...)
	if err != nil {
		return err
	}
	large, err := medians(ctx, b.dir, cities(scale*rows), b.runs, b.streaming, b.distinct)
	if err != nil {
		return err
	}
	speedUp, share := compare(small[0], small[2:])
	fmt.Printf("\nfedquery is %.1f times as fast as Morph-KGC (target: at least %v), in %.2f of its memory "+
		"(target: at most %v).\n", speedUp, leastSpeedUp, share, mostMemory)
	distinctSpeedUp, distinctShare := compare(small[1], small[2:])
	fmt.Printf("With --distinct, the figures are %.1f and %.2f.\n", distinctSpeedUp, distinctShare)
	growth := large[0].wall.Seconds() / small[0].wall.Seconds() / scale
	fmt.Printf("On %d times the rows, a row takes %.2f times as long (target: at most %v).\n", scale,
		growth, mostGrowth)
	if speedUp < leastSpeedUp || share > mostMemory || growth > mostGrowth {
		return errMissed
	}
	return nil
}

func (b bench) joins(ctx context.Context, copies int) (outcome error) {
	for _, in := range []input{gtfs(1), gtfs(copies)}[:min(copies, 2)] {
		fmt.Print(heading)
		costs, err := medians(ctx, b.dir, in, b.runs, append([]processor{b.distinct}, b.peers...)...)
		if err != nil {
			return err
		}
		speedUp, share := compare(costs[0], costs[1:])
		fmt.Printf("\nfedquery is %.1f times as fast as Morph-KGC (target: at least %v), in %.2f of its memory.\n",
			speedUp, leastSpeedUp, share)
		if speedUp < leastSpeedUp {
			outcome = errMissed
		}
	}
	return outcome
}

// compare holds fedquery against the least time and the least memory of any of the peers.
func compare(c cost, peers []cost) (speedUp, share float64) {
	best := peers[0]
	for _, peer := range peers {
		best.wall, best.memory = min(best.wall, peer.wall), min(best.memory, peer.memory)
	}
	return best.wall.Seconds() / c.wall.Seconds(), float64(c.memory) / float64(best.memory)
}
