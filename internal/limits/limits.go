package limits

import (
	"errors"
	"fmt"
	"io"
)

// Size is a limit in bytes, a whole number of MiB.
type Size int64

// The limits are variables only so that a test can lower them before it starts any work.
var (
	// Query bounds the text of a query.
	Query Size = 16 << 20
	// Description bounds one file of a federation description or of RML.
	Description Size = 32 << 20
	// Record bounds one solution, statement or row of a table as it is written, and so any term in it.
	Record Size = 64 << 20
	// Document bounds a reply or a JSON-LD document that is held in memory as a whole.
	Document Size = 256 << 20
	// MappedFile bounds what a mapping reads of a JSON or XML file before it can let any of it go.
	MappedFile Size = 1 << 30
)

// PartBytes is the usual size of the parts of a text file that are read side by side. A test can lower it too.
var PartBytes = 256 << 10

// Error is the refusal of input that is past a limit.
type Error struct{ message string }

func (e *Error) Error() string { return e.message }

// Refuse returns the error for something, such as "the query", that is past the limit.
func (s Size) Refuse(what string) error {
	return &Error{fmt.Sprintf("%s is larger than the limit of %d MiB", what, s>>20)}
}

// ReadAll is io.ReadAll within the limit.
func (s Size) ReadAll(input io.Reader, what string) ([]byte, error) {
	return io.ReadAll(s.Reader(input, what))
}

// Reader returns input, which fails once it has given more than the limit.
func (s Size) Reader(input io.Reader, what string) *Reader {
	return &Reader{input: input, limit: s, what: what}
}

// Reader is input under a limit.
type Reader struct {
	input       io.Reader
	limit, read Size
	what        string
	err         error
}

func (r *Reader) Read(into []byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	// Short reads keep a parser's read-ahead, which counts towards the record before, small beside the limit.
	n, err := r.input.Read(into[:min(len(into), 1<<20)])
	r.read += Size(n)
	if r.read > r.limit {
		n, err = 0, r.limit.Refuse(r.what)
	}
	if err != io.EOF { //nolint:errorlint // An error that wraps io.EOF tells of a broken connection.
		r.err = err
	}
	return n, err
}

// Cause returns the failure of reading if a parser's error comes of that, and otherwise the error. The JSON decoder
// passes such a failure off as a fault of syntax.
func (r *Reader) Cause(err error) error {
	if r.err != nil && errors.Is(err, r.err) {
		return r.err
	}
	return err
}

// Restart counts anew. Called after each record, it makes the limit one on records.
func (r *Reader) Restart() { r.read = 0 }

// Pages returns how many pages of one answer are followed, where its server has promised some, or 0.
// A server's count is an estimate, so there is room above it.
func Pages(promised int64) int64 {
	const spare, most = 10_000, 1_000_000
	return min(2*min(max(promised, 0), most)+spare, most)
}
