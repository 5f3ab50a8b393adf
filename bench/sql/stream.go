package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/fedquery/fedquery/testbed"
	"github.com/fedquery/fedquery/testbed/install"
)

const (
	mostMiB    = 100
	fillVisits = `TRUNCATE visits;
INSERT INTO visits SELECT i, 1 + floor(random() * 50000), floor(random() * 600) FROM generate_series(1, %d) i`
	allVisits = prefixes + "SELECT ?visit ?product ?seconds { ?visit :viewed ?product ; :seconds ?seconds }"
)

// digest stands for lines in any order.
type digest struct {
	lines int
	sum   uint64
}

func (d *digest) add(line []byte) {
	d.lines++
	d.sum += uint64(crc32.ChecksumIEEE(line))
}

func (s *shop) stream(ctx context.Context, bed *testbed.Bed, rows int) error {
	if err := install.Debian(ctx, "time", "time"); err != nil {
		return err
	}
	program, err := bed.Build("cmd/fedquery")
	if err != nil {
		return err
	}
	if err := s.exec(ctx, fmt.Sprintf(fillVisits, rows)); err != nil {
		return err
	}
	if err := s.exec(ctx, "VACUUM ANALYZE visits"); err != nil {
		return err
	}
	began := time.Now()
	want, err := s.streamByHand(ctx)
	if err != nil {
		return err
	}
	byHand := time.Since(began)
	began = time.Now()
	got, peakMiB, err := s.streamByCommand(ctx, program)
	if err != nil {
		return err
	}
	if got != want || got.lines != rows+1 {
		return fmt.Errorf("the streams differ: %d lines from fedquery, %d by hand", got.lines, want.lines)
	}
	fmt.Printf("%d rows stream as TSV in %.1f s and %d MiB (target: under %d); by hand in %.1f s\n",
		rows, time.Since(began).Seconds(), peakMiB, mostMiB, byHand.Seconds())
	if peakMiB >= mostMiB {
		return errors.New("the stream misses its target")
	}
	return nil
}

func (s *shop) streamByHand(ctx context.Context) (d digest, err error) {
	line := []byte("?visit\t?product\t?seconds")
	d.add(line)
	result := s.conn.ExecParams(ctx, "SELECT id, product_id, seconds FROM visits", nil, nil, nil, nil)
	for result.NextRow() {
		line = line[:0]
		for i, before := range []string{"<" + base + "visit/", ">\t<" + base + "product/", ">\t"} {
			line = append(append(line, before...), result.Values()[i]...)
		}
		d.add(line)
	}
	_, err = result.Close()
	return d, err
}

func (s *shop) streamByCommand(ctx context.Context, program string) (d digest, peakMiB int, err error) {
	var messages strings.Builder
	cmd := exec.CommandContext(ctx, "time", "--format", "%M",
		program, "query", "--fd", s.description, "--results", "tsv", "-e", allVisits)
	cmd.Stderr = &messages
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return d, 0, err
	}
	lines := bufio.NewScanner(output)
	lines.Buffer(make([]byte, 1<<16), 1<<16)
	for lines.Scan() {
		d.add(lines.Bytes())
	}
	if err := errors.Join(lines.Err(), cmd.Wait()); err != nil {
		return d, 0, fmt.Errorf("%w: %s", err, &messages)
	}
	kibibytes, err := strconv.Atoi(strings.TrimSpace(messages.String()))
	return d, kibibytes >> 10, err
}
