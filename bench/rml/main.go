// Command rml times "fedquery materialize --mapping" beside Morph-KGC on a generated CSV file, and alone on ten times the
// rows. It fails if an output is not exactly the table's triples, or a target is missed.
//
//	go run -C bench ./rml [-rows N] [-runs N]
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
	rows := flag.Int("rows", 1_000_000, "rows of the smaller table")
	runs := flag.Int("runs", 3, "runs of each processor")
	flag.Parse()
	if err := run(max(*rows, 1), max(*runs, 1)); err != nil {
		fmt.Fprintln(os.Stderr, "rml:", err)
		os.Exit(1)
	}
}

func run(rows, runs int) error {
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

	fmt.Print("| Processor | Rows | Time | CPU time | Peak memory |\n|---|--:|--:|--:|--:|\n")
	small, err := medians(ctx, dir, rows, runs, append([]processor{streaming, distinct}, peers...)...)
	if err != nil {
		return err
	}
	large, err := medians(ctx, dir, scale*rows, runs, streaming)
	if err != nil {
		return err
	}
	return judge(small[0], small[1], large[0], small[2:])
}

// judge holds fedquery against the least time and the least memory of any of the peers.
func judge(streaming, distinct, large cost, peers []cost) error {
	best := peers[0]
	for _, c := range peers {
		best.wall, best.memory = min(best.wall, c.wall), min(best.memory, c.memory)
	}
	speedUp := func(c cost) float64 { return best.wall.Seconds() / c.wall.Seconds() }
	share := func(c cost) float64 { return float64(c.memory) / float64(best.memory) }
	growth := large.wall.Seconds() / streaming.wall.Seconds() / scale
	fmt.Printf("\nfedquery is %.1f times as fast as Morph-KGC (target: at least %v), in %.2f of its memory (target: at most %v).\n",
		speedUp(streaming), leastSpeedUp, share(streaming), mostMemory)
	fmt.Printf("Morph-KGC also removes duplicates. With sort -u to do that, the figures are %.1f and %.2f.\n", speedUp(distinct), share(distinct))
	fmt.Printf("On %d times the rows, a row takes %.2f times as long (target: at most %v).\n", scale, growth, mostGrowth)
	if speedUp(streaming) < leastSpeedUp || share(streaming) > mostMemory || growth > mostGrowth {
		return errors.New("a target is missed")
	}
	return nil
}
