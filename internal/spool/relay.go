package spool

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/rdf"
)

// RowFunc takes a row, and keeps no reference to the slice.
type RowFunc func(row []rdf.Term) error

// Relay passes the rows of produce, which have width terms each, on to consume. Produce runs on a goroutine of its own
// and never waits for consume, so it frees its connection as soon as it can. Its error comes after its rows.
func Relay(ctx context.Context, width int, produce func(context.Context, RowFunc) error, consume RowFunc) error {
	ctx, cancel := context.WithCancel(ctx)
	pipe, produced := NewPipe(), make(chan error, 1)
	defer pipe.Close()
	writer := &blockWriter{pipe: pipe, block: make([]byte, headerBytes)}
	panics.Go(func() error { return produce(ctx, writer.add) }, func(err error) {
		pipe.Finish(writer.flush())
		produced <- err
	})
	err := readBlocks(ctx, pipe, width, consume)
	cancel()
	if err != nil {
		pipe.Abort(err)
		<-produced
		return err
	}
	return <-produced
}

// A block in a pipe starts with its number of rows, and the number of bytes that they take.
const headerBytes = 4 + 8

// relayBytes is the size from which a block is sent. Waking the reader for each row would cost more than the row.
const relayBytes = 4 << 10

type blockWriter struct {
	pipe  *Pipe
	block []byte
	rows  int
	err   error
}

func (w *blockWriter) add(row []rdf.Term) error {
	for _, term := range row {
		w.block = appendTerm(w.block, term)
	}
	w.rows++
	if len(w.block) < relayBytes && w.rows < relayBytes {
		return w.err
	}
	return w.flush()
}

func (w *blockWriter) flush() error {
	if w.err == nil && w.rows > 0 {
		binary.LittleEndian.PutUint32(w.block, uint32(w.rows))
		binary.LittleEndian.PutUint64(w.block[4:], uint64(len(w.block)-headerBytes))
		_, w.err = w.pipe.Write(w.block)
	}
	w.block, w.rows = w.block[:headerBytes], 0
	return w.err
}

func readBlocks(ctx context.Context, pipe *Pipe, width int, consume RowFunc) error {
	header, row := make([]byte, headerBytes), make([]rdf.Term, width)
	var data []byte
	for {
		_, err := io.ReadFull(pipe, header)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		size := int(binary.LittleEndian.Uint64(header[4:]))
		data = slices.Grow(data[:0], size)[:size]
		if _, err := io.ReadFull(pipe, data); err != nil {
			return err
		}
		in := decoder{data}
		for range binary.LittleEndian.Uint32(header) {
			for i := range row {
				row[i] = in.term()
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := consume(row); err != nil {
				return err
			}
		}
	}
}
