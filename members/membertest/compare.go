package membertest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fedquery/fedquery/exec"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/internal/tuning"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

const (
	// maxSolutions keeps queries quick even when they are sent one key at a time.
	maxSolutions = 300
	// patience turns a member that hangs into a failure that shows its query.
	patience = 2 * time.Minute
)

func settings() []tuning.Knobs {
	return []tuning.Knobs{
		{}, {MaxKeys: 1}, {MaxKeys: 2},
		{NoPushdown: true}, {NoPushdown: true, MaxKeys: 1}, {NoPushdown: true, MaxKeys: 2},
	}
}

func (q query) around(clause string) string {
	return fmt.Sprintf("SELECT %s { %s %s } %s", cmp.Or(q.columns, "*"), q.before, clause, q.modifiers)
}

// remote returns the query as it is put to the engine.
func (s *suite) remote(q query) string {
	var values, params []string
	for i, name := range slices.Sorted(maps.Keys(s.Arguments)) {
		values = append(values, fmt.Sprintf("VALUES ?argument%d { %v } ", i, s.Arguments[name]))
		params = append(params, fmt.Sprintf("?argument%d AS %v", i, rdf.String(name)))
	}
	clause := strings.Join(values, "") + "SERVICE <" + serviceIRI + "> "
	if len(params) > 0 {
		clause += "PARAMS(" + strings.Join(params, ", ") + ") "
	}
	text := q.around(clause + "{ " + q.where + " }")
	if q.limit > 0 {
		text += fmt.Sprint(" LIMIT ", q.limit)
	}
	return text
}

// local answers a query over the view.
func (s *suite) local(t *testing.T, text string) (vars []string, rows [][]rdf.Term) {
	t.Helper()
	parsed, err := sparql.Parse(text, sparql.Options{})
	if err == nil {
		vars, rows, err = standin.Evaluate(t.Context(), parsed, &graph.Dataset{Default: s.graph})
	}
	if err != nil {
		t.Fatalf("over the view, %s\nfails: %v", text, err)
	}
	return vars, rows
}

// affordable derives queries until one has few enough solutions.
func (s *suite) affordable(t *testing.T, g *generator, derive func() query) query {
	t.Helper()
	for attempt := range 200 {
		g.reset(attempt%4 != 0)
		q := derive()
		_, rows := s.local(t, fmt.Sprintf("SELECT * { %s } LIMIT %d", cmp.Or(q.size, q.where), maxSolutions+1))
		if len(rows) <= maxSolutions {
			return q
		}
	}
	t.Fatalf("every query derived from the view has over %d solutions; test with a smaller view", maxSolutions)
	return query{}
}

func (s *suite) compare(t *testing.T, q query, settings []tuning.Knobs) {
	t.Helper()
	vars, want := s.local(t, q.around("{ "+q.where+" }"))
	for _, knobs := range settings {
		got, err := s.ask(tuning.With(t.Context(), knobs), s.remote(q), vars)
		if errors.Is(err, exec.ErrBlankIdentity) && s.Member.Traits().Blanks == members.BlanksPerResponse {
			continue // The engine says that the protocol cannot give this answer.
		}
		if err == nil {
			err = s.difference(got, want, q.limit)
		}
		if err != nil {
			t.Errorf("%s\nwith %+v and the columns %v: %v", s.remote(q), knobs, vars, err)
			return
		}
	}
}

func (s *suite) ask(ctx context.Context, text string, vars []string) (rows [][]rdf.Term, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	result, err := s.engine.Query(ctx, text)
	if err != nil {
		return nil, err
	}
	for row, err := range result.Rows() {
		if err != nil {
			return nil, err
		}
		terms := make([]rdf.Term, len(vars))
		for i, name := range vars {
			terms[i] = row.Get(name)
		}
		rows = append(rows, terms)
	}
	return rows, nil
}

// difference compares two bags of rows. With a limit, got may be any that many rows of want.
func (s *suite) difference(got, want [][]rdf.Term, limit int) error {
	gotBag, gotBlanks := bagOf(got)
	wantBag, wantBlanks := bagOf(want)
	extra, missing, size := surplus(gotBag, wantBag), surplus(wantBag, gotBag), len(want)
	if limit > 0 && limit < size {
		missing, size, wantBlanks = "", limit, gotBlanks
	}
	if len(got) != size || extra != "" {
		return fmt.Errorf("got %d rows, want %d\nmissing:\n%sextra:\n%s", len(got), size, missing, extra)
	}
	if gotBlanks != wantBlanks && s.Member.Traits().Blanks == members.BlanksPerQuery {
		return fmt.Errorf("got %d different blank nodes, want %d", gotBlanks, wantBlanks)
	}
	return nil
}

// bagOf counts rows without regard to blank node labels, and counts the labels.
func bagOf(rows [][]rdf.Term) (bag map[string]int, blanks int) {
	bag, labels := map[string]int{}, map[rdf.Term]bool{}
	unlabel := func(term rdf.Term) rdf.Term {
		if !term.IsBlank() {
			return term
		}
		labels[term] = true
		return rdf.Blank("b")
	}
	for _, row := range rows {
		var line strings.Builder
		for _, term := range row {
			line.WriteString("\t" + algebra.MapTerm(term, unlabel).String())
		}
		bag[line.String()]++
	}
	return bag, len(labels)
}

// surplus lists the first few rows that a has more often than b.
func surplus(a, b map[string]int) string {
	var lines []string
	for row, n := range a {
		if n > b[row] {
			lines = append(lines, fmt.Sprintf("%4d×%s\n", n-b[row], row))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines[:min(len(lines), 5)], "")
}

func hasBlank(term rdf.Term) bool {
	if term.IsTriple() {
		parts := term.Triple().Terms()
		return slices.ContainsFunc(parts[:], hasBlank)
	}
	return term.IsBlank()
}
