package spool

import (
	"io"
	"sync"
	"time"
)

const (
	chunkSize = 32 << 10
	// pipeChunks bounds a Pipe's memory at 1 MiB.
	pipeChunks = 32
)

type chunk [chunkSize]byte

var spareChunks = sync.Pool{New: func() any { return new(chunk) }}

// Pipe carries bytes from one writer to one reader. Writes never wait for more than a moment: what does not fit in
// 1 MiB of memory goes to a temporary file. The file is removed when the reader reaches the end or closes the pipe.
type Pipe struct {
	mu      sync.Mutex
	changed sync.Cond
	// Memory holds the oldest unread bytes, from head in the first chunk to tail in the last.
	chunks     []*chunk
	head, tail int
	// The file holds the newer ones, from fileRead on.
	file     overflow
	fileRead int64
	// end is what the reader gets after the last byte. It is nil while more may come.
	end error
	// taken counts the bytes that have been read, and stalledAt is what it was when a writer last waited in vain.
	taken, stalledAt int64
	// A writer that waits is woken by closing room, once taken has reached wanted.
	room   chan struct{}
	wanted int64
}

// NewPipe returns an empty pipe.
func NewPipe() *Pipe {
	p := new(Pipe)
	p.changed.L = &p.mu
	return p
}

// Write adds bytes to the pipe. It fails once the pipe has been finished or closed.
func (p *Pipe) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(data) >= chunkSize/2 && (len(p.chunks) == pipeChunks || p.fileRead < p.file.size) {
		p.giveWay()
	}
	if p.end != nil {
		return 0, io.ErrClosedPipe
	}
	defer p.changed.Broadcast()
	kept := 0
	if p.fileRead == p.file.size {
		p.fileRead, p.file.size = 0, 0
		kept = p.keep(data)
	}
	if err := p.file.add(data[kept:]); err != nil {
		return kept, err
	}
	return len(data), nil
}

// giveWay waits a moment for a reader that is behind but at work. Without it, all of a reply that comes faster than it
// can be decoded would go through the file, which slows the reader further. A reader that takes less than 32 MB a
// second is not waited for, but for a trial now and then.
func (p *Pipe) giveWay() {
	const lead, moment = 4 * chunkSize, 4 * time.Millisecond
	if p.taken < p.stalledAt+lead {
		return
	}
	room := make(chan struct{})
	p.room, p.wanted = room, p.taken+lead
	p.mu.Unlock()
	select {
	case <-room:
	case <-time.After(moment):
	}
	p.mu.Lock()
	if p.room != nil {
		p.room, p.stalledAt = nil, p.taken
	}
}

func (p *Pipe) took(n int) int {
	if p.taken += int64(n); p.room != nil && p.taken >= p.wanted {
		close(p.room)
		p.room = nil
	}
	return n
}

// keep copies as much as fits to memory.
func (p *Pipe) keep(data []byte) (kept int) {
	for kept < len(data) {
		if len(p.chunks) == 0 || p.tail == chunkSize {
			if len(p.chunks) == pipeChunks {
				break
			}
			p.chunks, p.tail = append(p.chunks, spareChunks.Get().(*chunk)), 0
		}
		n := copy(p.chunks[len(p.chunks)-1][p.tail:], data[kept:])
		p.tail += n
		kept += n
	}
	return kept
}

// Finish ends the writing. After the last byte the reader gets err, or io.EOF if err is nil.
func (p *Pipe) Finish(err error) {
	if err == nil {
		err = io.EOF
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.end == nil {
		p.end = err
	}
	p.changed.Broadcast()
}

// Read waits until there are bytes, or until the pipe has been finished or closed.
func (p *Pipe) Read(into []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		switch {
		case len(p.chunks) > 0:
			return p.took(p.readMemory(into)), nil
		case p.fileRead < p.file.size:
			n, err := p.file.readAt(into, p.fileRead)
			p.fileRead += int64(n)
			return p.took(n), err
		case p.end != nil:
			p.free()
			return 0, p.end
		}
		p.changed.Wait()
	}
}

func (p *Pipe) readMemory(into []byte) int {
	limit := chunkSize
	if len(p.chunks) == 1 {
		limit = p.tail
	}
	n := copy(into, p.chunks[0][p.head:limit])
	p.head += n
	if p.head == limit {
		spareChunks.Put(p.chunks[0])
		p.chunks, p.head = p.chunks[:copy(p.chunks, p.chunks[1:])], 0
	}
	return n
}

// Abort drops what is unread. From then on the reader gets err, and the writer fails.
func (p *Pipe) Abort(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.end = err
	p.free()
	p.changed.Broadcast()
}

// Close drops what is unread. It may be called at any time, and more than once.
func (p *Pipe) Close() error {
	p.Abort(io.ErrClosedPipe)
	return nil
}

func (p *Pipe) free() {
	for _, c := range p.chunks {
		spareChunks.Put(c)
	}
	p.chunks, p.head, p.fileRead = nil, 0, 0
	p.file.drop()
}
