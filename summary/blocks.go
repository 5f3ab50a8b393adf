package summary

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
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

var errDamaged = errors.New("it is damaged, or was overwritten while in use")

// recordReader decodes a block as it passes through a small buffer. To hold the block too would double the fresh memory
// that a short command touches, which costs more than the decoding. After an error it gives zeros.
type recordReader struct {
	in   *bufio.Reader
	size uint64
	err  error
}

func (r *recordReader) number() (n uint64) {
	if r.err == nil {
		n, r.err = binary.ReadUvarint(r.in)
	}
	return n
}

// readList reads a list whose items have one size. decode fills some of them from their bytes.
func readList[T any](r *recordReader, itemSize int, decode func(items []T, packed []byte)) []T {
	count := r.number()
	if r.err != nil || count > r.size/uint64(itemSize) {
		r.err = cmp.Or(r.err, errDamaged)
		return nil
	}
	items := make([]T, count)
	for chunk := range slices.Chunk(items, r.in.Size()/itemSize) {
		var packed []byte
		if packed, r.err = r.in.Peek(len(chunk) * itemSize); r.err != nil {
			return nil
		}
		decode(chunk, packed)
		_, _ = r.in.Discard(len(packed)) // They are buffered.
	}
	return items
}

func (r *recordReader) text() []byte {
	return readList(r, 1, func(text, packed []byte) { copy(text, packed) })
}

func decodeHashes(hashes []uint32, packed []byte) {
	for i := range hashes {
		hashes[i] = binary.LittleEndian.Uint32(packed[4*i:])
	}
}

func decodePairs(pairs []Pair, packed []byte) {
	for i := range pairs {
		both := binary.LittleEndian.Uint64(packed[8*i:])
		pairs[i] = Pair{uint32(both), uint32(both >> 32)}
	}
}

func (r *recordReader) triples() *Triples {
	t := &Triples{Count: int64(r.number())}
	for _, terms := range [...]*Terms{&t.Subjects, &t.Objects} {
		terms.Distinct, terms.Blanks = int64(r.number()), r.number() == 1
		for n := r.number(); n > 0 && r.err == nil; n-- {
			terms.Families = append(terms.Families, string(r.text()))
		}
		terms.Hashes = readList(r, 4, decodeHashes)
	}
	for n := r.number(); n > 0 && r.err == nil; n-- {
		if t.Classes == nil {
			t.Classes = map[string]int64{}
		}
		class := string(r.text())
		t.Classes[class] = int64(r.number())
	}
	if scale := Scale(r.number()); scale != NoScale {
		ends := make([]float64, 2)
		r.err = cmp.Or(r.err, binary.Read(r.in, binary.LittleEndian, ends))
		t.Values = Range{scale, ends[0], ends[1]}
	}
	t.Text = r.text()
	t.Pairs = readList(r, 8, decodePairs)
	return t
}

// blocks reads each block of a file when it is first needed. It is safe for concurrent use.
type blocks struct {
	entries     []blockEntry
	byPredicate map[string]func() (map[int]*Triples, error)
}

// newBlocks also returns the offset at which the blocks end.
func newBlocks(path string, file io.ReaderAt, offset int64, entries []blockEntry) (*blocks, int64) {
	b := &blocks{entries, make(map[string]func() (map[int]*Triples, error), len(entries))}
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
	sum := checksumOf(entry.Predicate)
	block := io.TeeReader(io.NewSectionReader(file, offset, int64(entry.Size)), sum)
	r := recordReader{in: bufio.NewReaderSize(block, min(int(entry.Size), 16<<10)), size: uint64(entry.Size)}
	records := map[int]*Triples{}
	for r.err == nil {
		if _, r.err = r.in.Peek(1); errors.Is(r.err, io.EOF) && sum.Sum32() == entry.Checksum {
			return records, nil
		}
		position := int(r.number())
		records[position] = r.triples()
	}
	if _, unreadable := errors.AsType[*fs.PathError](r.err); unreadable {
		return nil, r.err
	}
	return nil, errDamaged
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
