package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// grace is the time that a resident process has to stop by itself after the time limit.
const grace = time.Second

// resident makes a runner of a process that keeps running and times itself. The process prints the line "ready". Then,
// for each line "LIMIT-IN-MILLISECONDS TASK-FILE" that it reads, it prints the line "TOTAL FIRST-ROW LENGTH", with
// times in nanoseconds, and that many bytes of SPARQL JSON; or the line "error MESSAGE". One that ends or overruns the
// limit is started again.
func resident(ctx context.Context, s *setting, args []string, task func(query) (string, error)) (runner, error) {
	p := &residentProcess{}
	if err := p.start(ctx, args); err != nil {
		return nil, err
	}
	return func(_ context.Context, t trial) (sample, error) {
		text, err := task(t.query)
		if err != nil {
			return sample{}, err
		}
		file, err := s.write("task", text)
		if err == nil && p.ctx.Err() != nil {
			err = p.start(ctx, args)
		}
		if err != nil {
			return sample{}, err
		}
		return weighed(p.pid, t, func() (sample, error) { return p.ask(file, t.limit) })
	}, nil
}

type residentProcess struct {
	pid int
	in  io.Writer
	out *bufio.Reader
	// ctx ends with the process, and stop ends both.
	ctx  context.Context
	stop context.CancelFunc
}

func (p *residentProcess) start(ctx context.Context, args []string) error {
	p.ctx, p.stop = context.WithCancel(ctx)
	cmd := program(p.ctx, args)
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		p.stop()
		return err
	}
	context.AfterFunc(p.ctx, func() { _ = cmd.Wait() })
	p.pid, p.in, p.out = cmd.Process.Pid, in, bufio.NewReader(out)
	if line, _ := p.out.ReadString('\n'); line != "ready\n" {
		p.stop()
		return fmt.Errorf("%s did not start: it printed %q", args[0], line)
	}
	return nil
}

func (p *residentProcess) ask(file string, limit time.Duration) (got sample, err error) {
	start := time.Now()
	defer time.AfterFunc(limit+grace, p.stop).Stop()
	fmt.Fprintln(p.in, limit.Milliseconds(), file)
	line, _ := p.out.ReadString('\n')
	if message, failed := strings.CutPrefix(line, "error "); failed {
		err = fmt.Errorf("%.300s", message)
	} else if got, err = p.readAnswer(line); err != nil {
		p.stop()
	}
	if got.total >= limit || (err != nil && time.Since(start) >= limit) {
		return sample{total: limit}, errTimeLimit
	}
	return got, err
}

func (p *residentProcess) readAnswer(header string) (got sample, err error) {
	var length int
	if _, err := fmt.Sscan(header, &got.total, &got.firstRow, &length); err != nil {
		return got, fmt.Errorf("the process ended or printed %.300q", header)
	}
	got.results = make([]byte, length)
	_, err = io.ReadFull(p.out, got.results)
	return got, err
}

// weighed makes a run of a process that is already running, and adds its peak memory during that run if asked.
func weighed(pid int, t trial, run func() (sample, error)) (sample, error) {
	if !t.weigh {
		return run()
	}
	// Writing 5 sets the peak back to the present size.
	if err := os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", pid), []byte("5"), 0); err != nil {
		return sample{}, err
	}
	got, err := run()
	if err != nil {
		return got, err
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if peak := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status); peak != nil {
		got.peakMemory, err = strconv.ParseInt(string(peak[1]), 10, 64)
		got.peakMemory <<= 10
	}
	return got, err
}
