package scan

import (
	"cmp"
	"context"
	"errors"
	"hash/maphash"

	"github.com/fedquery/fedquery/internal/spool"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// branch is the evaluation of one unfold.Branch.
type branch struct {
	*evaluation
	readings []*reading
	// rules has those of all readings.
	rules []*armRule
	// seed is that of the subjects' hashes.
	seed maphash.Seed
}

// reading is an unfold.Reading, ready for workers.
type reading struct {
	*unfold.Reading
	// byArm holds indexes into the branch's rules.
	byArm     [][]int
	maps      []*rml.TermMap
	ofSubject []sources.Restriction
	ofArm     [][]sources.Restriction
}

// sharing says which subjects may have several rows.
type sharing struct {
	all bool
	// some holds the hashes of such subjects.
	some map[uint64]bool
}

func (s sharing) isNone() bool { return !s.all && len(s.some) == 0 }

// maxShared is how many subjects are worth treating apart from the others.
const maxShared = 1 << 16

// errShared ends a first pass that has found subjects to repeat as a rule.
var errShared = errors.New("many rows share their subjects")

func (e *evaluation) branch(ctx context.Context, readings unfold.Branch) error {
	b := &branch{evaluation: e, seed: maphash.MakeSeed()}
	defer b.close()
	for _, r := range readings {
		if err := b.add(ctx, r); err != nil {
			return err
		}
	}
	first := b.readings[0]
	switch {
	case len(b.readings) == 1 && first.OnePerRow:
		return b.answer(ctx, sharing{})
	case len(b.readings) > 1, b.admits(b.Subject, false) != nil:
		// The rows of given subjects are few, and gathering them takes just one pass.
		return b.answer(ctx, sharing{all: true})
	}
	shared, err := b.assumeUnshared(ctx, first)
	if err != nil || shared.isNone() {
		return err
	}
	return b.answer(ctx, shared)
}

func (b *branch) add(ctx context.Context, from *unfold.Reading) error {
	r := &reading{Reading: from, byArm: make([][]int, len(b.Arms)), maps: []*rml.TermMap{from.Subject},
		ofSubject: restrictionsOf(from.Source, from.OfSubject)}
	for arm, rules := range from.Rules {
		r.ofArm = append(r.ofArm, restrictionsOf(from.Source, from.OfArm[arm]))
		for _, rule := range rules {
			added, err := b.newArmRule(ctx, rule, arm)
			if err != nil {
				return err
			}
			r.byArm[arm], b.rules = append(r.byArm[arm], len(b.rules)), append(b.rules, added)
			r.maps = append(r.maps, added.maps()...)
		}
	}
	b.readings = append(b.readings, r)
	return nil
}

func restrictionsOf(source *rml.LogicalSource, restrictions []unfold.Restriction) (indexed []sources.Restriction) {
	for _, r := range restrictions {
		indexed = append(indexed, sources.Restriction{Reference: source.Index(r.Reference), Comparison: r.Comparison,
			Datatype: r.Datatype, Values: r.Values})
	}
	return indexed
}

func (b *branch) close() {
	for _, r := range b.rules {
		if r.parents != nil {
			r.parents.Close()
		}
	}
}

// assumeUnshared makes the first pass. If no subject turns out to be shared, it delivers the answer.
func (b *branch) assumeUnshared(ctx context.Context, r *reading) (sharing, error) {
	held, subjects, sure := spool.NewShelf(b.memory), spool.NewRepeats(b.memory), b.newSureRows()
	defer held.Close()
	defer subjects.Close()
	pruned := &pruning{reading: r}
	p := b.newPass(r, func(w *rowWorker) { w.hashes, w.sure = subjects.Writer(), b.wantsAny() })
	p.wanted, p.skips = pruned.wants, pruned.skipsFile
	p.take = func(kind blockKind, rows spool.Block) error {
		if kind == sureRows {
			return sure(rows)
		}
		return held.Add(rows)
	}
	err := p.run(ctx)
	if doubtful := pruned.doubtful(); err == nil && doubtful != nil {
		rest := b.newPass(r, func(w *rowWorker) { w.hashes, w.onlyHashes = subjects.Writer(), true })
		rest.wanted = doubtful
		rest.skips = func(file rml.Part) bool {
			return excludes(file, r.ofSubject) || r.lacksSolution(file) && !doubtful(file)
		}
		err = rest.run(ctx)
	}
	var repeated map[uint64]bool
	if err == nil {
		repeated, err = subjects.Find(maxShared)
	}
	switch {
	case errors.Is(err, errShared), err == nil && len(repeated) > maxShared:
		return sharing{all: true}, nil
	case err == nil && len(repeated) > 0:
		return sharing{some: repeated}, nil
	}
	err = finish(ctx, p, err)
	for i := 0; i < held.Len() && err == nil; i++ {
		var rows spool.Block
		if rows, err = held.Block(i); err == nil {
			err = cmp.Or(ctx.Err(), b.deliver(rows))
		}
	}
	return sharing{}, err
}

// finish gives the warnings of a pass that has ended with err, and returns that or a new error.
func finish(ctx context.Context, p *pass, err error) error {
	if err != nil && !errors.Is(err, errEnough) {
		return err
	}
	return cmp.Or(p.report(ctx, err == nil), err)
}

// answer delivers the solutions of unshared subjects as their rows pass, and then those of the shared ones.
func (b *branch) answer(ctx context.Context, shared sharing) error {
	gathered, sure := spool.NewDistinct(b.memory, gatheredWidth, 1), b.newSureRows()
	defer gathered.Close()
	for _, r := range b.readings {
		p := b.newPass(r, func(w *rowWorker) { w.shared, w.sure = shared, shared.all && b.wantsAny() })
		p.wanted = func(part rml.Part) bool {
			return !excludes(part, r.ofSubject) && (!shared.isNone() || !r.lacksSolution(part))
		}
		p.skips = func(file rml.Part) bool { return !p.wanted(file) }
		p.take = func(kind blockKind, rows spool.Block) error {
			switch kind {
			case sureRows:
				return sure(rows)
			case keyedRows:
				return gathered.AddBlock(rows)
			default:
				return b.deliver(rows)
			}
		}
		if err := finish(ctx, p, p.run(ctx)); err != nil {
			return err
		}
	}
	return b.solveGathered(ctx, gathered)
}

// newSureRows returns a function that collects different sure rows, and delivers them once they are enough.
func (b *branch) newSureRows() func(spool.Block) error {
	var kept spool.Block
	seen, width := map[string]bool{}, len(b.request.Vars)+len(b.vars)
	return func(rows spool.Block) error {
		return rows.Each(width, func(row []rdf.Term) error {
			if key := (spool.Block{}).With(row); !seen[string(key)] {
				seen[string(key)], kept = true, append(kept, key...)
			}
			if b.delivered+int64(len(seen)) < b.limit {
				return nil
			}
			return b.deliver(kept)
		})
	}
}
