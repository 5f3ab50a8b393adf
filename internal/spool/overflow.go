package spool

import (
	"fmt"
	"os"
)

// maxOverflow is the most disk that one reply may take. Tests lower it.
var maxOverflow int64 = 8 << 30

// overflow is the part of a reply that does not fit in memory. The zero overflow is empty, and has no file yet.
type overflow struct {
	file *os.File
	size int64
}

func (o *overflow) add(data []byte) (err error) {
	if len(data) == 0 {
		return nil
	}
	if o.size+int64(len(data)) > maxOverflow {
		return fmt.Errorf("the reply is past the limit of %d MiB that may wait in a temporary file; "+
			"make the pattern more selective, or ask for it in pages", maxOverflow>>20)
	}
	if o.file == nil {
		o.file, err = newTempFile("fedquery-reply-")
	}
	if err == nil {
		_, err = o.file.WriteAt(data, o.size)
	}
	if err != nil {
		return fmt.Errorf("cannot buffer the reply in a temporary file (set TMPDIR to a place with room): %w", err)
	}
	o.size += int64(len(data))
	return nil
}

func (o *overflow) readAt(into []byte, at int64) (int, error) {
	n, err := o.file.ReadAt(into[:min(int64(len(into)), o.size-at)], at)
	if err != nil {
		// Not wrapped, lest an EOF pass for the end of the reply.
		return n, fmt.Errorf("cannot read the reply's temporary file: %s", err.Error())
	}
	return n, nil
}

func (o *overflow) drop() {
	if o.file != nil {
		_ = o.file.Close() // Nothing more will be read from it.
	}
	*o = overflow{}
}
