package main

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/csv"
	"fmt"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

var (
	//go:embed shop.sql
	script string
	//go:embed federation.ttl
	description string
	//go:embed queries.txtar
	cases []byte
)

type query struct{ name, sparql, sql string }

func queries() (all []query) {
	for _, file := range txtar.Parse(cases).Files {
		sparql, sql, _ := strings.Cut(string(file.Data), "\n\n")
		all = append(all, query{file.Name, sparql, sql})
	}
	return all
}

// shop is a folder of files, and the programs that query them.
type shop struct{ dir, fedquery, duckDB string }

func (s shop) write(ctx context.Context, rows int) error {
	for _, format := range formats {
		text := strings.ReplaceAll(description, "EXT", format.extension)
		if err := os.WriteFile(filepath.Join(s.dir, format.extension+".ttl"), []byte(text), 0o600); err != nil {
			return err
		}
	}
	command := exec.CommandContext(ctx, s.duckDB, "-c", fmt.Sprintf("SET VARIABLE rows = %d;\n%s", rows, script))
	command.Dir, command.Stderr = s.dir, os.Stderr
	return command.Run()
}

// cost is the median time of a command, and the most memory that it had.
type cost struct {
	seconds float64
	peakMiB int
}

type result struct{ ours, theirs cost }

func (r result) ratio() float64 { return r.ours.seconds / r.theirs.seconds }

// measure runs the two commands in turn. The first round only warms the page cache.
func (s shop) measure(ctx context.Context, q query, extension string, runs int) (result, error) {
	commands := [2][]string{
		{s.fedquery, "--fd", extension + ".ttl", "--results", "csv", "-e", q.sparql},
		{s.duckDB, "-csv", "-c", strings.ReplaceAll(q.sql, "EXT", extension)},
	}
	var costs [2][]cost
	for range runs + 1 {
		var answers [2][]string
		for i, command := range commands {
			c, output, err := s.run(ctx, command)
			if err == nil {
				answers[i], err = rowsOf(output)
			}
			if err != nil {
				return result{}, err
			}
			costs[i] = append(costs[i], c)
		}
		if len(answers[1]) < 2 || !slices.Equal(answers[0], answers[1]) {
			return result{}, fmt.Errorf("the answers differ: %.300q and %.300q", fmt.Sprint(answers[0]), fmt.Sprint(answers[1]))
		}
	}
	return result{typical(costs[0][1:]), typical(costs[1][1:])}, nil
}

func typical(costs []cost) cost {
	peak := slices.MaxFunc(costs, func(a, b cost) int { return a.peakMiB - b.peakMiB }).peakMiB
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.seconds, b.seconds) })
	return cost{costs[len(costs)/2].seconds, peak}
}

// run has GNU time start the command, since a child of this process would count its parent's memory as its own.
func (s shop) run(ctx context.Context, arguments []string) (c cost, output []byte, err error) {
	command := exec.CommandContext(ctx, "time", append([]string{"--format", "%M"}, arguments...)...)
	var messages bytes.Buffer
	command.Dir, command.Stderr = s.dir, &messages
	began := time.Now()
	output, err = command.Output()
	c.seconds = time.Since(began).Seconds()
	kibibytes, unexpected := strconv.Atoi(strings.TrimSpace(messages.String()))
	if err := cmp.Or(err, unexpected); err != nil {
		return c, nil, fmt.Errorf("%s: %w\n%s", arguments[0], err, &messages)
	}
	c.peakMiB = kibibytes >> 10
	return c, output, nil
}

// rowsOf returns the sorted rows of a CSV text, with numbers to the cent: DuckDB sums the amounts of CSV as doubles.
func rowsOf(text []byte) (rows []string, err error) {
	records, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	for _, cells := range records {
		for i, cell := range cells {
			if number, ok := new(big.Rat).SetString(cell); ok {
				cells[i] = number.FloatString(2)
			}
		}
		rows = append(rows, strings.Join(cells, ","))
	}
	slices.Sort(rows)
	return rows, err
}
