package parquet

import (
	"encoding/binary"
	"errors"
	"math"
)

var errShortPage = errors.New("a page ends before its values do")

// bitsAt returns the integer of up to 56 bits that starts at a bit of data, the low bits first.
func bitsAt(data []byte, at, width uint) uint64 {
	rest := data[at/8:]
	if len(rest) < 8 {
		var padded [8]byte
		copy(padded[:], rest)
		rest = padded[:]
	}
	return binary.LittleEndian.Uint64(rest) >> (at % 8) & (1<<width - 1)
}

// hybrid decodes small integers in runs, each of which repeats one value or packs several in bits.
type hybrid struct {
	data  []byte
	width uint
	// left counts the values of the current run. They are in packed from the bit at, or else all value.
	left   int
	packed []byte
	at     uint
	value  uint32
}

func (h *hybrid) read(into []uint32) error {
	for len(into) > 0 {
		if h.left == 0 {
			if err := h.nextRun(); err != nil {
				return err
			}
		}
		run := into[:min(h.left, len(into))]
		if h.packed == nil {
			for i := range run {
				run[i] = h.value
			}
		} else {
			h.unpack(run)
		}
		into, h.left = into[len(run):], h.left-len(run)
	}
	return nil
}

func (h *hybrid) unpack(run []uint32) {
	packed, at, width, mask := h.packed, h.at, h.width, uint64(1)<<h.width-1
	for i := range run {
		if start := at / 8; start+8 <= uint(len(packed)) {
			run[i] = uint32(binary.LittleEndian.Uint64(packed[start:]) >> (at % 8) & mask)
		} else {
			run[i] = uint32(bitsAt(packed, at, width))
		}
		at += width
	}
	h.at = at
}

func (h *hybrid) nextRun() error {
	header, size := binary.Uvarint(h.data)
	if size <= 0 || header > math.MaxUint32 {
		return errShortPage
	}
	h.data, h.left, h.packed, h.at, h.value = h.data[size:], int(header>>1), nil, 0, 0
	width := int(h.width)
	switch isPacked := header&1 == 1; {
	case isPacked && width == 0:
		h.left *= 8
	case isPacked:
		// Some writers do not pad the last run.
		size = min(h.left*width, len(h.data))
		h.packed, h.data, h.left = h.data, h.data[size:], size*8/width
	case len(h.data)*8 < width:
		return errShortPage
	default:
		size = (width + 7) / 8
		h.value, h.data = uint32(bitsAt(h.data, 0, uint(8*size))), h.data[size:]
	}
	return nil
}

// delta decodes integers that are stored as differences, in blocks of miniblocks that each have their own width.
type delta struct {
	data                  []byte
	miniblocks, blockSize int
	// left counts all values that are still to come, and inMiniblock those of the current miniblock.
	left, inMiniblock int
	started           bool
	last, least       int64
	widths, packed    []byte
	width, at         uint
}

func newDelta(data []byte) (*delta, error) {
	var header [3]int
	for i := range header {
		n, size := binary.Uvarint(data)
		if size <= 0 || n > math.MaxInt32 {
			return nil, errShortPage
		}
		header[i], data = int(n), data[size:]
	}
	first, size := binary.Varint(data)
	if size <= 0 || header[0] == 0 || header[1] == 0 || header[0]%(8*header[1]) != 0 {
		return nil, errors.New("a page has an invalid header for its differences")
	}
	return &delta{data: data[size:], blockSize: header[0], miniblocks: header[1], left: header[2], last: first}, nil
}

func (d *delta) next() (int64, error) {
	if d.left == 0 {
		return 0, errShortPage
	}
	if d.started && d.inMiniblock == 0 {
		if err := d.nextMiniblock(); err != nil {
			return 0, err
		}
	}
	if d.started {
		low := min(d.width, 32)
		difference := bitsAt(d.packed, d.at, low)
		if d.width > low {
			difference |= bitsAt(d.packed, d.at+low, d.width-low) << low
		}
		d.last += d.least + int64(difference)
		d.at, d.inMiniblock = d.at+d.width, d.inMiniblock-1
	}
	d.left, d.started = d.left-1, true
	return d.last, nil
}

func (d *delta) nextMiniblock() error {
	if len(d.widths) == 0 {
		least, size := binary.Varint(d.data)
		if size <= 0 || len(d.data)-size < d.miniblocks {
			return errShortPage
		}
		d.least, d.widths, d.data = least, d.data[size:size+d.miniblocks], d.data[size+d.miniblocks:]
	}
	d.width, d.widths, d.inMiniblock, d.at = uint(d.widths[0]), d.widths[1:], d.blockSize/d.miniblocks, 0
	if d.width > 64 || min(d.left, d.inMiniblock)*int(d.width) > 8*len(d.data) {
		return errShortPage
	}
	d.packed, d.data = d.data, d.data[min(d.inMiniblock*int(d.width)/8, len(d.data)):]
	return nil
}

// rest returns what follows the integers of a decoder that has not been read from.
func (d *delta) rest() ([]byte, error) {
	ahead := *d
	for ahead.left--; ahead.left > 0; ahead.left -= ahead.inMiniblock {
		if err := ahead.nextMiniblock(); err != nil {
			return nil, err
		}
	}
	return ahead.data, nil
}
