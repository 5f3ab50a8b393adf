package sparql

import (
	"context"
	"errors"
	"hash/maphash"
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// A store sorts the whole answer again for each sorted page. Unsorted pages are far cheaper, but SPARQL does not
// promise that they fit together. They are proved to: as many different solutions as the store counts are all of them.

// maxUnsorted bounds the rows whose fingerprints are held, to about 40 MiB.
const maxUnsorted = 1_000_000

var errUnproved = errors.New("unsorted pages cannot be shown to hold every row")

// readUnsorted passes on rows while they are all different. If the proof fails, it reads sorted pages after all, and
// leaves out one copy of each row that has gone out.
func (p *pager) readUnsorted(ctx context.Context, emit func([]rdf.Term) error, endResponse func() error) error {
	sent, seeds := map[[2]uint64]struct{}{}, [...]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}
	var text []byte
	find := func(row []rdf.Term) (fingerprint [2]uint64, found bool) {
		text = text[:0]
		for _, term := range row {
			text = append(append(text, term.String()...), '\n')
		}
		fingerprint = [2]uint64{maphash.Bytes(seeds[0], text), maphash.Bytes(seeds[1], text)}
		_, found = sent[fingerprint]
		return fingerprint, found
	}
	p.paged = p.whole
	err := p.run(ctx, func(row []rdf.Term) error {
		// A blank node may have another label on each page.
		fingerprint, repeated := find(row)
		if repeated || p.rows > p.expected || p.expected > maxUnsorted || slices.ContainsFunc(row, hasBlank) {
			return errUnproved
		}
		sent[fingerprint] = struct{}{}
		return emit(row)
	}, endResponse)
	_, capped := errors.AsType[*cappedError](err)
	if !capped && !errors.Is(err, errUnproved) && !errors.Is(err, errShifted) && !errors.Is(err, errShort) {
		return err
	}
	if err := endResponse(); err != nil {
		return err
	}
	p.blankPages = 0
	err = p.readSorted(ctx, func(row []rdf.Term) error {
		if len(sent) > 0 {
			if fingerprint, found := find(row); found {
				delete(sent, fingerprint)
				return nil
			}
		}
		return emit(row)
	}, endResponse)
	if err == nil && len(sent) > 0 {
		return errShifted
	}
	return err
}

// isOrdered reports whether a SELECT has an order of its own, or a slice inside, which may pick other rows each time.
func isOrdered(op algebra.Op) bool {
	for part := range algebra.All(op) {
		switch part.(type) {
		case *algebra.OrderBy, *algebra.Slice:
			return true
		}
	}
	return false
}
