package budget

import "io"

// Reader returns a reader that counts what it gives as buffered, and fails once the query holds too much.
func (a *Account) Reader(from io.Reader) io.Reader { return countingReader{from, a} }

type countingReader struct {
	from    io.Reader
	account *Account
}

func (r countingReader) Read(into []byte) (int, error) {
	n, err := r.from.Read(into)
	if over := r.account.Buffer(int64(n)); over != nil {
		return n, over
	}
	return n, err
}
