package summary

import (
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"sync"
)

// A block has a record for each member with its predicate: the member's position in the header, and the fields of its
// Triples in their order. Counts are unsigned varints, a list starts with its length, and hashes, codes and the bits
// of floats are little-endian.

func appendList[T any](b []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	b = binary.AppendUvarint(b, uint64(len(items)))
	for _, item := range items {
		b = appendItem(b, item)
	}
	return b
}

func appendText(b []byte, text string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}

func appendRecord(b []byte, position int, t *Triples) []byte {
	little := binary.LittleEndian
	b = binary.AppendUvarint(b, uint64(position))
	b = binary.AppendUvarint(b, uint64(t.Count))
	for _, terms := range [...]*Terms{&t.Subjects, &t.Objects} {
		b = append(binary.AppendUvarint(b, uint64(terms.Distinct)), 0)
		if terms.Blanks {
			b[len(b)-1] = 1
		}
		b = appendList(b, terms.Families, appendText)
		b = appendList(b, terms.Hashes, little.AppendUint32)
	}
	b = appendList(b, slices.Sorted(maps.Keys(t.Classes)), func(b []byte, class string) []byte {
		return binary.AppendUvarint(appendText(b, class), uint64(t.Classes[class]))
	})
	b = append(b, byte(t.Values.Scale))
	if t.Values.Known() {
		b = little.AppendUint64(little.AppendUint64(b, math.Float64bits(t.Values.Low)), math.Float64bits(t.Values.High))
	}
	b = appendText(b, string(t.Text))
	return appendList(b, t.Pairs, func(b []byte, pair Pair) []byte {
		return little.AppendUint32(little.AppendUint32(b, pair.Subject), pair.Object)
	})
}

// recordReader gives zeros once it has run past the end.
type recordReader struct {
	rest    []byte
	overrun bool
}

func (r *recordReader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.rest, r.overrun = nil, true
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

// take returns the bytes of count items.
func (r *recordReader) take(count uint64, itemSize int) (taken []byte) {
	if count > uint64(len(r.rest)/itemSize) {
		r.rest, r.overrun = nil, true
		return nil
	}
	taken, r.rest = r.rest[:int(count)*itemSize], r.rest[int(count)*itemSize:]
	return taken
}

func (r *recordReader) text() []byte { return r.take(r.number(), 1) }

func (r *recordReader) triples() *Triples {
	little, t := binary.LittleEndian, &Triples{Count: int64(r.number())}
	for _, terms := range [...]*Terms{&t.Subjects, &t.Objects} {
		terms.Distinct, terms.Blanks = int64(r.number()), r.number() == 1
		for n := r.number(); n > 0 && !r.overrun; n-- {
			terms.Families = append(terms.Families, string(r.text()))
		}
		packed := r.take(r.number(), 4)
		terms.Hashes = make([]uint32, len(packed)/4)
		for i := range terms.Hashes {
			terms.Hashes[i] = little.Uint32(packed[4*i:])
		}
	}
	for n := r.number(); n > 0 && !r.overrun; n-- {
		if t.Classes == nil {
			t.Classes = map[string]int64{}
		}
		class := string(r.text())
		t.Classes[class] = int64(r.number())
	}
	if scale := Scale(r.number()); scale != NoScale {
		if ends := r.take(2, 8); ends != nil {
			t.Values = Range{scale, math.Float64frombits(little.Uint64(ends)), math.Float64frombits(little.Uint64(ends[8:]))}
		}
	}
	t.Text = slices.Clone(r.text())
	packed := r.take(r.number(), 8)
	t.Pairs = make([]Pair, len(packed)/8)
	for i := range t.Pairs {
		t.Pairs[i] = Pair{little.Uint32(packed[8*i:]), little.Uint32(packed[8*i+4:])}
	}
	return t
}

// blocks reads each block of a file when it is first needed. It is safe for concurrent use.
type blocks struct {
	byPredicate map[string]func() (map[int]*Triples, error)
}

// newBlocks also returns the offset at which the blocks end.
func newBlocks(path string, file io.ReaderAt, offset int64, entries []blockEntry) (*blocks, int64) {
	b := &blocks{make(map[string]func() (map[int]*Triples, error), len(entries))}
	for _, entry := range entries {
		start := offset
		offset += int64(entry.Size)
		b.byPredicate[entry.Predicate] = sync.OnceValues(func() (map[int]*Triples, error) {
			records, err := readBlock(file, start, entry)
			if err != nil {
				return nil, notWhole(path, err)
			}
			return records, nil
		})
	}
	return b, offset
}

func readBlock(file io.ReaderAt, offset int64, entry blockEntry) (map[int]*Triples, error) {
	errDamaged := errors.New("it is damaged, or was overwritten while in use")
	r := recordReader{rest: make([]byte, entry.Size)}
	if n, err := file.ReadAt(r.rest, offset); n < len(r.rest) {
		return nil, err
	}
	if checksum(entry.Predicate, r.rest) != entry.Checksum {
		return nil, errDamaged
	}
	records := map[int]*Triples{}
	for len(r.rest) > 0 {
		position := int(r.number())
		records[position] = r.triples()
	}
	if r.overrun {
		return nil, errDamaged
	}
	return records, nil
}

func (b *blocks) triples(predicate string, position int) (*Triples, error) {
	read := b.byPredicate[predicate]
	if read == nil {
		return nil, nil
	}
	records, err := read()
	return records[position], err
}

// predicatesOf reads every block. It includes the predicates of damaged ones.
func (b *blocks) predicatesOf(position int) (predicates []string) {
	for predicate := range b.byPredicate {
		if triples, err := b.triples(predicate, position); triples != nil || err != nil {
			predicates = append(predicates, predicate)
		}
	}
	return predicates
}
