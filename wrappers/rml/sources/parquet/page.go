package parquet

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/fedquery/fedquery/internal/limits"
)

// maxPage bounds a page, which is held as a whole. Writers aim at 1 MiB, and DuckDB at up to 100.
const maxPage = 1 << 30

var errLargePage = limits.Size(maxPage).Refuse("a page of the Parquet file")

// pages reads a column chunk from the file, each byte once.
type pages struct {
	file  *File
	codec format.CompressionCodec
	// held has been read and not yet used. The chunk goes on from offset to end, and is read in steps of window.
	held        []byte
	offset, end int64
	window      int
	// buffer is the space of held unless that is shared with other chunks. unpacked is that of the current page.
	buffer, unpacked []byte
}

// hold reads until size bytes are held. It may overwrite the current page.
func (p *pages) hold(size int) error {
	missing := int64(size - len(p.held))
	if missing <= 0 {
		return nil
	}
	if missing > p.end-p.offset {
		return errors.New("a page reaches beyond the column's end")
	}
	kept, more := len(p.held), min(max(missing, int64(p.window)), p.end-p.offset)
	p.buffer = append(slices.Grow(p.buffer[:0], kept+int(more)), p.held...)
	p.held = p.buffer[:kept+int(more)]
	p.offset += more
	return p.file.read(p.held[kept:], p.offset-more)
}

// next returns a page as it is stored.
func (p *pages) next() (header format.PageHeader, stored []byte, err error) {
	for {
		var size int
		header = format.PageHeader{}
		if size, err = decodeThrift(p.held, &header); err == nil {
			p.held = p.held[size:]
			break
		}
		// A header does not say how long it is.
		isCut := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		switch {
		case len(p.held) == 0 && p.offset == p.end:
			return header, nil, errors.New("its pages end before its values do")
		case !isCut || p.offset == p.end || len(p.held) > int(limits.Record):
			return header, nil, fmt.Errorf("the header of a page cannot be read: %w", err)
		}
		if err := p.hold(len(p.held) + 1); err != nil {
			return header, nil, err
		}
	}
	size, unpacked := int(header.CompressedPageSize), int(header.UncompressedPageSize)
	switch {
	case size < 0 || unpacked < 0:
		return header, nil, errors.New("a page has a negative size")
	case max(size, unpacked) > maxPage:
		return header, nil, errLargePage
	case int64(unpacked) > limits.Unpacked(int64(size)):
		return header, nil, limits.ErrUnpacked
	}
	if err := p.hold(size); err != nil {
		return header, nil, err
	}
	stored, p.held = p.held[:size:size], p.held[size:]
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(stored) {
		return header, nil, errors.New("a page does not match its checksum")
	}
	return header, stored, nil
}

// unpack returns bytes that are valid until the next page is read.
func (p *pages) unpack(stored []byte, size int) ([]byte, error) {
	if p.codec == format.Uncompressed {
		return stored, nil
	}
	// The slack lets zstd copy in whole words.
	p.unpacked = slices.Grow(p.unpacked[:0], size+64)[:size]
	return p.unpacked, decompress(p.codec, p.unpacked, stored)
}
