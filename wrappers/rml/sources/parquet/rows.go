package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/internal/panics"
)

const (
	// A batch has batchRows, or fewer if that is needed to keep it near batchBytes.
	batchRows  = 1024
	batchBytes = 4 << 20
	// A read may be a request, so it is large: up to maxWindow, but all columns together near allWindows.
	minWindow  = 64 << 10
	maxWindow  = 4 << 20
	allWindows = 32 << 20
	// maxGap is how much is read to no use, if that makes one read of two.
	maxGap = 4 << 10
	// maxReads is how many reads of a row group are under way at once.
	maxReads = 8
)

// Read gives visit the rows of some columns, a batch for each column at a time. The strings stay valid.
func (g RowGroup) Read(columns []int, visit func(rows int, batches []Batch) error) error {
	readers, size := make([]*columnReader, len(columns)), int64(0)
	for i, column := range columns {
		var err error
		if readers[i], err = g.reader(column, min(max(allWindows/len(columns), minWindow), maxWindow)); err != nil {
			return g.explain(&g.file.Columns[column], err)
		}
		defer readers[i].release()
		size += g.chunks[column].MetaData.TotalUncompressedSize
	}
	if err := g.prefetch(readers); err != nil {
		return err
	}
	step := min(max(batchBytes/max(size/g.Rows, 1), 1), batchRows)
	batches := make([]Batch, len(readers))
	for left := g.Rows; left > 0; left -= step {
		rows := int(min(left, step))
		for i, r := range readers {
			err := panics.Call(func() error { return r.read(rows) })
			if err == nil && left <= step && !r.atEnd() {
				err = errors.New("it has more rows than its group")
			}
			if err != nil {
				return g.explain(r.Column, err)
			}
			batches[i] = r.batch
		}
		if err := visit(rows, batches); err != nil {
			return err
		}
	}
	return nil
}

func (g RowGroup) reader(column, window int) (*columnReader, error) {
	chunk := &g.chunks[column]
	meta := &chunk.MetaData
	start := meta.DataPageOffset
	if meta.DictionaryPageOffset > 0 && meta.DictionaryPageOffset < start {
		start = meta.DictionaryPageOffset
	}
	switch size := meta.TotalCompressedSize; {
	case chunk.CryptoMetadata.Value != nil:
		return nil, unsupportedError{errors.New("is encrypted, which is not supported")}
	case chunk.FilePath != "":
		return nil, unsupportedError{fmt.Errorf("is kept in the file %.80q; read that one", chunk.FilePath)}
	case start < int64(len(Mark)) || size <= 0 || size > g.file.dataEnd-start:
		return nil, errors.New("it lies outside the file's data")
	case meta.Type != g.file.Columns[column].physical:
		return nil, errors.New("it is not of the type that the schema gives")
	}
	r := spareReaders.Get().(*columnReader)
	r.Column, r.inChunk, r.file, r.codec = &g.file.Columns[column], meta.NumValues, g.file, meta.Codec
	r.offset, r.end, r.window = start, start+meta.TotalCompressedSize, window
	return r, nil
}

// spareReaders keeps their buffers from one row group to the next.
var spareReaders = sync.Pool{New: func() any { return new(columnReader) }}

func (r *columnReader) release() {
	clear(r.dictionary)
	*r = columnReader{
		pages: pages{buffer: r.buffer, unpacked: r.unpacked}, textBuffer: r.textBuffer,
		batch: r.batch, dictionary: r.dictionary[:0],
	}
	spareReaders.Put(r)
}

// prefetch reads the first window of each chunk, side by side. Small chunks that are neighbours share a read.
func (g RowGroup) prefetch(readers []*columnReader) error {
	readers = slices.Clone(readers)
	slices.SortFunc(readers, func(a, b *columnReader) int { return cmp.Compare(a.offset, b.offset) })
	var reads errgroup.Group
	reads.SetLimit(maxReads)
	for len(readers) > 0 {
		first := readers[0]
		start, end, count := first.offset, first.end, 1
		for ; count < len(readers); count++ {
			next := readers[count]
			if next.offset > end+maxGap || max(end, next.end)-start > int64(first.window) {
				break
			}
			end = max(end, next.end)
		}
		sharing := readers[:count]
		readers = readers[count:]
		reads.Go(panics.Guard(func() error {
			if count == 1 {
				return first.hold(1)
			}
			data := make([]byte, end-start)
			for _, r := range sharing {
				r.held, r.offset = data[r.offset-start:r.end-start], r.end
			}
			return g.file.read(data, start)
		}))
	}
	return reads.Wait()
}

func (g RowGroup) explain(c *Column, err error) error {
	if _, failed := errors.AsType[*ReadError](err); failed {
		return err
	}
	if _, refused := errors.AsType[*limits.Error](err); refused {
		return fmt.Errorf("the column %q in row group %d: %w", c.Name, g.number, err)
	}
	if _, valid := errors.AsType[unsupportedError](err); valid {
		return fmt.Errorf("the column %q of the Parquet file %w", c.Name, err)
	}
	return fmt.Errorf("the column %q in row group %d of the Parquet file is damaged: %w", c.Name, g.number, err)
}
