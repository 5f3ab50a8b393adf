package scan

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/internal/spool"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// rowWorker solves a star in the rows of unshared subjects, and passes on the triples of the others.
type rowWorker struct {
	*branch
	*reading
	out    *outbox
	shared sharing
	// hashes, unless nil, gets the hash of each subject. With onlyHashes that is all.
	hashes     *spool.HashWriter
	onlyHashes bool
	// sure is set while the worker looks for solutions that end the scan early.
	sure bool

	solver     *solver
	reduction  reduction
	account    *budget.Account
	hasSubject func(rdf.Term) bool
	// cellTests are what the text in a cell must be for the subject to be wanted.
	cellTests []cellTest
	// cell is the reference that stands for the subject, or negative.
	cell int
	// early holds the first hashes, and repeats counts those that came again.
	early    map[uint64]bool
	repeats  int
	sureSeen map[string]bool

	// The current row, with its subject if that has been made, and whether that is shared.
	row       *rml.Row
	current   rdf.Term
	gathering bool
	subjects  []rdf.Term
	found     [][]match
	// foundIn says for each arm in which row its matches were found, by the count of rows.
	foundIn []uint64
	rows    uint64
	scratch scratch
}

type cellTest struct {
	reference int
	texts     map[string]bool
}

func (b *branch) newPass(r *reading, configure func(*rowWorker)) *pass {
	var tests []cellTest
	for _, restriction := range r.ofSubject {
		test := cellTest{restriction.Reference, make(map[string]bool, len(restriction.Values))}
		for _, text := range restriction.Values {
			test.texts[text] = true
		}
		tests = append(tests, test)
	}
	return &pass{evaluation: b.evaluation, source: r.Source, maps: r.maps, start: func(out *outbox) worker {
		w := &rowWorker{branch: b, reading: r, out: out, account: b.memory.Open(), cellTests: tests, cell: -1,
			hasSubject: b.admits(b.Subject, false), early: map[uint64]bool{}, sureSeen: map[string]bool{},
			found: make([][]match, len(b.Arms)), foundIn: make([]uint64, len(b.Arms))}
		if cell, ok := r.Subject.Cell(); ok {
			w.cell = cell
		}
		configure(w)
		w.solver = b.newSolver(w.shortcut, w.emit)
		w.reduction = w.solver.newReduction(w.account, func(row []rdf.Term) error { return out.write(answerRows, row) })
		return w
	}}
}

func (w *rowWorker) read(part rml.Part) error {
	if w.onlyHashes {
		return part.Rows(w.maps[:1], w.visit)
	}
	return part.Rows(w.maps, w.visit)
}

func (w *rowWorker) finish() error {
	if w.hashes != nil {
		w.hashes.Flush()
	}
	return cmp.Or(w.reduction.flush(), w.solver.failure)
}

func (w *rowWorker) release() { w.account.Close() }

func (w *rowWorker) visit(row *rml.Row) error {
	w.row, w.current = row, rdf.Term{}
	if w.rows++; w.rows%checkEvery == 0 && w.out.ctx.Err() != nil {
		return w.out.ctx.Err()
	}
	for _, test := range w.cellTests {
		if !slices.ContainsFunc(row.Values(test.reference), func(v sources.Value) bool { return test.texts[v.Text] }) {
			return nil
		}
	}
	if w.OnePerRow && w.hasSubject == nil {
		return w.visitSubject("")
	}
	if w.cell >= 0 && w.hasSubject == nil {
		switch values := row.Values(w.cell); {
		case len(values) == 1 && values[0].IsScalar():
			return w.visitSubject(values[0].Text)
		case len(values) > 1 && w.hashes != nil:
			return errShared // The hashes of the other rows are those of their cells.
		}
	}
	w.subjects = only(row.Terms(w.subjects[:0], w.Subject), w.hasSubject)
	for _, w.current = range w.subjects {
		if err := w.visitSubject(w.current.Value()); err != nil {
			return err
		}
	}
	return nil
}

// If more than earlyRepeats of a worker's first earlyRows subjects repeat, the first pass is not worth finishing.
const earlyRows, earlyRepeats = 1024, 32

// visitSubject takes a text that is the same for all rows with the current subject.
func (w *rowWorker) visitSubject(identity string) error {
	w.gathering = w.shared.all || w.shared.some != nil && w.shared.some[maphash.String(w.seed, identity)]
	if w.hashes != nil {
		hash := maphash.String(w.seed, identity)
		w.hashes.Add(hash)
		if w.rows <= earlyRows && w.repeatsEarly(hash) {
			return errShared
		}
	}
	if w.gathering {
		if err := w.gather(); err != nil || !w.sure {
			return err
		}
	}
	if w.onlyHashes {
		return nil
	}
	return w.solver.solve(w)
}

func (w *rowWorker) repeatsEarly(hash uint64) bool {
	if w.early[hash] {
		w.repeats++
	}
	w.early[hash] = true
	return w.repeats > earlyRepeats
}

func (w *rowWorker) subject() rdf.Term {
	if w.current.IsZero() {
		w.subjects = w.row.Terms(w.subjects[:0], w.Subject)
		w.current = w.subjects[0]
	}
	return w.current
}

// shortcut serves an arm whose one rule gives its predicate, and whose object is a variable that may be anything.
func (w *rowWorker) shortcut(number int) func() (rdf.Term, bool) {
	if len(w.byArm[number]) != 1 || w.request.Dataset != nil {
		return nil
	}
	arm, rule := w.Arms[number], w.rules[w.byArm[number][0]]
	if rule.Predicate.Constant != arm.Predicate || rule.hasObject != nil || rule.Parent != nil || len(rule.Graphs) > 0 {
		return nil
	}
	return func() (rdf.Term, bool) { return w.row.Term(rule.Object) }
}

func (w *rowWorker) matches(arm int) (_ []match, err error) {
	if w.foundIn[arm] == w.rows {
		return w.found[arm], nil
	}
	found := w.found[arm][:0]
	for _, number := range w.byArm[arm] {
		rule, from := w.rules[number], len(found)
		found, err = rule.resolve(rule.appendMatches(found, w.row, &w.scratch), from, &w.scratch)
		if err != nil {
			return nil, err
		}
	}
	w.found[arm], w.foundIn[arm] = withoutRepeats(found), w.rows
	return w.found[arm], nil
}

func (w *rowWorker) emit(solution []rdf.Term) error {
	// Another row could still give the match that an OPTIONAL lacks.
	if w.sure && w.solver.unmatched == 0 {
		if err := w.emitSure(solution); err != nil {
			return err
		}
	}
	if w.gathering {
		return nil
	}
	return w.reduction.add(solution)
}

func (w *rowWorker) emitSure(solution []rdf.Term) error {
	row := append(pick(nil, solution, w.slots(w.request.Vars)), solution...)
	key := string(spool.Block{}.With(row))
	if w.sureSeen[key] {
		return nil
	}
	w.sureSeen[key] = true
	if err := w.out.write(sureRows, row); err != nil || int64(len(w.sureSeen)) < w.limit {
		return err
	}
	w.sure = false
	return w.out.flush()
}
