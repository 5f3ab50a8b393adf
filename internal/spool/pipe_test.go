package spool

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// Writes and reads of random sizes cross between memory and the file many times.
func TestPipeKeepsOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	want := make([]byte, 24<<20)
	rand.NewChaCha8([32]byte{}).Read(want) //nolint:errcheck // it cannot fail
	p := NewPipe()
	var got bytes.Buffer
	spilled := false
	for written := 0; written < len(want); {
		size := min(random.IntN(1<<random.IntN(23)), len(want)-written)
		if _, err := p.Write(want[written : written+size]); err != nil {
			t.Fatal(err)
		}
		written += size
		spilled = spilled || p.file.file != nil
		if len(p.chunks)*chunkSize > 1<<20 {
			t.Fatalf("%d chunks in memory", len(p.chunks))
		}
		if _, err := io.CopyN(&got, p, int64(min(random.IntN(1<<random.IntN(24)), written-got.Len()))); err != nil {
			t.Fatal(err)
		}
	}
	broken := errors.New("broken")
	p.Finish(broken)
	if _, err := io.Copy(&got, p); !errors.Is(err, broken) || !bytes.Equal(got.Bytes(), want) || !spilled {
		t.Errorf("got %d bytes, equal %v, spilled %v, error %v", got.Len(), bytes.Equal(got.Bytes(), want), spilled, err)
	}
}

func TestPipeRemovesItsFile(t *testing.T) {
	for name, end := range map[string]func(*Pipe){
		"closed":  func(p *Pipe) { p.Close() },
		"aborted": func(p *Pipe) { p.Abort(errors.New("stop")) },
		"read":    func(p *Pipe) { p.Finish(nil); io.Copy(io.Discard, p) }, //nolint:errcheck // only the file matters
	} {
		p := NewPipe()
		if _, err := p.Write(make([]byte, 2<<20)); err != nil {
			t.Fatal(err)
		}
		file := p.file.file
		end(p)
		_, statErr := os.Stat(file.Name())
		_, writeErr := p.Write([]byte("more"))
		if !errors.Is(statErr, os.ErrNotExist) || !errors.Is(file.Close(), os.ErrClosed) || writeErr == nil {
			t.Errorf("%s: the file is left, or open, or the pipe takes more", name)
		}
	}
}

func TestReplyPastTheLimitOnDiskIsRefused(t *testing.T) {
	defer func(usual int64) { maxOverflow = usual }(maxOverflow)
	maxOverflow = 2 << 20
	for _, buffer := range []io.WriteCloser{NewPipe(), NewTape()} {
		_, within := buffer.Write(make([]byte, 3<<20))
		_, past := buffer.Write([]byte{0})
		if buffer.Close(); within != nil || past == nil || !strings.Contains(past.Error(), "limit of 2 MiB") {
			t.Errorf("%T: got %v up to the limit, and %v past it", buffer, within, past)
		}
	}
}
