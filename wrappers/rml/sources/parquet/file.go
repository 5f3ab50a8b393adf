package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/format"

	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/internal/panics"
)

// Mark is how a Parquet file starts and ends.
const Mark = "PAR1"

// encryptedMark takes its place if the footer is encrypted.
const encryptedMark = "PARE"

// trailerSize is the footer's length and the mark.
const trailerSize = 8

// File is an open file. It is safe for concurrent use.
type File struct {
	Columns   []Column
	RowGroups []RowGroup

	input io.ReaderAt
	// dataEnd is where the footer starts.
	dataEnd int64
}

// RowGroup is a run of rows.
type RowGroup struct {
	// First is the number of rows before it.
	First, Rows int64

	file   *File
	number int
	chunks []format.ColumnChunk
}

// ReadError is a failure to get the bytes, which says nothing against the file.
type ReadError struct{ Err error }

func (e *ReadError) Error() string { return e.Err.Error() }
func (e *ReadError) Unwrap() error { return e.Err }

var errEncrypted = errors.New("the Parquet file is encrypted, which is not supported")

// Open reads a file's footer.
func Open(input io.ReaderAt, size int64) (*File, error) {
	f := &File{input: input}
	footer, err := f.footer(size)
	if err != nil {
		return nil, err
	}
	var meta format.FileMetaData
	err = panics.Call(func() error {
		if _, err := decodeThrift(footer, &meta); err != nil {
			return err
		}
		return f.describe(&meta)
	})
	if err != nil {
		return nil, fmt.Errorf("the footer of the Parquet file is damaged: %w", err)
	}
	return f, nil
}

func (f *File) footer(size int64) ([]byte, error) {
	if size == 0 {
		return nil, errors.New("it is empty, where Parquet was expected")
	}
	trailer := make([]byte, min(trailerSize, size))
	if err := f.read(trailer, size-int64(len(trailer))); err != nil {
		return nil, err
	}
	if len(trailer) < trailerSize || string(trailer[4:]) != Mark {
		return nil, f.withoutMark(size)
	}
	length := int64(binary.LittleEndian.Uint32(trailer))
	if f.dataEnd = size - trailerSize - length; f.dataEnd < int64(len(Mark)) {
		return nil, fmt.Errorf("the Parquet file is damaged: it has %d bytes, but claims a footer of %d", size, length)
	}
	if length > int64(limits.Document) {
		return nil, limits.Document.Refuse("the footer of the Parquet file")
	}
	footer := make([]byte, length)
	return footer, f.read(footer, f.dataEnd)
}

// withoutMark says what a file is that does not end as Parquet does.
func (f *File) withoutMark(size int64) error {
	start := make([]byte, min(16, size))
	if err := f.read(start, 0); err != nil {
		return err
	}
	switch string(start[:min(len(Mark), len(start))]) {
	case Mark:
		return fmt.Errorf("the Parquet file is truncated: it ends after %d bytes, without a footer; "+
			"copy it again, or wait until it has been written", size)
	case encryptedMark:
		return errEncrypted
	}
	return fmt.Errorf("this is not a Parquet file: it starts with %q; check rml:referenceFormulation", start)
}

func (f *File) read(into []byte, offset int64) error {
	n, err := f.input.ReadAt(into, offset)
	switch {
	case n == len(into):
		return nil
	case err == io.EOF: // A wrapped io.EOF is a broken connection.
		return &ReadError{errors.New("the file has become shorter while it was read")}
	}
	return &ReadError{err}
}

func (f *File) describe(meta *format.FileMetaData) (err error) {
	if f.Columns, err = columnsOf(meta.Schema); err != nil {
		return err
	}
	for i := range f.Columns {
		f.Columns[i].trust(meta, i)
	}
	var rows int64
	for i, group := range meta.RowGroups {
		if len(group.Columns) != len(f.Columns) {
			return fmt.Errorf("row group %d has %d of the %d columns", i+1, len(group.Columns), len(f.Columns))
		}
		if group.NumRows < 0 {
			return fmt.Errorf("row group %d has %d rows", i+1, group.NumRows)
		}
		// A scan that needs no column, or that is pruned, has only the footer's word for the rows.
		for c, chunk := range group.Columns {
			values := chunk.MetaData.NumValues
			isPlain := chunk.CryptoMetadata.Value == nil
			if isPlain && (values < group.NumRows || values > group.NumRows && f.Columns[c].maxRepetition == 0) {
				return fmt.Errorf("row group %d has %d rows, but %d values of %q",
					i+1, group.NumRows, values, f.Columns[c].Name)
			}
		}
		if group.NumRows > 0 {
			f.RowGroups = append(f.RowGroups, RowGroup{rows, group.NumRows, f, i + 1, group.Columns})
		}
		rows += group.NumRows
	}
	// Some writers leave the total at 0.
	if meta.NumRows != rows && meta.NumRows != 0 {
		return fmt.Errorf("it counts %d rows, but its row groups have %d", meta.NumRows, rows)
	}
	return nil
}
