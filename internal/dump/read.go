package dump

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/fedquery/fedquery/internal/packed"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql/expr"
)

// Keeper is a member that keeps its dataset from one query to the next.
type Keeper interface {
	// Dataset returns all that the member holds now, with blankPrefix before the label of each blank node. enough,
	// unless nil, reports whether a dataset gives all the solutions that the query can use. A member that turns out to
	// keep nothing returns errors.ErrUnsupported.
	Dataset(ctx context.Context, blankPrefix string, enough func(*graph.Dataset) bool) (*graph.Dataset, error)
}

// File is one file of a dataset.
type File struct {
	// Name is what messages call it, and Path is where it is on the disk.
	Name, Path string
	// Immutable is set if it may be replaced there, but is never overwritten.
	Immutable bool
	// Graph, unless zero, names the graph that takes the triples of the file's default graph.
	Graph rdf.Term
	// Read passes its quads to emit. BlankPrefix is what Read puts before the label of each blank node.
	Read        func(emit func(rdf.Quad) error) error
	BlankPrefix string
}

// ErrChanged is the failure of a file that was written to while it was read.
var ErrChanged = errors.New("the file changed while it was read; " +
	"write the new version under another name, and then rename it")

// Each passes the file's quads to emit.
func (f File) Each(emit func(rdf.Quad) error) error {
	before, relabel := f.stamp(), func(label string) string { return f.BlankPrefix + label }
	var refusal error
	err := f.Read(func(q rdf.Quad) error {
		if !q.Object.IsIRI() && !q.Object.IsBlank() {
			q.Object = expr.RelabelBlanks(q.Object, relabel)
		}
		if q.Graph.IsZero() {
			q.Graph = f.Graph
		}
		refusal = emit(q)
		return refusal
	})
	// A file that is half written also has faults of syntax, which would mislead.
	if refusal == nil && before.overwritten(f.stamp()) {
		return ErrChanged
	}
	return err
}

// lane is a file that is being read. Its error is set before its batches are closed.
type lane struct {
	number  int
	batches chan []rdf.Quad
	err     error
}

// A batch ends at so many quads, or bytes of text.
const batchQuads, batchBytes = 2048, 1 << 20

var spareBatches = sync.Pool{New: func() any { return new([batchQuads]rdf.Quad) }}

func (l *lane) fill(ctx context.Context, f File) error {
	var batch []rdf.Quad
	bytes := 0
	send := func() error {
		select {
		case l.batches <- batch:
			batch, bytes = nil, 0
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	err := f.Each(func(q rdf.Quad) error {
		if batch == nil {
			batch = spareBatches.Get().(*[batchQuads]rdf.Quad)[:0]
		}
		batch = append(batch, q)
		bytes += packed.Len(q.Subject) + packed.Len(q.Predicate) + packed.Len(q.Object) + packed.Len(q.Graph)
		if len(batch) < batchQuads && bytes < batchBytes {
			return nil
		}
		return send()
	})
	if err != nil || batch == nil {
		return err
	}
	return send()
}

// Read returns the dataset of the files. For each file that fails it calls failed, whose error ends the reading.
// If failed returns nil, Read goes on to find the other failures, but returns no dataset.
func Read(ctx context.Context, files []File, failed func(number int, err error) error) (*graph.Dataset, error) {
	ctx, cancel := context.WithCancel(ctx)
	var (
		builder graph.DatasetBuilder
		readers sync.WaitGroup
		lanes   []*lane
	)
	defer builder.Discard()
	defer readers.Wait()
	defer cancel()
	const maxLanes = 8 // more would only wait for the builder
	started, intact := 0, true
	// Lanes take turns, so that terms get the same numbers, and answers the same order, in every run.
	for started < len(files) || len(lanes) > 0 {
		if started < len(files) && len(lanes) < min(runtime.GOMAXPROCS(0), maxLanes) {
			l, f := &lane{number: started, batches: make(chan []rdf.Quad, 2)}, files[started]
			started, lanes = started+1, append(lanes, l)
			builder.AddGraph(f.Graph)
			readers.Go(func() {
				defer close(l.batches)
				l.err = panics.Call(func() error { return l.fill(ctx, f) })
			})
			continue
		}
		l := lanes[0]
		lanes = slices.Delete(lanes, 0, 1)
		batch, more := <-l.batches
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case builder.Terms() > graph.MaxTerms:
			return nil, fmt.Errorf("the files have more different terms than the limit of %d", graph.MaxTerms)
		case more:
			lanes = append(lanes, l)
			for i := 0; intact && i < len(batch); i++ {
				builder.Add(batch[i])
			}
			clear(batch)
			spareBatches.Put((*[batchQuads]rdf.Quad)(batch[:batchQuads]))
		case l.err != nil:
			intact = false
			if err := failed(l.number, l.err); err != nil {
				return nil, err
			}
		}
	}
	if !intact {
		return nil, nil
	}
	return builder.Dataset(), nil
}
