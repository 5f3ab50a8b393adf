package main

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/term"
)

// say prints a message on standard error.
func say(format string, args ...any) {
	fmt.Fprintln(os.Stderr, harmless(fmt.Sprintf(format, args...)))
}

// warn prints each warning on one line of standard error.
func warn(warnings ...string) {
	for _, warning := range warnings {
		say("warning: %s", oneLine(warning))
	}
}

// harmless escapes the control characters with which a member's text could steer a terminal. It keeps the layout.
func harmless(text string) string { return escapeControls(text, "\n\t") }

func oneLine(text string) string { return escapeControls(text, "") }

func escapeControls(text, kept string) string {
	var out strings.Builder
	for _, r := range text {
		if (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) && !strings.ContainsRune(kept, r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// withProgress runs write. If that takes long and standard error is a terminal, a line there shows the status.
func withProgress(w io.Writer, status func() string, write func(io.Writer) error) error {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return write(w)
	}
	quit, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		showProgress(status, quit)
	}()
	stop := sync.OnceFunc(func() {
		close(quit)
		<-ended
	})
	defer stop()
	if _, mayReachTerminal := w.(stream); mayReachTerminal {
		return write(writerFunc(func(p []byte) (int, error) {
			stop()
			return w.Write(p)
		}))
	}
	return write(w)
}

func showProgress(status func() string, quit <-chan struct{}) {
	const patience, interval, clearLine = 2 * time.Second, 250 * time.Millisecond, "\r\x1b[K"
	began := time.Now()
	select {
	case <-quit:
		return
	case <-time.After(patience):
	}
	defer fmt.Fprint(os.Stderr, clearLine)
	for {
		fmt.Fprintf(os.Stderr, "%s%v: %s", clearLine, time.Since(began).Round(time.Second), status())
		select {
		case <-quit:
			return
		case <-time.After(interval):
		}
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
