package rml

import (
	"fmt"
	"slices"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// DataError is a fault in what a source holds. It is no *diag.Error, because a member's reply is not the user's input.
type DataError struct {
	Source Source
	// Line is the place in the source, or 0.
	Line    int
	Message string
}

func (e *DataError) Error() string {
	if e.Line > 0 {
		return fmt.Sprintf("line %d: %s", e.Line, e.Message)
	}
	return e.Message
}

// faults collects the values of one pass that form no valid term, to give one warning for each term map.
type faults struct {
	source Source
	strict bool
	// fatal is the first fault that ends the run.
	fatal   *DataError
	tallies []*tally
}

type tally struct {
	position diag.Position
	outcome  string
	first    *DataError
	count    int
}

// reject notes a value that gives no term.
func (f *faults) reject(m *termMap, row *sources.Row, cause, remedy string) {
	if f.strict {
		f.fail(m, row, cause, remedy)
	} else {
		f.count(m, row, cause, remedy, "skipped")
	}
}

// fail notes a value that ends the run.
func (f *faults) fail(m *termMap, row *sources.Row, cause, remedy string) {
	if f.fatal == nil {
		f.fatal = f.describe(m, row, cause, remedy)
	}
}

// doubt notes a value that gives an ill-typed literal, which RDF allows.
func (f *faults) doubt(m *termMap, row *sources.Row, cause, remedy string) {
	f.count(m, row, cause, remedy, "kept as written")
}

func (f *faults) count(m *termMap, row *sources.Row, cause, remedy, outcome string) {
	for _, t := range f.tallies {
		if t.position == m.position && t.outcome == outcome {
			t.count++
			return
		}
	}
	f.tallies = append(f.tallies, &tally{m.position, outcome, f.describe(m, row, cause, remedy), 1})
}

// merge adds the tallies of another part of the same file.
func (f *faults) merge(other *faults) {
	for _, added := range other.tallies {
		at := slices.IndexFunc(f.tallies, func(t *tally) bool {
			return t.position == added.position && t.outcome == added.outcome
		})
		if at < 0 {
			f.tallies = append(f.tallies, added)
			continue
		}
		t := f.tallies[at]
		t.count += added.count
		if added.first.Line < t.first.Line {
			t.first = added.first
		}
	}
}

// withdraw drops the warning about a term map's values that had an outcome.
func (f *faults) withdraw(m *termMap, outcome string) {
	f.tallies = slices.DeleteFunc(f.tallies, func(t *tally) bool {
		return t.position == m.position && t.outcome == outcome
	})
}

func (f *faults) describe(m *termMap, row *sources.Row, cause, remedy string) *DataError {
	message := fmt.Sprintf("%s, for %q at %s; %s", cause, m.written, m.position, remedy)
	if row.Line == 0 {
		message = fmt.Sprintf("item %d: %s", row.Number, message)
	}
	return &DataError{f.source, row.Line, message}
}

func (f *faults) report(warn func(string)) {
	for _, t := range f.tallies {
		if t.count == 1 {
			warn(fmt.Sprintf("%v (the value was %s)", t.first, t.outcome))
		} else {
			warn(fmt.Sprintf("%v (%d such values were %s)", t.first, t.count, t.outcome))
		}
	}
}
