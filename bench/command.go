package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/fedquery/fedquery/testbed"
	"github.com/fedquery/fedquery/testbed/install"
)

// command makes a runner that times a whole command, from its start to its exit. The command prints SPARQL JSON.
func command(ctx context.Context, arguments func(query) ([]string, error)) (runner, error) {
	if err := install.Debian(ctx, "time", "time"); err != nil {
		return nil, err
	}
	return func(ctx context.Context, t trial) (sample, error) {
		args, err := arguments(t.query)
		if err != nil {
			return sample{}, err
		}
		if t.weigh {
			// Linux counts our own memory in the peak of a process that we start, so GNU time starts it instead.
			// Ending that would leave the engine running, hence timeout.
			limit := fmt.Sprint(t.limit.Seconds())
			args = append([]string{"time", "--format", "\n%M", "timeout", "--foreground", "--signal=KILL", limit}, args...)
		} else {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, t.limit)
			defer cancel()
		}
		var stderr bytes.Buffer
		stdout := &rowWatcher{start: time.Now()}
		cmd := program(ctx, args)
		cmd.Stdout, cmd.Stderr = stdout, &stderr
		err = cmd.Run()
		got := sample{total: time.Since(stdout.start), firstRow: stdout.firstRow, results: stdout.text}
		messages := strings.TrimSpace(stderr.String())
		switch {
		case got.total >= t.limit:
			return got, errTimeLimit
		case err != nil:
			return got, fmt.Errorf("%w: %.300s", err, messages)
		case t.weigh:
			kibibytes, err := strconv.ParseInt(messages[strings.LastIndex(messages, "\n")+1:], 10, 64)
			got.peakMemory = kibibytes << 10
			return got, err
		}
		return got, nil
	}, nil
}

// program prepares a command that has the members' credentials and ends with ctx.
func program(ctx context.Context, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env = append(os.Environ(), testbed.TokenVariable+"="+testbed.Token)
	cmd.WaitDelay = time.Second
	return cmd
}

// rowWatcher collects SPARQL JSON and notes when its first term arrives.
type rowWatcher struct {
	text     []byte
	start    time.Time
	firstRow time.Duration
}

func (w *rowWatcher) Write(p []byte) (int, error) {
	w.text = append(w.text, p...)
	if w.firstRow == 0 && bytes.Contains(w.text, []byte(`"value"`)) {
		w.firstRow = time.Since(w.start)
	}
	return len(p), nil
}
