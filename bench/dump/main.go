// Command dump measures queries over an RDF dump under "fedquery serve", as a file member and as --data, beside
// Oxigraph's in-memory store. It checks every answer. It needs Linux and Python.
//
//	go run -C bench ./dump [-triples N]
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fedquery/fedquery/testbed"
	"github.com/fedquery/fedquery/testbed/install"
)

const (
	oxigraphVersion = "0.5.13"
	// rounds is how often each query is timed, each time with another key.
	rounds = 21
)

func main() {
	triples := flag.Int("triples", 10_000_000, "the size of the dump")
	flag.Parse()
	if err := run(context.Background(), people(max(*triples/triplesOfPerson, 1000))); err != nil {
		fmt.Fprintln(os.Stderr, "dump:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, data people) error {
	dir, err := os.MkdirTemp("", "fedquery-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program, err := testbed.Build(ctx, "cmd/fedquery", dir)
	if err != nil {
		return err
	}
	packages, err := install.PyPI(ctx, "pyoxigraph=="+oxigraphVersion)
	if err != nil {
		return err
	}
	path, description := filepath.Join(dir, "people.nt"), filepath.Join(dir, "federation.ttl")
	size, err := data.write(path)
	if err != nil {
		return err
	}
	// A file that has only just been written is read again, since it could change and keep its time.
	if err := os.Chtimes(path, time.Time{}, time.Now().Add(-time.Minute)); err != nil {
		return err
	}
	err = os.WriteFile(description, []byte(`PREFIX fd: <http://w3id.org/hefquin/feddesc#>
		PREFIX fq: <https://w3id.org/fedquery/ns#>
		[] fd:serviceURI "urn:people" ; fd:interface [ a fq:FileInterface ; fq:location "people.nt" ] .`), 0o600)
	if err != nil {
		return err
	}
	fmt.Printf("%d triples in %d MiB of N-Triples\n\n| Store | First answer | CPU time | Second query |", data*triplesOfPerson, size>>20)
	for _, q := range queries {
		fmt.Printf(" %s |", q.name)
	}
	fmt.Printf(" Peak resident | Heap and mapped files | Load average |\n|---%s|\n", strings.Repeat("|--:", len(queries)+6))
	for _, contender := range []struct {
		name  string
		start func() (*store, error)
	}{
		{"File member", func() (*store, error) { return serve(program, "--fd", description) }},
		{"`--data`", func() (*store, error) { return serve(program, "--data", path) }},
		{"Oxigraph " + oxigraphVersion, func() (*store, error) { return oxigraph(packages, path) }},
	} {
		if err := measure(contender.name, contender.start, data); err != nil {
			return fmt.Errorf("%s: %w", contender.name, err)
		}
	}
	return nil
}

func measure(name string, start func() (*store, error), data people) error {
	began := time.Now()
	s, err := start()
	if err != nil {
		return err
	}
	defer s.stop()
	if _, err := s.check(queries[0].make(data, 0)); err != nil {
		return err
	}
	first := time.Since(began)
	times := make([][]time.Duration, len(queries))
	for round := range rounds {
		for i, q := range queries {
			took, err := s.check(q.make(data, (round+1)*7919%int(data)))
			if err != nil {
				return err
			}
			times[i] = append(times[i], took)
		}
	}
	peak, held, err := s.memory()
	if err != nil {
		return err
	}
	load, err := os.ReadFile("/proc/loadavg")
	if err != nil {
		return err
	}
	fmt.Printf("| %s | %.1f s | %.1f s | %.2f ms |", name, first.Seconds(), s.stop().Seconds(), times[0][0].Seconds()*1000)
	for _, samples := range times {
		fmt.Printf(" %.2f ms |", slices.Sorted(slices.Values(samples))[rounds/2].Seconds()*1000)
	}
	fmt.Printf(" %d MiB | %d MiB | %s |\n", peak>>20, held>>20, strings.Fields(string(load))[0])
	return nil
}
