package main

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

func median(runs int, once func() error) (time.Duration, error) {
	times := make([]time.Duration, runs)
	for i := range times {
		began := time.Now()
		if err := once(); err != nil {
			return 0, err
		}
		times[i] = time.Since(began)
	}
	slices.Sort(times)
	return times[runs/2], nil
}

// answer takes a command's output and keeps its number of lines and a checksum.
type answer struct {
	lines    int
	checksum uint32
	peakMiB  int
}

func (a *answer) Write(text []byte) (int, error) {
	a.lines, a.checksum = a.lines+bytes.Count(text, []byte("\n")), crc32.Update(a.checksum, crc32.IEEETable, text)
	return len(text), nil
}

func (r rig) query(wantRows int, args ...string) (*answer, error) {
	var messages strings.Builder
	got, cmd := &answer{}, exec.Command("time", append([]string{"--format", "%M", r.fedquery, "query", "--results", "tsv"}, args...)...)
	cmd.Stdout, cmd.Stderr = got, &messages
	if err := cmd.Run(); err != nil || got.lines != wantRows+1 {
		return nil, errors.Join(err, fmt.Errorf("%d lines for %d rows: %s", got.lines, wantRows, &messages))
	}
	kibibytes, err := strconv.Atoi(strings.TrimSpace(messages.String()))
	got.peakMiB = kibibytes >> 10
	return got, err
}

func (r rig) address(rows, step int, value string) string {
	return fmt.Sprintf("%s/?rows=%d&step=%d&value=%s", r.endpoint, rows, step, value)
}

func tokenise(address string) error {
	response, err := http.Get(address)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	for tokens := jsontext.NewDecoder(response.Body, jsontext.AllowDuplicateNames(true)); ; {
		if _, err := tokens.ReadToken(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (r rig) stream() error {
	for _, size := range []struct{ rows, runs int }{{*rows / 10, 5}, {*rows, 1}} {
		address := r.address(size.rows, 1, "x")
		var got *answer
		floor, floorErr := median(size.runs, func() error { return tokenise(address) })
		own, err := median(size.runs, func() (err error) {
			got, err = r.query(size.rows, "-e", "SELECT ?s ?x { SERVICE <"+address+"> { ?s <urn:p> ?x } }")
			return err
		})
		if err := errors.Join(floorErr, err); err != nil {
			return err
		}
		fmt.Printf("stream: %d rows in %v and %d MiB; downloading and tokenising takes %v: %.2f of its speed\n",
			size.rows, own, got.peakMiB, floor, floor.Seconds()/own.Seconds())
	}
	return nil
}

func (r rig) spill() error {
	// Both steps are prime, so each member has every subject once unless the rows are a multiple of one.
	description := "PREFIX fd: <http://w3id.org/hefquin/feddesc#> PREFIX fq: <https://w3id.org/fedquery/ns#>\n"
	for value, step := range map[string]int{"x": 7919, "y": 104_729} {
		description += fmt.Sprintf(`[] a fd:RDFBasedFederationMember ; fd:serviceURI "urn:%s" ; fq:bindJoin fq:Never ; fd:interface
			[ a fd:FixedEndpointInterface ; fd:supportedProtocol fd:SPARQLProtocol ; fd:endpointAddress %q ] .
			`, value, r.address(*rows, step, value))
	}
	path := filepath.Join(r.dir, "federation.ttl")
	if err := os.WriteFile(path, []byte(description), 0o600); err != nil {
		return err
	}
	var checksums []uint32
	for _, budget := range []string{"64GiB", "256MiB"} {
		began := time.Now()
		got, err := r.query(*rows, "--fd", path, "--max-memory", budget,
			"-e", "SELECT * { SERVICE <urn:x> { ?s <urn:p> ?x } SERVICE <urn:y> { ?s <urn:p> ?y } } ORDER BY DESC(?y)")
		if err != nil {
			return err
		}
		fmt.Printf("spill: a join and sort of %d rows under --max-memory %s in %v and %d MiB\n", *rows, budget, time.Since(began), got.peakMiB)
		checksums = append(checksums, got.checksum)
	}
	if checksums[0] != checksums[1] {
		return errors.New("the two answers differ")
	}
	return nil
}
