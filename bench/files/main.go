// Command files times whole commands over CSV and Parquet files beside DuckDB's command line, at two sizes. It fails if
// an answer differs from DuckDB's or a target is missed.
//
//	go run -C bench ./files [-rows N] [-scale N] [-runs N] [-keep DIR]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/fedquery/fedquery/testbed"
	"github.com/fedquery/fedquery/testbed/install"
)

const (
	duckDBVersion = "1.5.1"
	mostMiB       = 256
	// mostGrowth is the limit on the time for each row of the larger files, over that of the smaller.
	mostGrowth = 1.2
)

// formats have the most that the geometric mean of the ratios to DuckDB may be.
var formats = []struct {
	extension string
	mostRatio float64
}{{"csv", 2}, {"parquet", 3}}

var (
	rows  = flag.Int("rows", 2_000_000, "orders in the smaller files")
	scale = flag.Int("scale", 10, "how many times as many the larger files have, or 0 to leave them out")
	runs  = flag.Int("runs", 5, "timed runs of each command on the smaller files; the larger get at most three")
	keep  = flag.String("keep", "", "measure nothing: write the smaller files and their descriptions to this `folder`")
)

var errMissed = errors.New("a target is missed")

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "files:", err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	programs, err := install.Conda(ctx, "duckdb-cli="+duckDBVersion)
	if err != nil {
		return err
	}
	s := shop{dir: *keep, duckDB: filepath.Join(programs, "duckdb")}
	if *keep != "" {
		return s.write(ctx, *rows)
	}
	if s.dir, err = os.MkdirTemp("", "fedquery-bench-files-"); err != nil {
		return err
	}
	defer os.RemoveAll(s.dir)
	if s.fedquery, err = testbed.Build(ctx, "cmd/fedquery", s.dir); err != nil {
		return err
	}
	if err := install.Debian(ctx, "time", "time"); err != nil {
		return err
	}
	small, err := s.measureAll(ctx, *rows, max(*runs, 1))
	if err != nil {
		return err
	}
	met := judge(small)
	if *scale > 0 {
		large, err := s.measureAll(ctx, *rows**scale, min(max(*runs, 1), 3))
		if err != nil {
			return err
		}
		met = judgeGrowth(small, large) && met
	}
	if !met {
		return errMissed
	}
	return nil
}

// measureAll returns the results for each format, and prints them.
func (s shop) measureAll(ctx context.Context, rows, runs int) (all [][]result, err error) {
	if err := s.write(ctx, rows); err != nil {
		return nil, err
	}
	fmt.Printf("\n| %d rows | fedquery | DuckDB | Ratio | fedquery's memory | DuckDB's |\n|---|--:|--:|--:|--:|--:|\n", rows)
	for _, format := range formats {
		var results []result
		for _, q := range queries() {
			r, err := s.measure(ctx, q, format.extension, runs)
			if err != nil {
				return nil, fmt.Errorf("%s on %s: %w", q.name, format.extension, err)
			}
			fmt.Printf("| %s, %s | %.0f ms | %.0f ms | %.2f | %d MiB | %d MiB |\n", format.extension, q.name,
				1000*r.ours.seconds, 1000*r.theirs.seconds, r.ratio(), r.ours.peakMiB, r.theirs.peakMiB)
			results = append(results, r)
		}
		all = append(all, results)
	}
	fmt.Println()
	return all, nil
}

func summarise(results []result) (meanRatio float64, peakMiB int) {
	for _, r := range results {
		meanRatio, peakMiB = meanRatio+math.Log(r.ratio()), max(peakMiB, r.ours.peakMiB)
	}
	return math.Exp(meanRatio / float64(len(results))), peakMiB
}

func judge(all [][]result) (met bool) {
	met = true
	for i, format := range formats {
		ratio, peak := summarise(all[i])
		fmt.Printf("%s: %.2f times DuckDB's time (target: at most %v), in at most %d MiB (target: under %d).\n",
			format.extension, ratio, format.mostRatio, peak, mostMiB)
		met = met && ratio <= format.mostRatio && peak < mostMiB
	}
	return met
}

func judgeGrowth(small, large [][]result) (met bool) {
	met = true
	for i, format := range formats {
		var worst float64
		for j := range small[i] {
			worst = max(worst, large[i][j].ours.seconds/small[i][j].ours.seconds)
		}
		ratio, peak := summarise(large[i])
		fmt.Printf("%s: %.2f times DuckDB's time, and at most %.1f times that on the smaller files (target: %.0f), "+
			"in at most %d MiB.\n", format.extension, ratio, worst, mostGrowth*float64(*scale), peak)
		met = met && worst <= mostGrowth*float64(*scale) && peak < mostMiB
	}
	return met
}
