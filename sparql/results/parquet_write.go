package results

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/snappy"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/spool"
	"github.com/fedquery/fedquery/rdf"
)

const (
	parquetMagic = "PAR1"
	// A page and a row group end once their values have this many bytes, and a row group after this many rows.
	pageBytes, groupBytes, groupRows = 1 << 20, 64 << 20, 1 << 17
)

// parquetFile has a column for each variable. A column's type must fit all its values, so the rows wait in a temporary
// file until the last has come.
type parquetFile struct {
	vars    []string
	store   spool.Store
	rows    *spool.Stream
	columns []parquetColumn

	out    *bufio.Writer
	offset int64
	footer format.FileMetaData
}

func (p *parquetFile) start() error {
	if len(p.vars) == 0 {
		return diag.Errorf("a Parquet file needs a column, and the query selects no variable")
	}
	p.rows, p.columns = p.store.Stream(len(p.vars)), make([]parquetColumn, len(p.vars))
	return nil
}

func (p *parquetFile) row(terms []rdf.Term) error {
	for i, term := range terms {
		p.columns[i].survey(term)
	}
	return p.rows.Write(terms)
}

func (p *parquetFile) release() { _ = p.store.Close() }

func (p *parquetFile) writeTo(out io.Writer) error {
	if err := p.rows.Flush(); err != nil {
		return err
	}
	p.out, p.footer = bufio.NewWriterSize(out, writeSize), format.FileMetaData{Version: 1, CreatedBy: "fedquery"}
	p.footer.Schema = append(p.footer.Schema,
		format.SchemaElement{Name: "schema", NumChildren: thrift.New(int32(len(p.vars)))})
	for i, name := range p.vars {
		p.footer.Schema = append(p.footer.Schema, p.columns[i].settle(name))
	}
	p.write([]byte(parquetMagic))
	if err := p.writeGroups(); err != nil {
		return err
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &p.footer)
	if err != nil {
		return err
	}
	p.write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), parquetMagic...))
	return p.out.Flush()
}

// write leaves an error to the next Flush.
func (p *parquetFile) write(data []byte) {
	_, _ = p.out.Write(data)
	p.offset += int64(len(data))
}

func (p *parquetFile) writeGroups() error {
	chunks, rows, size := make([]parquetChunk, len(p.columns)), 0, 0
	for batch, err := range p.rows.Batches() {
		for _, row := range batch {
			for i, term := range row {
				size += chunks[i].add(&p.columns[i], term)
			}
		}
		if rows += len(batch); err == nil && (rows >= groupRows || size >= groupBytes) {
			err, rows, size = p.writeGroup(chunks), 0, 0
		}
		if err != nil {
			return err
		}
	}
	if rows == 0 {
		return nil
	}
	return p.writeGroup(chunks)
}

func (p *parquetFile) writeGroup(chunks []parquetChunk) error {
	group := format.RowGroup{FileOffset: p.offset, Ordinal: int16(len(p.footer.RowGroups))}
	for i := range chunks {
		chunk, element := &chunks[i], p.footer.Schema[i+1]
		if chunk.endPage(); chunk.err != nil {
			return chunk.err
		}
		about := chunk.about
		about.Type, about.PathInSchema, about.Codec = element.Type.V, []string{element.Name}, format.Snappy
		about.Encoding, about.DataPageOffset = []format.Encoding{format.Plain, format.RLE}, p.offset
		about.TotalCompressedSize = int64(len(chunk.pages))
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: about})
		group.NumRows, group.TotalByteSize = about.NumValues, group.TotalByteSize+about.TotalUncompressedSize
		p.write(chunk.pages)
		*chunk = parquetChunk{}
	}
	p.footer.RowGroups, p.footer.NumRows = append(p.footer.RowGroups, group), p.footer.NumRows+group.NumRows
	return p.out.Flush()
}

// parquetChunk is one column of a row group.
type parquetChunk struct {
	about format.ColumnMetaData
	pages []byte
	err   error
	// These are the page in the making: a bit for each row that has a value, and the values.
	present     bitset
	truths      bitset
	values      []byte
	nullsInPage int64
}

type bitset struct {
	bytes []byte
	count int
}

func (b *bitset) add(bit bool) {
	if b.count%8 == 0 {
		b.bytes = append(b.bytes, 0)
	}
	if bit {
		b.bytes[b.count/8] |= 1 << (b.count % 8)
	}
	b.count++
}

// add returns the size of the value.
func (c *parquetChunk) add(column *parquetColumn, term rdf.Term) int {
	before := len(c.values)
	switch c.present.add(!term.IsZero()); {
	case term.IsZero():
		c.nullsInPage++
	case column.kinds == booleanValue:
		c.truths.add(valueOf(term).truth)
	default:
		c.values = column.appendValue(c.values, term)
	}
	size := len(c.values) - before
	if len(c.values) >= pageBytes {
		c.endPage()
	}
	return size
}

func (c *parquetChunk) endPage() {
	if c.present.count == 0 {
		return
	}
	// The definition levels are one bit-packed run, after their length.
	run := append(binary.AppendUvarint(nil, uint64(len(c.present.bytes))<<1|1), c.present.bytes...)
	page := append(binary.LittleEndian.AppendUint32(nil, uint32(len(run))), run...)
	page = append(append(page, c.truths.bytes...), c.values...)
	packed := snappy.Encode(nil, page)
	header, err := thrift.Marshal(new(thrift.CompactProtocol), &format.PageHeader{
		Type: format.DataPage, UncompressedPageSize: int32(len(page)), CompressedPageSize: int32(len(packed)),
		CRC: int32(crc32.ChecksumIEEE(packed)),
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(c.present.count), Encoding: format.Plain, Statistics: format.Statistics{NullCount: c.nullsInPage},
			DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		}),
	})
	c.pages, c.err = append(append(c.pages, header...), packed...), errors.Join(c.err, err)
	c.about.NumValues += int64(c.present.count)
	c.about.Statistics.NullCount += c.nullsInPage
	c.about.TotalUncompressedSize += int64(len(header) + len(page))
	c.present, c.truths, c.values, c.nullsInPage = bitset{}, bitset{}, c.values[:0], 0
}
