package main

import (
	"cmp"
	"context"
	"hash/maphash"
	"math/bits"

	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/internal/spool"
	"github.com/fedquery/fedquery/rdf"
)

// fingerprint stands for a statement. Among a billion, two share one with a chance below 1e-20.
type fingerprint [2]uint64

const fingerprintBytes = 16

// fingerprints is a hash table whose size is a power of two, and in which zero marks a free slot. Unlike a map, it
// visits one place in memory for a statement, and grows in one sweep.
type fingerprints struct {
	slots []fingerprint
	count int
}

// find returns the slot that holds a key, or the free one where it belongs.
func (s *fingerprints) find(key fingerprint) *fingerprint {
	at, _ := bits.Mul64(key[0], uint64(len(s.slots)))
	for s.slots[at] != key && s.slots[at] != (fingerprint{}) {
		at = (at + 1) & uint64(len(s.slots)-1)
	}
	return &s.slots[at]
}

// makeRoom reports whether one more key fits within so many bytes.
func (s *fingerprints) makeRoom(bytes int64) bool {
	if s.count < len(s.slots)/4*3 {
		return true
	}
	if 2*int64(len(s.slots))*fingerprintBytes > bytes {
		return false
	}
	old := s.slots
	s.slots = make([]fingerprint, 2*len(old))
	for _, key := range old {
		if key != (fingerprint{}) {
			*s.find(key) = key
		}
	}
	return true
}

// distinct returns a producer of each statement once. Statements pass at once until their fingerprints fill a quarter
// of the memory, which leaves room for the garbage collector. Those that are new after that wait in a spool.
func distinct(ctx context.Context, memory int64, produce producer) producer {
	return func(emit func(rdf.Quad) error) error {
		const width = 4
		waiting := spool.NewDistinct(budget.New(memory/2), width, width)
		defer waiting.Close()
		written := fingerprints{slots: make([]fingerprint, 1024)}
		seed1, seed2 := maphash.MakeSeed(), maphash.MakeSeed()
		var encoded spool.Block
		outcome := produce(func(q rdf.Quad) error {
			encoded = encoded[:0].With([]rdf.Term{q.Subject, q.Predicate, q.Object, q.Graph})
			key := fingerprint{maphash.Bytes(seed1, encoded), maphash.Bytes(seed2, encoded) | 1}
			if *written.find(key) == key {
				return nil
			}
			if !written.makeRoom(memory / 4) {
				return waiting.AddBlock(encoded)
			}
			*written.find(key) = key
			written.count++
			return emit(q)
		})
		if outcome != nil && exitCode(outcome) != exitPartial {
			return outcome
		}
		return cmp.Or(waiting.Each(ctx, func(rows [][]rdf.Term) error {
			row := rows[0]
			return emit(rdf.Quad{Triple: rdf.Triple{Subject: row[0], Predicate: row[1], Object: row[2]}, Graph: row[3]})
		}), outcome)
	}
}
