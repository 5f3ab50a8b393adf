package sources

import (
	"bufio"
	"errors"
	"io"

	"github.com/fedquery/fedquery/internal/charset"
	"github.com/fedquery/fedquery/wrappers/rml/sources/parquet"
)

// CheckEncoding reports whether a label names a character encoding that can be read.
func CheckEncoding(label string) error { return charset.Check(label) }

// text returns the document in UTF-8.
func (d Document) text() io.Reader { return charset.NewReader(d.Reader, d.Encoding) }

var errParquet = errors.New("this is a Parquet file; set rml:referenceFormulation to fq:Parquet")

// checkFormat refuses Parquet that is to be read as another format.
func (d *Document) checkFormat(format any) error {
	if _, isParquet := format.(Parquet); isParquet {
		return nil
	}
	// A header may start with the mark too, but not with the control character that opens a page or a footer.
	const start = parquet.Mark + "\x15"
	content := bufio.NewReaderSize(d.Reader, len(start))
	d.Reader = content
	found, err := content.Peek(len(start))
	if string(found) == start {
		return errParquet
	} else if err == io.EOF { // A wrapped io.EOF is a broken connection.
		return nil
	}
	return err
}
