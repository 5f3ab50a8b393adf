package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// grace is the time that a resident process has to stop by itself after the time limit. It is long, because one that
// is started again has lost its warmth.
const grace = 15 * time.Second

// resident makes a runner of a process that keeps running and times itself. The process prints the line "ready". Then,
// for each line "LIMIT-IN-MILLISECONDS TASK-FILE" that it reads, it prints the line "TOTAL FIRST-ROW LENGTH", with
// times in nanoseconds, and that many bytes of SPARQL JSON; or the line "error MESSAGE". At the limit the members
// start to refuse its requests, which stops an engine that has no time limit of its own.
func resident(ctx context.Context, s *setting, args []string, task func(query) (string, error)) (runner, error) {
	p, err := startResident(ctx, args)
	if err != nil {
		return nil, err
	}
	return func(_ context.Context, t trial) (sample, error) {
		text, err := task(t.query)
		if err != nil {
			return sample{}, err
		}
		file, err := s.write("task", text)
		if err != nil {
			return sample{}, err
		}
		if p.ended {
			progress("starting %s again, cold", filepath.Base(args[0]))
			again, err := startResident(ctx, args)
			if err != nil {
				return sample{}, err
			}
			p = again
		}
		return weighed(p.cmd.Process.Pid, t, func() (sample, error) {
			s.network.deadline.Store(new(time.Now().Add(t.limit)))
			defer s.network.deadline.Store(nil)
			return p.ask(file, t.limit)
		})
	}, nil
}

type residentProcess struct {
	cmd      *exec.Cmd
	in       io.Writer
	out      *bufio.Reader
	messages strings.Builder
	ended    bool
}

func startResident(ctx context.Context, args []string) (*residentProcess, error) {
	p := &residentProcess{cmd: program(ctx, args)}
	p.cmd.Stderr = &p.messages
	in, err := p.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := p.cmd.StdoutPipe()
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	p.in, p.out = in, bufio.NewReader(out)
	if line, _ := p.out.ReadString('\n'); line != "ready\n" {
		return nil, p.end(line)
	}
	return p, nil
}

// end stops a process that has not kept to the exchange, and gives its last words.
func (p *residentProcess) end(printed string) error {
	p.ended = true
	_ = p.cmd.Process.Kill() // It may have ended by itself.
	_ = p.cmd.Wait()
	return fmt.Errorf("%s: %.200s%s", p.cmd.ProcessState, printed, p.messages.String()[max(0, p.messages.Len()-300):])
}

func (p *residentProcess) ask(file string, limit time.Duration) (sample, error) {
	start := time.Now()
	defer time.AfterFunc(limit+grace, func() { _ = p.cmd.Process.Kill() }).Stop()
	fmt.Fprintln(p.in, limit.Milliseconds(), file)
	got, err := p.readAnswer()
	if got.total >= limit || (err != nil && time.Since(start) >= limit) {
		return sample{total: limit}, errTimeLimit
	}
	return got, err
}

func (p *residentProcess) readAnswer() (got sample, err error) {
	line, _ := p.out.ReadString('\n')
	if message, failed := strings.CutPrefix(line, "error "); failed {
		return got, errors.New(message)
	}
	var length int
	if _, err := fmt.Sscan(line, &got.total, &got.firstRow, &length); err != nil {
		return got, p.end(line)
	}
	got.results = make([]byte, length)
	if _, err := io.ReadFull(p.out, got.results); err != nil {
		return got, p.end("")
	}
	return got, nil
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
