package cache

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"sync"
	"time"
)

// Entry is a stored reply. It is not changed once it is in a store.
type Entry struct {
	Status int         `json:"status"`
	Header http.Header `json:"header"`
	// Redirected is the address that answered, if that is not the one that was asked.
	Redirected string `json:"redirected,omitempty"`
	// Received is when the member sent the reply, or last confirmed it.
	Received time.Time `json:"received"`
	// Later, on the first page of an answer, maps the keys of its other pages to digests of their bodies.
	Later map[string]string `json:"later,omitempty"`
	Body  []byte            `json:"-"`
}

// maxStored leaves room for the list of a million pages.
const maxStored = MaxBody + 128<<20

func heading(key string) string { return "fedquery-cache 1 " + key + "\n" }

var spareGzips = sync.Pool{New: func() any {
	writer, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	return writer
}}

// Encode returns the stored form of an entry: a line with "fedquery-cache", the version 1 and the key, then a gzip
// stream of one line of JSON and the body. The stream's checksum shows any damage.
func Encode(key string, entry *Entry) ([]byte, error) {
	stored := bytes.NewBufferString(heading(key))
	writer := spareGzips.Get().(*gzip.Writer)
	defer spareGzips.Put(writer)
	writer.Reset(stored)
	err := json.NewEncoder(writer).Encode(entry)
	if err == nil {
		_, err = writer.Write(entry.Body)
	}
	if err == nil {
		err = writer.Close()
	}
	return stored.Bytes(), err
}

// Decode returns nil if the bytes are damaged, of another version, or those of another key.
func Decode(key string, stored []byte) *Entry {
	packed, ok := bytes.CutPrefix(stored, []byte(heading(key)))
	if !ok {
		return nil
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil
	}
	limited := &io.LimitedReader{R: unpacker, N: maxStored}
	content, entry := bufio.NewReader(limited), new(Entry)
	line, err := content.ReadBytes('\n')
	if err != nil || json.Unmarshal(line, entry) != nil {
		return nil
	}
	entry.Body, err = io.ReadAll(content)
	if err != nil || limited.N == 0 {
		return nil
	}
	return entry
}
