package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fedquery/fedquery/testbed"
	"github.com/fedquery/fedquery/testbed/install"
)

const morphVersion = "2.10.0"

// A processor is a command that turns the input in its working directory into outputFile.
type processor struct {
	name    string
	command []string
}

// ours builds fedquery, and returns it as it streams and as it gives a set, which Morph-KGC always does.
func ours(ctx context.Context, dir string) (streaming, distinct processor, err error) {
	program, err := testbed.Build(ctx, "cmd/fedquery", dir)
	command := []string{program, "materialize", "--mapping", mappingFile, "-o", outputFile}
	return processor{"fedquery", command}, processor{"fedquery `--distinct`", append(command, "--distinct")}, err
}

// morphKGC installs Morph-KGC, and returns it with its defaults and with one process, which may need less memory.
func morphKGC(ctx context.Context, dir string) (processors []processor, err error) {
	packages, err := install.PyPI(ctx, "morph-kgc=="+morphVersion)
	if err != nil {
		return nil, err
	}
	for i, variant := range []struct{ name, setting string }{{"", ""}, {", one process", "number_of_processes=1\n"}} {
		path := filepath.Join(dir, fmt.Sprintf("morph-%d.ini", i))
		settings := "[CONFIGURATION]\noutput_file=" + outputFile + "\n" + variant.setting + "[Input]\nmappings=" + mappingFile + "\n"
		err = errors.Join(err, os.WriteFile(path, []byte(settings), 0o644))
		processors = append(processors, processor{"Morph-KGC " + morphVersion + variant.name,
			[]string{"env", "PYTHONPATH=" + packages, "python3", "-m", "morph_kgc", path}})
	}
	return processors, err
}

// A cost is what a run took. Its memory is the peak of its largest process, in KiB.
type cost struct {
	wall, cpu time.Duration
	memory    int64
}

func (p processor) run(ctx context.Context, dir string, want *digest) (c cost, err error) {
	if err := os.Remove(filepath.Join(dir, outputFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c, err
	}
	// Linux counts our own memory in the peak of a process that we start, so GNU time starts it instead.
	cmd := exec.CommandContext(ctx, "time", append([]string{"--format", "\n%M"}, p.command...)...)
	cmd.Dir = dir
	start := time.Now()
	output, err := cmd.CombinedOutput()
	c.wall = time.Since(start)
	messages := strings.TrimSpace(string(output))
	if err != nil {
		return c, fmt.Errorf("%w\n%s", err, messages)
	}
	c.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	if _, err := fmt.Sscan(messages[strings.LastIndex(messages, "\n")+1:], &c.memory); err != nil {
		return c, fmt.Errorf("reading the peak memory: %w", err)
	}
	return c, checkOutput(dir, want)
}

// medians lets the processors take turns on an input, and prints and returns the median cost of each.
func medians(ctx context.Context, dir string, in input, runs int, processors ...processor) ([]cost, error) {
	want, err := in.write(dir)
	if err != nil {
		return nil, err
	}
	samples := make([][]cost, len(processors))
	for range runs {
		for i, p := range processors {
			c, err := p.run(ctx, dir, &want)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", p.name, err)
			}
			samples[i] = append(samples[i], c)
		}
	}
	costs := make([]cost, len(processors))
	for i, p := range processors {
		c := cost{
			wall:   median(samples[i], func(c cost) time.Duration { return c.wall }),
			cpu:    median(samples[i], func(c cost) time.Duration { return c.cpu }),
			memory: median(samples[i], func(c cost) int64 { return c.memory }),
		}
		costs[i] = c
		fmt.Printf("| %s | %s | %d | %.2f s | %.2f s | %d MiB |\n", in.name, p.name, want.lines,
			c.wall.Seconds(), c.cpu.Seconds(), c.memory>>10)
	}
	return costs, nil
}

func median[T ~int64](samples []cost, of func(cost) T) T {
	var values []T
	for _, c := range samples {
		values = append(values, of(c))
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
