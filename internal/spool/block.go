package spool

import (
	"encoding/binary"
	"fmt"

	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/rdf"
)

// Block is a run of encoded rows, each with its length before it. It shares no memory with the terms that went in.
type Block []byte

// With returns the block with one more row.
func (b Block) With(row []rdf.Term) Block {
	start := len(b)
	b = append(b, 0, 0, 0, 0)
	for _, term := range row {
		b = appendTerm(b, term)
	}
	binary.LittleEndian.PutUint32(b[start:], uint32(len(b)-start-lengthBytes))
	return b
}

const lengthBytes = 4

// cut returns the first row, as a block, and the others.
func (b Block) cut() (first, rest Block) {
	end := lengthBytes + int(binary.LittleEndian.Uint32(b))
	return b[:end], b[end:]
}

// decode fills row with the first terms of the first row, and returns their encoding.
func (b Block) decode(row []rdf.Term) []byte {
	in := decoder{b[lengthBytes:]}
	for i := range row {
		row[i] = in.term()
	}
	return b[lengthBytes : len(b)-len(in.data)]
}

// Each gives visit the first width terms of each row.
func (b Block) Each(width int, visit RowFunc) error {
	row := make([]rdf.Term, width)
	for len(b) > 0 {
		b.decode(row)
		if err := visit(row); err != nil {
			return err
		}
		_, b = b.cut()
	}
	return nil
}

// Shelf keeps blocks: in memory while the budget allows, and then in a temporary file.
// Once it is filled, any number of goroutines may read it.
type Shelf struct {
	memory *budget.Account
	// held are the first blocks, and stored the others.
	held   []Block
	stored []block
	store  Store
	full   bool
	// most, if positive, bounds what is held whatever the budget allows.
	most int64
}

// NewShelf returns an empty shelf, which must be closed.
func NewShelf(memory *budget.Budget) *Shelf { return &Shelf{memory: memory.Open()} }

// Add takes over a block.
func (s *Shelf) Add(b Block) error {
	if !s.full {
		s.held = append(s.held, b)
		s.full = s.memory.ShouldSpill(int64(cap(b))) || s.most > 0 && s.memory.Bytes() > s.most
		return nil
	}
	offset, err := s.store.append(b)
	s.stored = append(s.stored, block{offset: offset, size: len(b)})
	return err
}

// Len returns the number of blocks.
func (s *Shelf) Len() int { return len(s.held) + len(s.stored) }

// Block returns one of the blocks, which must not be changed.
func (s *Shelf) Block(number int) (Block, error) {
	if number < len(s.held) {
		return s.held[number], nil
	}
	return s.store.read(s.stored[number-len(s.held)])
}

// Close drops the blocks.
func (s *Shelf) Close() {
	s.held = nil
	s.memory.Close()
	_ = s.store.Close()
}

func (s *Store) read(b block) ([]byte, error) {
	data := make([]byte, b.size)
	if _, err := s.file.ReadAt(data, b.offset); err != nil {
		return nil, fmt.Errorf("cannot read rows back from a temporary file: %w", err)
	}
	return data, nil
}
