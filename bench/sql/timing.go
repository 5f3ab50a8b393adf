package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/fedquery/fedquery"
)

const mostMeanRatio, mostRatio = 1.5, 3

func (s *shop) timeQueries(ctx context.Context) error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	chosen := queries(wanted)
	if len(chosen) == 0 {
		return fmt.Errorf("no query matches %q", wanted)
	}
	engine, err := fedquery.Open(fedquery.Options{Descriptions: []string{s.description}})
	if err != nil {
		return err
	}
	defer engine.Close()
	if *profile != "" {
		file, err := os.Create(*profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}

	fmt.Print("| Query | Rows | fedquery | SQL | Ratio | Prepared SQL | Ratio |\n|---|--:|--:|--:|--:|--:|--:|\n")
	var toPlain, toPrepared []float64
	for _, q := range chosen {
		rows, times, err := s.timeQuery(ctx, engine, q)
		if err != nil {
			return fmt.Errorf("%s: %w", q.name, err)
		}
		own, plain, prepared := times[0], times[1], times[2]
		toPlain, toPrepared = append(toPlain, own/plain), append(toPrepared, own/prepared)
		fmt.Printf("| %s | %d | %s | %s | %s | %s | %s |\n", q.name, rows, milliseconds(own),
			milliseconds(plain), marked(own/plain, mostRatio), milliseconds(prepared), marked(own/prepared, mostRatio))
	}
	fmt.Printf("| Geometric mean | | | | %s | | %s |\n\n",
		marked(geometricMean(toPlain), mostMeanRatio), marked(geometricMean(toPrepared), mostMeanRatio))
	fmt.Printf("Times are milliseconds. Bold ratios miss their target: %v for a query, and %v for the mean.\n",
		mostRatio, mostMeanRatio)
	return nil
}

func (s *shop) timeQuery(ctx context.Context, engine *fedquery.Engine, q query) (rows int, times []float64, err error) {
	prepared, err := q.prepared(ctx, s.conn)
	if err != nil {
		return 0, nil, err
	}
	runners := []runner{q.throughEngine(ctx, engine), q.unprepared(ctx, s.conn), prepared}
	rows, err = q.sameAnswers(runners)
	if err != nil {
		return 0, nil, err
	}
	times, err = medians(runners)
	return rows, times, err
}

func milliseconds(t float64) string {
	if t < 10 {
		return fmt.Sprintf("%.3f", t)
	}
	return fmt.Sprintf("%.0f", t)
}

func marked(ratio, target float64) string {
	if ratio > target {
		return fmt.Sprintf("**%.2f**", ratio)
	}
	return fmt.Sprintf("%.2f", ratio)
}

func geometricMean(ratios []float64) float64 {
	product := 1.0
	for _, ratio := range ratios {
		product *= ratio
	}
	return math.Pow(product, 1/float64(len(ratios)))
}

// medians returns milliseconds. The runners take turns in a shuffled order, and each run has a number of its own, so
// that none finds the pages that another has just read.
func medians(runners []runner) ([]float64, error) {
	random := rand.New(rand.NewPCG(1, 1))
	times := make([][]float64, len(runners))
	for began := time.Now(); len(times[0]) < max(*leastRuns, 1) || time.Since(began) < *patience; {
		for _, i := range random.Perm(len(runners)) {
			number, start := 1+random.IntN(mostNumber), time.Now()
			if err := runners[i](number, func([]string) {}); err != nil {
				return nil, err
			}
			times[i] = append(times[i], time.Since(start).Seconds()*1000)
		}
	}
	middle := make([]float64, len(runners))
	for i, runs := range times {
		slices.Sort(runs)
		middle[i] = runs[len(runs)/2]
	}
	return middle, nil
}
