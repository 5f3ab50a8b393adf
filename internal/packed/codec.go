package packed

import (
	"encoding/binary"
	"strings"
	"unsafe"

	"github.com/fedquery/fedquery/rdf"
)

// textOf points at the text of a term, which is its first field. The rest is its class: the kind, datatype and
// language. Package rdf could offer this only by making it part of the stable API.
func textOf(t *rdf.Term) *string { return (*string)(unsafe.Pointer(t)) }

// Len returns the length of the text that a term keeps in memory.
func Len(t rdf.Term) int { return len(*textOf(&t)) }

// WithText returns the term that has the class of t, and another text.
func WithText(t rdf.Term, text string) rdf.Term {
	*textOf(&t) = text
	return t
}

// Clone returns an equal term that shares no memory with t.
func Clone(t rdf.Term) rdf.Term { return WithText(t, strings.Clone(*textOf(&t))) }

// Codec writes a term as the number of its class, the length of its text, and the text. Only the Codec that wrote
// the bytes can read them. The zero Codec is ready to use, and it is safe for concurrent reading.
type Codec struct {
	// classes holds a term without text for each class, and numbers finds those after the first few.
	classes []rdf.Term
	numbers map[rdf.Term]int
}

// fewClasses is how many classes are found faster without a map.
const fewClasses = 8

// Room returns the most bytes that Append adds for a term.
func Room(t rdf.Term) int { return Len(t) + 2*binary.MaxVarintLen64 }

// Append adds a term to data.
func (c *Codec) Append(data []byte, t rdf.Term) []byte {
	text := *textOf(&t)
	*textOf(&t) = ""
	data = binary.AppendUvarint(data, uint64(c.number(t)))
	return append(binary.AppendUvarint(data, uint64(len(text))), text...)
}

func (c *Codec) number(class rdf.Term) int {
	for number, known := range c.classes[:min(len(c.classes), fewClasses)] {
		if known == class {
			return number
		}
	}
	number, known := c.numbers[class]
	if known {
		return number
	}
	number, c.classes = len(c.classes), append(c.classes, class)
	if number == fewClasses {
		c.numbers = map[rdf.Term]int{}
	}
	if number >= fewClasses {
		c.numbers[class] = number
	}
	return number
}

// View returns the term at the start of data, and the bytes after it. The term shares its text with data, which
// must not change for as long as the term is used.
func (c *Codec) View(data []byte) (t rdf.Term, rest []byte) {
	class, length, start := uint64(data[0]), uint64(data[1]), 2
	if class|length >= 0x80 {
		var n int
		class, start = binary.Uvarint(data)
		length, n = binary.Uvarint(data[start:])
		start += n
	}
	t, rest = c.classes[class], data[start+int(length):]
	if length > 0 {
		*textOf(&t) = unsafe.String(&data[start], length)
	}
	return t, rest
}

// Size returns about how much memory the Codec itself takes.
func (c *Codec) Size() int64 {
	const classBytes = 200
	return int64(len(c.numbers)) * classBytes
}
