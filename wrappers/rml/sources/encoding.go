package sources

import (
	"io"

	"github.com/fedquery/fedquery/internal/charset"
)

// CheckEncoding reports whether a label names a character encoding that can be read.
func CheckEncoding(label string) error { return charset.Check(label) }

// text returns the document in UTF-8.
func (d Document) text() io.Reader { return charset.NewReader(d.Reader, d.Encoding) }
