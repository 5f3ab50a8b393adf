package graph

import (
	"hash/maphash"
	"math"
	"runtime"

	"github.com/fedquery/fedquery/internal/packed"
	"github.com/fedquery/fedquery/internal/spool"
	"github.com/fedquery/fedquery/rdf"
)

// MaxTerms is how many different terms a dataset can hold.
const MaxTerms = 3_000_000_000

var hashSeed = maphash.MakeSeed()

// dictionary numbers terms in order of arrival. The zero dictionary is empty.
type dictionary struct {
	codec packed.Codec
	// text holds the terms end to end, and starts says where each begins.
	text   spool.Array[byte]
	starts spool.Array[int64]
	// slots is a hash table with linear probing. Slots are nearly in the order of their hashes, so growing the table
	// reads and writes it from start to end, which suits a disk.
	slots spool.Array[slot]
}

// slot is empty if its number, which counts from 1, is 0.
type slot struct{ hash, number uint32 }

func (d *dictionary) len() int { return len(d.starts.Items) }

func (d *dictionary) size() int64 {
	return d.codec.Size() + d.text.Bytes() + d.starts.Bytes() + d.slots.Bytes()
}

func (d *dictionary) view(number uint32) rdf.Term {
	t, _ := d.codec.View(d.text.Items[d.starts.Items[number]:])
	return t
}

// term returns a copy, which may outlast the dictionary.
func (d *dictionary) term(number uint32) rdf.Term {
	t := packed.Clone(d.view(number))
	runtime.KeepAlive(d)
	return t
}

// hashOf hashes the address of a term's class, which stays the same for as long as the codec holds the class.
func hashOf(t rdf.Term) uint32 { return uint32(maphash.Comparable(hashSeed, t)) }

func home(hash uint32, slots []slot) int { return int(uint64(hash) * uint64(len(slots)) >> 32) }

// probe returns the slot of a term, or the empty one where it belongs.
func (d *dictionary) probe(t rdf.Term, hash uint32) *slot {
	slots := d.slots.Items
	for i := home(hash, slots); ; i = (i + 1) & (len(slots) - 1) {
		if s := &slots[i]; s.number == 0 || s.hash == hash && d.view(s.number-1) == t {
			return s
		}
	}
}

func (d *dictionary) find(t rdf.Term) (number uint32, known bool) {
	if d.len() == 0 {
		return 0, false
	}
	number = d.probe(t, hashOf(t)).number
	runtime.KeepAlive(d)
	return number - 1, number > 0
}

func (d *dictionary) intern(t rdf.Term) uint32 {
	if d.len() >= len(d.slots.Items)/4*3 {
		d.grow()
	}
	hash := hashOf(t)
	s := d.probe(t, hash)
	if s.number == 0 {
		d.starts.Append(int64(len(d.text.Items)))
		d.text.Grow(packed.Room(t))
		d.text.Items = d.codec.Append(d.text.Items, t)
		*s = slot{hash, uint32(d.len())}
	}
	return s.number - 1
}

func (d *dictionary) grow() {
	if len(d.slots.Items) > math.MaxUint32 {
		panic("graph: too many different terms")
	}
	larger := spool.NewArray[slot](max(16, 2*len(d.slots.Items)))
	larger.Seal()
	for _, s := range d.slots.Items {
		if s.number == 0 {
			continue
		}
		i := home(s.hash, larger.Items)
		for larger.Items[i].number != 0 {
			i = (i + 1) & (len(larger.Items) - 1)
		}
		larger.Items[i] = s
	}
	d.slots.Free()
	d.slots = larger
}

func (d *dictionary) seal() {
	d.text.Seal()
	d.starts.Seal()
}

func (d *dictionary) free() {
	d.text.Free()
	d.starts.Free()
	d.slots.Free()
}
