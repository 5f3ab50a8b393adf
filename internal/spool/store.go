package spool

import (
	"encoding/binary"
	"fmt"
	"iter"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/fedquery/fedquery/rdf"
)

// Store is one temporary file that holds any number of streams of rows. The file is made on first use.
// The zero Store is ready to use, and it is safe for concurrent use.
type Store struct {
	mu   sync.Mutex
	file *os.File
	size int64
	// writers counts the streams that have a block in the making.
	writers atomic.Int64
}

// Close removes the file.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}

type block struct {
	offset     int64
	size, rows int
}

func (s *Store) append(data []byte) (offset int64, err error) {
	s.mu.Lock()
	if s.file == nil {
		s.file, err = newTempFile("fedquery-rows-")
	}
	offset, s.size = s.size, s.size+int64(len(data))
	s.mu.Unlock()
	if err == nil {
		_, err = s.file.WriteAt(data, offset)
	}
	if err != nil {
		return 0, fmt.Errorf("cannot write rows to a temporary file (TMPDIR says where): %w", err)
	}
	return offset, nil
}

// A stream has one block in memory while it is written or read. Blocks shrink when many streams are written at once,
// so that together they take about allBlocksBytes.
const minBlockBytes, maxBlockBytes, allBlocksBytes = 256, 16 << 10, 4 << 20

// Stream is a sequence of rows of one width. One goroutine writes it and calls Flush; then any number may read it.
type Stream struct {
	store  *Store
	width  int
	blocks []block
	// pending holds the encoding of pendingRows rows.
	pending     []byte
	pendingRows int
	writing     bool
	blockMemory int64
	// held has the data of the blocks while inMemory is set, and heldBytes is its size.
	inMemory  bool
	held      [][]byte
	heldBytes int64
}

// Stream starts an empty stream.
func (s *Store) Stream(width int) *Stream { return &Stream{store: s, width: width} }

// HeldStream starts an empty stream that stays in memory, encoded, until Spill is called.
func (s *Store) HeldStream(width int) *Stream { return &Stream{store: s, width: width, inMemory: true} }

// HeldBytes returns how much of the stream is in memory.
func (s *Stream) HeldBytes() int64 { return s.heldBytes }

// Spill moves the stream to the file. Nobody may be reading it.
func (s *Stream) Spill() (err error) {
	for i, data := range s.held {
		if s.blocks[i].offset, err = s.store.append(data); err != nil {
			return err
		}
	}
	s.inMemory, s.held, s.heldBytes = false, nil, 0
	return nil
}

// Write appends a row.
func (s *Stream) Write(row []rdf.Term) error {
	if !s.writing {
		s.writing = true
		s.store.writers.Add(1)
	}
	for _, term := range row {
		s.pending = appendTerm(s.pending, term)
	}
	s.pendingRows++
	full := min(max(allBlocksBytes/s.store.writers.Load(), minBlockBytes), maxBlockBytes)
	if int64(max(len(s.pending), s.pendingRows)) < full {
		return nil
	}
	return s.writeBlock()
}

func (s *Stream) writeBlock() (err error) {
	var offset int64
	if s.inMemory {
		data := slices.Clone(s.pending)
		s.held, s.heldBytes = append(s.held, data), s.heldBytes+int64(cap(data))
	} else {
		offset, err = s.store.append(s.pending)
	}
	s.blocks = append(s.blocks, block{offset, len(s.pending), s.pendingRows})
	const termBytes, sliceBytes = 24, 24
	s.blockMemory = max(s.blockMemory, int64(len(s.pending)+s.pendingRows*(sliceBytes+termBytes*s.width)))
	s.pending, s.pendingRows = s.pending[:0], 0
	if cap(s.pending) > 2*maxBlockBytes {
		s.pending = nil
	}
	return err
}

// Flush makes all rows readable.
func (s *Stream) Flush() (err error) {
	if s.pendingRows > 0 {
		err = s.writeBlock()
	}
	if s.writing {
		s.store.writers.Add(-1)
	}
	s.pending, s.writing = nil, false
	return err
}

// Width returns the number of terms in a row.
func (s *Stream) Width() int { return s.width }

// BlockMemory returns how many bytes the largest batch takes once it is read.
func (s *Stream) BlockMemory() int64 { return s.blockMemory }

// Blocks returns the number of batches in the stream.
func (s *Stream) Blocks() int { return len(s.blocks) }

// Block reads one batch.
func (s *Stream) Block(number int) (_ [][]rdf.Term, err error) {
	b := s.blocks[number]
	var data []byte
	if s.inMemory {
		data = s.held[number]
	} else if data, err = s.store.read(b); err != nil {
		return nil, err
	}
	in, terms, rows := decoder{data}, make([]rdf.Term, b.rows*s.width), make([][]rdf.Term, b.rows)
	for i := range terms {
		terms[i] = in.term()
	}
	for i := range rows {
		rows[i] = terms[i*s.width : (i+1)*s.width : (i+1)*s.width]
	}
	return rows, nil
}

// Batches reads all rows in their order. It stops after an error.
func (s *Stream) Batches() iter.Seq2[[][]rdf.Term, error] {
	return func(yield func([][]rdf.Term, error) bool) {
		for number := range s.blocks {
			if rows, err := s.Block(number); !yield(rows, err) || err != nil {
				return
			}
		}
	}
}

// A term is its kind, then its texts, each with its length before it. Common literals have a kind of their own.
const firstCommon = byte(rdf.KindVariable) + 1

var commonDatatypes = [...]string{
	rdf.XSDString, rdf.XSDInteger, rdf.XSDDecimal, rdf.XSDDouble, rdf.XSDBoolean,
	rdf.XSDNamespace + "dateTime", rdf.XSDNamespace + "date",
}

func appendTerm(b []byte, term rdf.Term) []byte {
	text := func(b []byte, text string) []byte { return append(binary.AppendUvarint(b, uint64(len(text))), text...) }
	switch kind := term.Kind(); {
	case kind == rdf.Unbound:
		return append(b, byte(kind))
	case kind == rdf.KindTriple:
		t := term.Triple()
		return appendTerm(appendTerm(appendTerm(append(b, byte(kind)), t.Subject), t.Predicate), t.Object)
	case kind != rdf.KindLiteral:
		return text(append(b, byte(kind)), term.Value())
	}
	if i := slices.Index(commonDatatypes[:], term.Datatype()); i >= 0 {
		return text(append(b, firstCommon+byte(i)), term.Value())
	}
	b = text(append(b, byte(rdf.KindLiteral)), term.Value())
	return text(text(text(b, term.Language()), term.Direction()), term.Datatype())
}

// decoder holds what is left of a block. It copies each text, so that a term which is kept does not keep the block.
type decoder struct {
	data []byte
}

func (d *decoder) text() string {
	size, start := binary.Uvarint(d.data)
	end := start + int(size)
	text := string(d.data[start:end])
	d.data = d.data[end:]
	return text
}

func (d *decoder) term() rdf.Term {
	kind := d.data[0]
	d.data = d.data[1:]
	switch kind {
	case byte(rdf.KindIRI):
		return rdf.IRI(d.text())
	case byte(rdf.KindBlank):
		return rdf.Blank(d.text())
	case byte(rdf.Unbound):
		return rdf.Term{}
	case byte(rdf.KindTriple):
		return rdf.TripleTerm(rdf.Triple{Subject: d.term(), Predicate: d.term(), Object: d.term()})
	case byte(rdf.KindLiteral):
		value, language, direction, datatype := d.text(), d.text(), d.text(), d.text()
		if language != "" {
			return rdf.DirLangString(value, language, direction)
		}
		return rdf.Literal(value, datatype)
	}
	return rdf.Literal(d.text(), commonDatatypes[kind-firstCommon])
}
