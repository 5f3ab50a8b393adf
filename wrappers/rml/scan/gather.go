package scan

import (
	"cmp"
	"context"
	"strconv"

	"github.com/fedquery/fedquery/internal/spool"
	"github.com/fedquery/fedquery/rdf"
)

// A gathered row is a subject, the number of a rule, and a match. It leaves out a predicate that the arm names.
const gatheredWidth = 5

// gather passes on the triples of the current row and subject.
func (w *rowWorker) gather() error {
	for arm, rules := range w.byArm {
		for _, number := range rules {
			w.found[arm], w.foundIn[arm] = w.rules[number].appendMatches(w.found[arm][:0], w.row, &w.scratch), 0
			for _, m := range w.found[arm] {
				if !w.Arms[arm].Predicate.IsVariable() {
					m[predicatePlace] = rdf.Term{}
				}
				row := [gatheredWidth]rdf.Term{w.subject(), rdf.String(strconv.Itoa(number)), m[0], m[1], m[2]}
				if err := w.out.write(keyedRows, row[:]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// gatheredTriples are those that any rows have given for one subject.
type gatheredTriples struct {
	*branch
	rows    [][]rdf.Term
	found   [][]match
	known   []bool
	scratch scratch
}

func (g *gatheredTriples) subject() rdf.Term { return g.rows[0][0] }

func (g *gatheredTriples) matches(arm int) (_ []match, err error) {
	if g.known[arm] {
		return g.found[arm], nil
	}
	found := g.found[arm][:0]
	for _, row := range g.rows {
		number, _ := strconv.Atoi(row[1].Value())
		if rule := g.rules[number]; rule.arm == arm && err == nil {
			found, err = rule.resolve(append(found, match(row[2:])), len(found), &g.scratch)
		}
	}
	g.found[arm], g.known[arm] = withoutRepeats(found), true
	return g.found[arm], err
}

// solveGathered delivers the solutions of the shared subjects.
func (b *branch) solveGathered(ctx context.Context, gathered *spool.Distinct) error {
	memory := b.memory.Open()
	defer memory.Close()
	var reduced reduction
	s := b.newSolver(nil, func(solution []rdf.Term) error { return reduced.add(solution) })
	reduced = s.newReduction(memory, b.deliverRow)
	triples := &gatheredTriples{branch: b, found: make([][]match, len(b.Arms)), known: make([]bool, len(b.Arms))}
	err := gathered.Each(ctx, func(rows [][]rdf.Term) error {
		triples.rows = rows
		clear(triples.known)
		return s.solve(triples)
	})
	if err != nil {
		return err
	}
	return cmp.Or(reduced.flush(), s.failure)
}
