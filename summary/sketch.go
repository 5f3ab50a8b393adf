package summary

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// Sketch is a Bloom filter of the n-grams of some strings: their runs of three and of five bytes, with ASCII letters in
// lower case. The short runs serve short needles, and the long ones stay rare in a large set. The empty Sketch may
// hold anything.
type Sketch []byte

const (
	// With these, one n-gram in about 17 is found though no string has it.
	bitsPerGram, hashesPerGram = 6, 3
	maxGrams                   = 100_000

	// foldsToASCII has the other characters whose upper or lower case holds an ASCII letter, as "ß" has "SS". A sketch
	// of a string with one of them has foldGram, which is no run of bytes.
	foldsToASCII = "ßİıŉſǰẖẗẘẙẚẞ\u212aﬀﬁﬂﬃﬄﬅﬆ"
	foldGram     = 1 << 63
)

// grams yields each run as its length and its bytes.
func grams(text string) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		var window uint64
		for i := range len(text) {
			b := text[i]
			if 'A' <= b && b <= 'Z' {
				b += 'a' - 'A'
			}
			window = window<<8 | uint64(b)
			if i >= 2 && !yield(3<<40|window&(1<<24-1)) || i >= 4 && !yield(5<<40|window&(1<<40-1)) {
				return
			}
		}
	}
}

// gramSet gathers the n-grams of strings, until they are too many.
type gramSet map[uint64]bool

func (g gramSet) add(text string) {
	if strings.ContainsAny(text, foldsToASCII) {
		g[foldGram] = true
	}
	for gram := range grams(text) {
		if len(g) > maxGrams {
			return
		}
		g[gram] = true
	}
}

func (g gramSet) sketch() Sketch {
	if len(g) > maxGrams {
		return nil
	}
	sketch := make(Sketch, len(g)*bitsPerGram/8+8)
	for gram := range g {
		for _, bit := range sketch.bitsOf(gram) {
			sketch[bit/8] |= 1 << (bit % 8)
		}
	}
	return sketch
}

// bitsOf is part of the file format.
func (s Sketch) bitsOf(gram uint64) (bits [hashesPerGram]uint64) {
	for i := range bits {
		gram = (gram ^ gram>>29) * 0x9e3779b97f4a7c15
		bits[i] = gram >> 32 % uint64(8*len(s))
	}
	return bits
}

func (s Sketch) has(gram uint64) bool {
	for _, bit := range s.bitsOf(gram) {
		if s[bit/8]&(1<<(bit%8)) == 0 {
			return false
		}
	}
	return true
}

// MayContain returns false only if no string contains the needle, as it is or, with anyCase, in any letter case.
func (s Sketch) MayContain(needle string, anyCase bool) bool {
	if len(s) == 0 || anyCase && s.has(foldGram) {
		return true
	}
	for part := range strings.FieldsFuncSeq(needle, func(r rune) bool { return anyCase && r >= utf8.RuneSelf }) {
		for gram := range grams(part) {
			if !s.has(gram) {
				return false
			}
		}
	}
	return true
}
