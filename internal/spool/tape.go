package spool

import (
	"io"
	"sync"
)

// Tape carries bytes from one writer to any number of readers, who each get all of them at their own pace. Writes
// never wait for a reader: what does not fit in 1 MiB of memory goes to a temporary file, which Close removes.
type Tape struct {
	mu      sync.Mutex
	changed sync.Cond
	// start holds the first bytes, and rest the others.
	start []byte
	rest  overflow
	// end is what a reader gets after the last byte. It is nil while more may come.
	end error
}

// NewTape returns an empty tape.
func NewTape() *Tape {
	t := new(Tape)
	t.changed.L = &t.mu
	return t
}

// Write adds bytes to the tape. It fails once the tape has been finished or closed.
func (t *Tape) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.end != nil {
		return 0, io.ErrClosedPipe
	}
	defer t.changed.Broadcast()
	kept := min(len(data), pipeChunks*chunkSize-len(t.start))
	t.start = append(t.start, data[:kept]...)
	if err := t.rest.add(data[kept:]); err != nil {
		return kept, err
	}
	return len(data), nil
}

// Finish ends the writing. After the last byte each reader gets err, or io.EOF if err is nil.
func (t *Tape) Finish(err error) {
	if err == nil {
		err = io.EOF
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.end == nil {
		t.end = err
	}
	t.changed.Broadcast()
}

// Close drops the bytes. From then on the writer and all readers fail.
func (t *Tape) Close() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.start, t.end = nil, io.ErrClosedPipe
	t.rest.drop()
	t.changed.Broadcast()
	return nil
}

// Reader returns a reader from the first byte. Closing it ends a Read that is waiting, and affects no other reader.
func (t *Tape) Reader() io.ReadCloser { return &tapeReader{tape: t} }

type tapeReader struct {
	tape   *Tape
	at     int64
	closed bool
}

func (r *tapeReader) Read(into []byte) (n int, err error) {
	t := r.tape
	t.mu.Lock()
	defer t.mu.Unlock()
	for ; ; t.changed.Wait() {
		switch inRest := r.at - int64(len(t.start)); {
		case r.closed:
			return 0, io.ErrClosedPipe
		case inRest < 0:
			n = copy(into, t.start[r.at:])
		case inRest < t.rest.size:
			n, err = t.rest.readAt(into, inRest)
		case t.end != nil:
			return 0, t.end
		default:
			continue
		}
		r.at += int64(n)
		return n, err
	}
}

func (r *tapeReader) Close() error {
	r.tape.mu.Lock()
	defer r.tape.mu.Unlock()
	r.closed = true
	r.tape.changed.Broadcast()
	return nil
}
