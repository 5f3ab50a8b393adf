package parquet

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// unsupportedError is something valid that this package does not read.
type unsupportedError struct{ error }

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

// decompress fills page, which has the size that its header declares.
func decompress(codec format.CompressionCodec, page, packed []byte) (err error) {
	if len(page) == 0 {
		return nil
	}
	var size int
	switch codec {
	case format.Snappy:
		if size, err = s2.DecodedLen(packed); err == nil && size == len(page) {
			_, err = s2.Decode(page, packed)
		}
	case format.Zstd:
		size, err = unzstd(page, packed)
	case format.Gzip:
		var content io.Reader
		if content, err = gzip.NewReader(bytes.NewReader(packed)); err == nil {
			size, err = fill(page, content)
		}
	case format.Brotli:
		size, err = fill(page, brotli.NewReader(bytes.NewReader(packed)))
	case format.Lz4, format.Lz4Raw:
		if codec == format.Lz4 && unframeLZ4(page, packed) {
			return nil
		}
		size, err = lz4.UncompressBlock(packed, page)
	default:
		return unsupportedError{fmt.Errorf("is compressed with %s, which is not supported", codec)}
	}
	if err != nil {
		return fmt.Errorf("a page is not valid %s: %w", codec, err)
	}
	if size != len(page) {
		return fmt.Errorf("a page does not unpack to the %d bytes that it declares", len(page))
	}
	return nil
}

func unzstd(page, packed []byte) (int, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return 0, err
	}
	content, err := decoder.DecodeAll(packed, page[:0])
	if len(content) > 0 && &content[0] != &page[0] {
		copy(page, content)
	}
	return len(content), err
}

// fill reads on to the end of a stream, where its checksum is.
func fill(page []byte, content io.Reader) (int, error) {
	size, err := io.ReadFull(content, page)
	if err != nil {
		return size, err
	}
	more, err := io.Copy(io.Discard, io.LimitReader(content, 1))
	return size + int(more), err
}

// unframeLZ4 reads Hadoop's blocks, each after its two sizes. Other writers give the same codec's name to one block.
func unframeLZ4(page, packed []byte) bool {
	for len(packed) >= 8 {
		size, packedSize := int(binary.BigEndian.Uint32(packed)), int(binary.BigEndian.Uint32(packed[4:]))
		if packed = packed[8:]; size > len(page) || packedSize > len(packed) {
			return false
		}
		if n, err := lz4.UncompressBlock(packed[:packedSize], page[:size]); err != nil || n != size {
			return false
		}
		page, packed = page[size:], packed[packedSize:]
	}
	return len(page) == 0 && len(packed) == 0
}
