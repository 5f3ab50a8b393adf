package spool

import (
	"encoding/binary"
	"math/bits"
	"sync"

	"github.com/fedquery/fedquery/internal/budget"
)

// Repeats finds the values that come more than once among any number of hashes. Several goroutines add to it, each
// through a writer of its own.
type Repeats struct {
	mu      sync.Mutex
	blocks  *Shelf
	buckets [hashBuckets][]int
	err     error
}

// Hashes are kept apart by their leading bits, so that each bucket can be checked in the processor's cache.
const (
	hashBucketBits = 8
	hashBuckets    = 1 << hashBucketBits
	hashBlockBytes = 8 << 10
)

// NewRepeats returns an empty collection, which must be closed.
func NewRepeats(memory *budget.Budget) *Repeats {
	// Hashes are read once and in order, so memory serves them little better than a file. Others need it more.
	const most = 16 << 20
	return &Repeats{blocks: &Shelf{memory: memory.Open(), most: most}}
}

// Close drops the hashes.
func (r *Repeats) Close() { r.blocks.Close() }

// HashWriter adds to a Repeats. It is not safe for concurrent use.
type HashWriter struct {
	to      *Repeats
	pending [hashBuckets][]byte
}

// Writer returns a new writer.
func (r *Repeats) Writer() *HashWriter { return &HashWriter{to: r} }

// Add adds a hash.
func (w *HashWriter) Add(hash uint64) {
	bucket := hash >> (64 - hashBucketBits)
	w.pending[bucket] = binary.LittleEndian.AppendUint64(w.pending[bucket], hash)
	if len(w.pending[bucket]) == hashBlockBytes {
		w.hand(int(bucket))
		w.pending[bucket] = make([]byte, 0, hashBlockBytes)
	}
}

func (w *HashWriter) hand(bucket int) {
	r := w.to
	r.mu.Lock()
	defer r.mu.Unlock()
	r.buckets[bucket] = append(r.buckets[bucket], r.blocks.Len())
	if err := r.blocks.Add(w.pending[bucket]); err != nil {
		r.err = err
	}
	w.pending[bucket] = nil
}

// Flush must follow the last Add.
func (w *HashWriter) Flush() {
	for bucket, pending := range w.pending {
		if len(pending) > 0 {
			w.hand(bucket)
		}
	}
}

// Find returns the hashes that were added more than once. It gives up once it has more than limit of them.
func (r *Repeats) Find(limit int) (map[uint64]bool, error) {
	repeated := map[uint64]bool{}
	var table []uint64
	for bucket := 0; bucket < hashBuckets && r.err == nil && len(repeated) <= limit; bucket++ {
		blocks, count := make([]Block, len(r.buckets[bucket])), 0
		for i := 0; i < len(blocks) && r.err == nil; i++ {
			blocks[i], r.err = r.blocks.Block(r.buckets[bucket][i])
			count += len(blocks[i]) / 8
		}
		table = append(table[:0], make([]uint64, 2<<bits.Len(uint(count)))...)
		mask := uint64(len(table) - 1)
		for _, b := range blocks {
			for ; len(b) > 0; b = b[8:] {
				hash := binary.LittleEndian.Uint64(b)
				// The first bit is the same in the whole bucket, so it can mark the slots that are taken.
				slot, entry := hash&mask, hash|1<<63
				for table[slot] != 0 && table[slot] != entry {
					slot = (slot + 1) & mask
				}
				if table[slot] == entry {
					repeated[hash] = true
				}
				table[slot] = entry
			}
		}
	}
	return repeated, r.err
}
