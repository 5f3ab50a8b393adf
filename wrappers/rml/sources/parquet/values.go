package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/format"
)

// decoder returns the next value of a page as a [writer] takes it. The bytes are valid until the next call.
type decoder func() ([]byte, error)

var truths = [2][]byte{{0}, {1}}

func (c *Column) decoder(encoding format.Encoding, data []byte) (decoder, error) {
	switch isBoolean := c.physical == format.Boolean; {
	case encoding == format.Plain && isBoolean:
		return truthDecoder(&hybrid{width: 1, left: 8 * len(data), packed: data}), nil
	case encoding == format.RLE && isBoolean:
		runs, _, err := cutSized(data)
		return truthDecoder(&hybrid{width: 1, data: runs}), err
	case encoding == format.Plain:
		return plainDecoder(data, c.width), nil
	case encoding == format.ByteStreamSplit && c.width > 0 && len(data)%c.width == 0:
		return splitDecoder(data, c.width), nil
	case encoding == format.DeltaBinaryPacked && c.isInteger():
		return deltaDecoder(data, c.width)
	case encoding == format.DeltaLengthByteArray && c.width == 0:
		return lengthsDecoder(data)
	case encoding == format.DeltaByteArray && c.isBytes():
		return prefixDecoder(data, c.width)
	}
	return nil, unsupportedError{fmt.Errorf("has %s in the encoding %s, which is not supported", c.physical, encoding)}
}

// cutSized takes from data the bytes that follow their length.
func cutSized(data []byte) (sized, rest []byte, err error) {
	if len(data) < 4 {
		return nil, nil, errShortPage
	}
	end := 4 + int64(binary.LittleEndian.Uint32(data))
	if end > int64(len(data)) {
		return nil, nil, errShortPage
	}
	return data[4:end], data[end:], nil
}

func plainDecoder(data []byte, width int) decoder {
	at := 0
	if width == 0 {
		return func() ([]byte, error) {
			value, _, err := cutSized(data[at:])
			at += 4 + len(value)
			return value, err
		}
	}
	return func() ([]byte, error) {
		if at += width; at > len(data) {
			return nil, errShortPage
		}
		return data[at-width : at], nil
	}
}

func truthDecoder(runs *hybrid) decoder {
	var bit [1]uint32
	return func() ([]byte, error) {
		err := runs.read(bit[:])
		return truths[bit[0]&1], err
	}
}

// splitDecoder reads values whose first bytes are all stored before their second ones, and so on.
func splitDecoder(data []byte, width int) decoder {
	value, count, at := make([]byte, min(width, len(data))), len(data)/width, 0
	return func() ([]byte, error) {
		if at == count {
			return nil, errShortPage
		}
		for i := range value {
			value[i] = data[i*count+at]
		}
		at++
		return value, nil
	}
}

func deltaDecoder(data []byte, width int) (decoder, error) {
	integers, err := newDelta(data)
	value := make([]byte, 8)
	return func() ([]byte, error) {
		n, err := integers.next()
		binary.LittleEndian.PutUint64(value, uint64(n))
		return value[:width], err
	}, err
}

// cutDelta takes from data the lengths that it starts with.
func cutDelta(data []byte) (lengths *delta, rest []byte, err error) {
	if lengths, err = newDelta(data); err == nil {
		rest, err = lengths.rest()
	}
	return lengths, rest, err
}

func lengthsDecoder(data []byte) (decoder, error) {
	lengths, data, err := cutDelta(data)
	at := 0
	return func() ([]byte, error) {
		n, err := lengths.next()
		length := int(int32(n))
		if err != nil || length < 0 || length > len(data)-at {
			return nil, errShortPage
		}
		at += length
		return data[at-length : at], nil
	}, err
}

// prefixDecoder reads values that each keep a start of the one before.
func prefixDecoder(data []byte, width int) (decoder, error) {
	prefixes, data, err := cutDelta(data)
	if err != nil {
		return nil, err
	}
	nextSuffix, err := lengthsDecoder(data)
	var value []byte
	return func() ([]byte, error) {
		n, err := prefixes.next()
		if err != nil {
			return nil, err
		}
		suffix, err := nextSuffix()
		kept := int(int32(n))
		if err != nil || kept < 0 || kept > len(value) || width > 0 && kept+len(suffix) != width {
			return nil, errors.New("a page has a value of an impossible length")
		}
		value = append(value[:kept], suffix...)
		return value, nil
	}, err
}

// textBuffer is the space in which values are written.
type textBuffer struct {
	text []byte
	ends []int
}

// appendValues appends the lexical forms of the next count values. They are slices of one new string.
func (b *textBuffer) appendValues(values []string, c *Column, next decoder, count int) ([]string, error) {
	text, ends, write, isText := b.text[:0], b.ends[:0], c.write, c.Datatype == "string"
	for range count {
		value, err := next()
		if err != nil {
			return nil, err
		}
		start := len(text)
		if text = write(text, value); isText && !utf8.Valid(text[start:]) {
			return nil, fmt.Errorf("the text %.40q is not UTF-8", value)
		}
		if len(text) > maxPage {
			return nil, errLargePage
		}
		ends = append(ends, len(text))
	}
	b.text, b.ends = text, ends
	all, start := string(text), 0
	for _, end := range ends {
		values, start = append(values, all[start:end]), end
	}
	return values, nil
}
