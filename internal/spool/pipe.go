package spool

import (
	"io"
	"sync"
)

const (
	chunkSize = 32 << 10
	// pipeChunks bounds a Pipe's memory at 1 MiB.
	pipeChunks = 32
)

type chunk [chunkSize]byte

var spareChunks = sync.Pool{New: func() any { return new(chunk) }}

// Pipe carries bytes from one writer to one reader. Writes never wait for the reader: what does not fit in 1 MiB of
// memory goes to a temporary file. The file is removed when the reader reaches the end or closes the pipe.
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
			return p.readMemory(into), nil
		case p.fileRead < p.file.size:
			n, err := p.file.readAt(into, p.fileRead)
			p.fileRead += int64(n)
			return n, err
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
