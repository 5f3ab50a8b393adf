package rml

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// expressionKey names a logical source's reference by its index, or its iterator, in a query's journal.
type expressionKey struct {
	source *logicalSource
	index  int
}

const theIterator = -1

// matches says which expressions of a scan have selected something in one document.
type matches struct {
	iterator   bool
	references []bool
	// all is set once every needed one has.
	all bool
}

func (m *matches) note(row *sources.Row, needed []bool) {
	m.iterator, m.all = true, true
	for i, values := range row.Values {
		m.references[i] = m.references[i] || len(values) > 0
		m.all = m.all && (m.references[i] || !needed[i])
	}
}

// warnUnmatched looks in a document for the reason why expressions of a scan selected nothing. An empty list or a
// null is no slip, and only a second reading tells those from a name that the document lacks.
func (r *run) warnUnmatched(ctx context.Context, s *scan, found *matches, source Source) error {
	format, ok := s.source.document.format.(sources.Outliner)
	if !ok || r.input.WarnUnless == nil {
		return nil
	}
	var outline sources.Outline
	for index := theIterator; index < len(s.needed); index++ {
		if index != theIterator && (!found.iterator || !s.needed[index] ||
			sources.RefersToFile(s.source.paths[index])) {
			continue
		}
		matched := journal.PerQuery[atomic.Bool](ctx, expressionKey{s.source, index})
		if index == theIterator && found.iterator || index != theIterator && found.references[index] {
			matched.Store(true)
		}
		if matched.Load() {
			continue
		}
		if outline == nil {
			err := r.withDocument(ctx, s.source.document, source, func(document sources.Document) (err error) {
				outline, err = format.Outline(document)
				return err
			})
			if err != nil {
				return err
			}
		}
		r.judge(outline, s.source, index, matched)
	}
	return nil
}

func (r *run) judge(outline sources.Outline, s *logicalSource, index int, matched *atomic.Bool) {
	name := fmt.Sprintf("the iterator %q at %s", s.iterator, s.position)
	var reference sources.Path
	if index != theIterator {
		name, reference = fmt.Sprintf("the reference %q at %s", s.references[index], s.places[index]), s.paths[index]
	}
	switch fit := outline.Fit(s.compiled, reference); {
	case fit.Fits:
		matched.Store(true)
	case fit.Cause != "":
		r.input.WarnUnless(matched, name+" never matched: "+fit.Cause)
	}
}
