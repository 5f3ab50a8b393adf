package main

import (
	"fmt"
	"strconv"
	"strings"
)

// say prints a message on standard error.
func say(format string, args ...any) {
	overwrite(harmless(fmt.Sprintf(format, args...)) + "\n")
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
		if steers(r) && !strings.ContainsRune(kept, r) {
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
