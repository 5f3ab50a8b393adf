package scan

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/internal/spool"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml"
)

// pass is one reading of a source's files. Parts are dealt to workers in turn, and the workers' output is taken in
// the same turn, so it has the order of the files and is the same in every run.
type pass struct {
	*evaluation
	source *rml.LogicalSource
	maps   []*rml.TermMap
	// wanted, unless nil, picks the parts to read. It is called for one after the other.
	wanted func(rml.Part) bool
	// skips, unless nil, gets each file as one part that knows only its path, and picks those to leave unopened.
	skips func(rml.Part) bool
	// start makes a worker, and take gets what workers write.
	start func(out *outbox) worker
	take  func(kind blockKind, rows spool.Block) error

	opened []*openedFile
	// skipped is set once a file has been left unopened.
	skipped bool
}

// worker visits the rows of the parts that are dealt to it.
type worker interface {
	read(part rml.Part) error
	// finish follows the last part, and release in any case.
	finish() error
	release()
}

type openedFile struct {
	*rml.File
	done    func(error) error
	reading sync.WaitGroup
	skipped bool
}

type task struct {
	part rml.Part
	file *openedFile
}

// lane connects a worker with the dealer and the taker.
type lane struct {
	tasks    chan task
	messages chan message
}

// message is a block of rows or, without one, the end of a part.
type message struct {
	kind blockKind
	rows spool.Block
	err  error
}

const (
	// workerBytes is about what a worker has in its parts and buffers.
	workerBytes = 8 << 20
	blockBytes  = 32 << 10
	laneBlocks  = 32
)

func (p *pass) run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	lanes := make([]lane, min(int64(runtime.GOMAXPROCS(0)), p.memory.Ceiling()/2/workerBytes))
	for i := range lanes {
		lanes[i] = lane{make(chan task, 1), make(chan message, laneBlocks)}
		running.Go(func() { p.work(ctx, lanes[i]) })
	}
	dealt := make(chan error, 1)
	running.Go(func() { dealt <- p.deal(ctx, lanes) })

	for turn, closed := 0, 0; closed < len(lanes); turn++ {
		open, err := p.takePart(lanes[turn%len(lanes)])
		if err != nil {
			return err
		}
		if !open {
			closed++
		}
	}
	return cmp.Or(<-dealt, ctx.Err())
}

// takePart takes a lane's blocks up to the end of a part, or of the lane.
func (p *pass) takePart(l lane) (open bool, err error) {
	for m := range l.messages {
		if m.rows == nil {
			return true, m.err
		}
		if err := p.take(m.kind, m.rows); err != nil {
			return true, err
		}
	}
	return false, nil
}

// deal splits one file after the other. A file stays open, on a goroutine of its own, until its parts have been read.
func (p *pass) deal(ctx context.Context, lanes []lane) (err error) {
	var splitting sync.WaitGroup
	var late sync.Once
	var lateErr error
	defer func() {
		for _, l := range lanes {
			close(l.tasks)
		}
		splitting.Wait()
		err = cmp.Or(err, lateErr)
	}()
	defer panics.Catch(&err)
	turn := 0
	for file, err := range p.files(ctx, p.source.Source, p.skipsFile) {
		if err != nil {
			return err
		}
		f := &openedFile{File: rml.NewFile(file.Input, p.source, file.Path, p.maps, file.Done), done: file.Done}
		p.opened = append(p.opened, f)
		split := make(chan bool, 2)
		splitting.Go(func() {
			failure := panics.Call(func() error {
				return f.split(ctx, split, func(part rml.Part) error {
					if p.wanted != nil && !p.wanted(part) {
						f.skipped = true
						return nil
					}
					// A worker takes every task, even once it has failed.
					f.reading.Add(1)
					lanes[turn%len(lanes)].tasks <- task{part, f}
					turn++
					return ctx.Err()
				})
			})
			if failure != nil {
				late.Do(func() { lateErr = failure })
			}
			split <- false
		})
		if !<-split {
			break
		}
	}
	return nil
}

func (p *pass) skipsFile(path string) bool {
	skips := p.skips != nil && p.skips(p.source.Unopened(path, p.maps))
	p.skipped = p.skipped || skips
	return skips
}

// split deals a file's parts. It then says whether the next file may follow, and waits until they have been read.
func (f *openedFile) split(ctx context.Context, next chan<- bool, each func(rml.Part) error) error {
	err := f.Split(ctx, each, func(complete bool) {
		next <- complete
		f.reading.Wait()
	})
	if err != nil {
		return err
	}
	return f.done(nil)
}

func (p *pass) work(ctx context.Context, l lane) {
	defer close(l.messages)
	out := &outbox{ctx: ctx, messages: l.messages}
	var w worker
	var err error
	for t := range l.tasks {
		if err == nil {
			err = panics.Call(func() error {
				if w == nil {
					w = p.start(out)
				}
				if err := ctx.Err(); err != nil {
					return err
				}
				return w.read(t.part)
			})
			t.file.reading.Done()
			err = cmp.Or(err, out.flush())
			err = cmp.Or(out.send(message{err: err}), err)
		} else {
			t.file.reading.Done()
		}
	}
	if w == nil {
		return
	}
	defer w.release()
	if err == nil {
		if err := cmp.Or(panics.Call(w.finish), out.flush()); err != nil {
			_ = out.send(message{err: err}) // Sending fails only when nobody is listening.
		}
	}
}

// report warns of faults in the files that the pass has read.
func (p *pass) report(ctx context.Context, complete bool) error {
	for _, f := range p.opened {
		if err := f.Report(ctx, complete && !f.skipped && !p.skipped); err != nil {
			return err
		}
	}
	return nil
}

// blockKind says what the rows of a block are.
type blockKind uint8

const (
	// answerRows have the request's variables.
	answerRows blockKind = iota
	// sureRows have those and then a whole solution, which holds whatever other rows there are.
	sureRows
	// keyedRows are to be brought together by their first term.
	keyedRows
	blockKinds
)

// outbox encodes a worker's rows, which from then on share no memory with its part.
type outbox struct {
	ctx      context.Context
	messages chan<- message
	pending  [blockKinds]spool.Block
}

func (o *outbox) write(kind blockKind, row []rdf.Term) error {
	o.pending[kind] = o.pending[kind].With(row)
	if len(o.pending[kind]) < blockBytes {
		return nil
	}
	return o.flush()
}

func (o *outbox) flush() error {
	for kind, rows := range o.pending {
		if len(rows) == 0 {
			continue
		}
		o.pending[kind] = rows[:0]
		if err := o.send(message{kind: blockKind(kind), rows: slices.Clone(rows)}); err != nil {
			return err
		}
	}
	return nil
}

func (o *outbox) send(m message) error {
	select {
	case o.messages <- m:
		return nil
	case <-o.ctx.Done():
		return o.ctx.Err()
	}
}
