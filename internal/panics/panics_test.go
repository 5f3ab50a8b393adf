package panics_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/panics"
)

func TestPanicBecomesAnError(t *testing.T) {
	done := make(chan error)
	panics.Go(func() error { panic("broken") }, func(err error) { done <- err })
	caught, ok := errors.AsType[*panics.Error](<-done)
	if !ok || !strings.Contains(caught.Error(), "broken") || !strings.Contains(string(caught.Stack), "panics_test.go") {
		t.Errorf("got %v", caught)
	}
}

func TestErrorIsPassedOn(t *testing.T) {
	if err := panics.Guard(func() error { return io.EOF })(); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}
