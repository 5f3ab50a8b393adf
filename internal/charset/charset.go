// Package charset turns bytes into UTF-8 text, where they come in. It guesses nothing.
package charset

import (
	"fmt"
	"io"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Check reports whether a label names a character encoding that can be read.
func Check(label string) error {
	if _, err := htmlindex.Get(label); err != nil {
		return fmt.Errorf("unknown character encoding %q; use a name such as UTF-8, UTF-16 or windows-1252", label)
	}
	return nil
}

// Reader gives text in UTF-8, without a byte order mark.
type Reader struct {
	io.Reader
	unlabelled unlabelled
}

// NewReader decodes r by its byte order mark, or else by the label. Bytes whose label is empty, unknown or UTF-8 pass
// unchanged, so that a parser can report faulty ones.
func NewReader(r io.Reader, label string) *Reader {
	text := &Reader{}
	var decoder transform.Transformer = &text.unlabelled
	if encoding, _ := htmlindex.Get(label); encoding == unicode.UTF8 {
		decoder = transform.Nop
	} else if encoding != nil {
		decoder = encoding.NewDecoder()
	}
	text.Reader = transform.NewReader(r, unicode.BOMOverride(decoder))
	return text
}

// Decided reports whether a mark or a label gave the encoding of what has been read. Only otherwise does the encoding
// in an XML declaration count.
func (r *Reader) Decided() bool { return !r.unlabelled.used }

type unlabelled struct {
	transform.NopResetter
	used bool
}

func (u *unlabelled) Transform(dst, src []byte, atEOF bool) (int, int, error) {
	u.used = true
	return transform.Nop.Transform(dst, src, atEOF)
}
