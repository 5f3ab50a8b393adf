package parquet

import (
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// maxNesting is far above the depth of Parquet's metadata, and of its schemas.
const maxNesting = 100

var errNesting = errors.New("it is nested too deeply")

// decodeThrift reads a structure from the start of data, to which it then refers, and returns its size.
func decodeThrift(data []byte, into any) (int, error) {
	reader := &guardedReader{BytesReader: new(thrift.CompactProtocol).NewReaderFromBytes(data), size: len(data)}
	err := thrift.NewDecoder(reader).Decode(into)
	return reader.BytesRead(), err
}

// guardedReader refuses the sizes and depths with which damaged metadata would use up the heap or the stack.
// Neither could be recovered from.
type guardedReader struct {
	thrift.BytesReader
	size int
	// open holds, for each level, how many of its structures have yet to end.
	open []int32
}

func (g *guardedReader) ReadField() (thrift.Field, error) {
	field, err := g.BytesReader.ReadField()
	switch last := len(g.open) - 1; {
	case err != nil:
	case field.Type == thrift.STRUCT:
		err = g.enter(1)
	case field.Type == thrift.MAP, field.Type == thrift.SET:
		err = errors.New("it has a kind of field that Parquet does not use")
	case field.Type == thrift.STOP && last >= 0:
		if g.open[last]--; g.open[last] == 0 {
			g.open = g.open[:last]
		}
	}
	return field, err
}

func (g *guardedReader) ReadList() (thrift.List, error) {
	list, err := g.BytesReader.ReadList()
	switch {
	case err != nil || list.Size == 0:
	case int(list.Size) > g.size-g.BytesRead():
		err = io.ErrUnexpectedEOF
	case list.Type == thrift.STRUCT:
		err = g.enter(list.Size)
	case list.Type == thrift.LIST, list.Type == thrift.MAP, list.Type == thrift.SET:
		err = errNesting
	}
	return list, err
}

func (g *guardedReader) enter(structures int32) error {
	if g.open = append(g.open, structures); len(g.open) > maxNesting {
		return errNesting
	}
	return nil
}

// Discard is how the decoder skips a field that it does not know.
func (g *guardedReader) Discard(size int) (int, error) {
	return g.BytesReader.(interface{ Discard(int) (int, error) }).Discard(size)
}
