package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/fedquery/fedquery/internal/journal"
)

// downloads counts what file members fetch. While they do, that is the status.
var downloads journal.Downloads

// statusLine is the last line of a terminal, which each update and each message overwrites.
var statusLine struct {
	sync.Mutex
	width int
}

// overwrite prints text on standard error in place of the status. Text without a line break is the new status.
// It uses no escape sequences, which some consoles lack.
func overwrite(text string) {
	statusLine.Lock()
	defer statusLine.Unlock()
	var blank string
	if statusLine.width > 0 {
		blank = "\r" + strings.Repeat(" ", statusLine.width) + "\r"
	}
	fmt.Fprint(os.Stderr, blank+text)
	statusLine.width = len(text) - 1 - strings.LastIndexByte(text, '\n')
}

// showProgress shows the status until stop is called, if standard error is a terminal and that takes long.
func showProgress(status func() string) (stop func()) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return func() {}
	}
	const patience, interval = 2 * time.Second, 250 * time.Millisecond
	began, quit := time.Now(), make(chan struct{})
	var updates sync.WaitGroup
	updates.Go(func() {
		defer overwrite("")
		for wait := patience; ; wait = interval {
			select {
			case <-quit:
				return
			case <-time.After(wait):
				overwrite(fmt.Sprintf("%v: %s", time.Since(began).Round(time.Second), cmp.Or(downloads.String(), status())))
			}
		}
	})
	return sync.OnceFunc(func() {
		close(quit)
		updates.Wait()
	})
}

// withProgress shows the status while write runs. It makes way for output that may reach the terminal.
func withProgress(w io.Writer, status func() string, write func(io.Writer) error) error {
	stop := showProgress(status)
	defer stop()
	if _, mayReachTerminal := w.(stream); !mayReachTerminal {
		return write(w)
	}
	return write(writerFunc(func(p []byte) (int, error) {
		stop()
		return w.Write(p)
	}))
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
