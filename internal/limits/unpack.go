package limits

import (
	"fmt"
	"io"
)

// maxRatio is above what data reaches, even a result that repeats one row, and half of what deflate can reach.
const maxRatio = 500

// Unpacked returns how many bytes may come of the given number of compressed ones. The limit is a ratio because
// a stream of any length is welcome, so long as its sender pays for it too.
func Unpacked(packed int64) int64 { return max(int64(Document), packed*maxRatio) }

// ErrUnpacked refuses what would unpack to more than [Unpacked] allows.
var ErrUnpacked error = &Error{fmt.Sprintf(
	"it unpacks to more than the limit of %d MiB and %d times its compressed size", Document>>20, maxRatio)}

// Unpack returns the reader that open makes of packed, held to [Unpacked].
func Unpack(packed io.Reader, open func(io.Reader) (io.Reader, error)) (io.Reader, error) {
	source := &counter{input: packed}
	content, err := open(source)
	if err != nil {
		return nil, err
	}
	return &unpacker{source, counter{input: content}}, nil
}

type counter struct {
	input io.Reader
	bytes int64
}

func (c *counter) Read(into []byte) (int, error) {
	n, err := c.input.Read(into)
	c.bytes += int64(n)
	return n, err
}

type unpacker struct {
	packed  *counter
	content counter
}

func (u *unpacker) Read(into []byte) (int, error) {
	n, err := u.content.Read(into)
	if u.content.bytes > Unpacked(u.packed.bytes) {
		return 0, ErrUnpacked
	}
	return n, err
}
