package syntax

import (
	"errors"
	"fmt"
	"io"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
)

// ReadUnpacked is [Read] for what comes out of a compressed file. Damage to such a file shows as a fault of syntax
// before the checksum is reached, so after a fault it reads on for a while, to report the cause instead.
func ReadUnpacked(r io.Reader, format Format, options Options, emit func(rdf.Quad) error) error {
	const reach = 256 << 20
	content := &unpacked{reader: r}
	var refusal error
	err := Read(content, format, options, func(quad rdf.Quad) error {
		refusal = emit(quad)
		return refusal
	})
	if err == nil || refusal != nil {
		return err
	}
	if _, isFault := errors.AsType[*diag.Error](err); isFault {
		_, _ = io.CopyN(io.Discard, content, reach) // Its failure is kept.
	}
	if content.failure != nil {
		return content.failure
	}
	return err
}

type unpacked struct {
	reader  io.Reader
	failure error
}

func (u *unpacked) Read(into []byte) (n int, err error) {
	if u.failure != nil {
		return 0, u.failure
	}
	if n, err = u.reader.Read(into); err != nil && err != io.EOF {
		u.failure = CutShort(err)
		return n, u.failure
	}
	return n, err
}

// CutShort explains the error of a decompressor whose input has ended too early. It returns others as they are.
func CutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the compressed file is cut short (%w); copy or download it again", io.ErrUnexpectedEOF)
	}
	return err
}
