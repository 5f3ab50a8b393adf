package journal

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"
)

// rejectsVersion changes when a field of a line changes its meaning or goes.
const rejectsVersion = 1

// Rejection is a row that was left out of the answer: one whose call was skipped, or whose values could not be sent.
// No field holds a secret.
type Rejection struct {
	Member string `json:"member"`
	// Parameters are the call's values as they are sent: an IRI's text or a literal's lexical form.
	Parameters map[string]string `json:"parameters"`
	// Status and Reply are what the member answered, if it was asked.
	Status int    `json:"status,omitempty"`
	Reply  string `json:"reply,omitempty"`
	Reason string `json:"reason"`
	// File, unless empty, is a file that the line is appended to as well.
	File string `json:"-"`
}

type rejectsKey struct{}

type rejects struct {
	mu  sync.Mutex
	out io.Writer
}

// WriteRejectsTo makes [Reject] write to out, one line of JSON for each row. Call it before the query starts.
func (j *Journal) WriteRejectsTo(out io.Writer) {
	j.scratch.Store(rejectsKey{}, &rejects{out: out})
}

// Reject records a row that was left out. It adds no warning. If it fails the query should fail too, or the row
// would be lost without a trace.
func Reject(ctx context.Context, row Rejection) error {
	r := PerQuery[rejects](ctx, rejectsKey{})
	if r.out == nil && row.File == "" {
		return nil
	}
	if row.Parameters == nil {
		row.Parameters = map[string]string{}
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(struct {
		Version int       `json:"version"`
		Time    time.Time `json:"time"`
		Rejection
	}{rejectsVersion, time.Now().UTC().Truncate(time.Millisecond), row})
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil && r.out != nil {
		_, err = r.out.Write(line.Bytes())
	}
	if err == nil && row.File != "" {
		err = appendTo(row.File, line.Bytes())
	}
	if err != nil {
		return fmt.Errorf("cannot record a skipped row: %w", err)
	}
	return nil
}

// appendTo writes a line in one call, so that the lines of several queries or processes do not mix.
func appendTo(path string, line []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(line)
	return errors.Join(err, file.Close())
}
