package sources

import (
	"fmt"
	"io"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// CheckEncoding reports whether a label names a character encoding that can be read.
func CheckEncoding(label string) error {
	if _, err := htmlindex.Get(label); err != nil {
		return fmt.Errorf("unknown character encoding %q; use a name such as UTF-8, UTF-16 or windows-1252", label)
	}
	return nil
}

// text returns the document in UTF-8. A byte order mark goes before the declared encoding.
// Bytes that claim to be UTF-8 pass unchanged, so that the parser reports faulty ones.
func (d Document) text() io.Reader {
	var decoder transform.Transformer = transform.Nop
	if encoding, err := htmlindex.Get(d.Encoding); err == nil && encoding != unicode.UTF8 {
		decoder = encoding.NewDecoder()
	}
	return transform.NewReader(d.Reader, unicode.BOMOverride(decoder))
}
