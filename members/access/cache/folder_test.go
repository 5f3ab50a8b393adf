package cache

import (
	"bytes"
	"fmt"
	"os"
	"testing"
	"time"
)

func numberedKey(number int) string { return fmt.Sprintf("%064x", number) }

func TestDamagedEntryIsAMiss(t *testing.T) {
	key, entry := numberedKey(1), &Entry{Status: 200, Received: time.Now(), Body: []byte("first line\nsecond line\n")}
	stored, err := Encode(key, entry)
	if got := Decode(key, stored); err != nil || got == nil || !bytes.Equal(got.Body, entry.Body) {
		t.Fatalf("got %+v, %v", got, err)
	}
	if Decode(numberedKey(2), stored) != nil || Decode(key, bytes.Replace(stored, []byte("cache 1"), []byte("cache 2"), 1)) != nil {
		t.Error("an entry of another key or version is read")
	}
	for at := range stored {
		if Decode(key, stored[:at]) != nil {
			t.Errorf("an entry that is cut at byte %d is read", at)
		}
		flipped := bytes.Clone(stored)
		flipped[at] ^= 4
		if got := Decode(key, flipped); got != nil && (!bytes.Equal(got.Body, entry.Body) || !got.Received.Equal(entry.Received)) {
			t.Errorf("a wrong bit in byte %d gives %+v", at, got)
		}
	}
}

func TestFullFolderDropsTheOldestEntries(t *testing.T) {
	const room, written = 16, 40
	f := &folder{path: t.TempDir(), size: room * block}
	for i := range written {
		err := f.Put(t.Context(), numberedKey(i), &Entry{}, time.Hour)
		if err == nil { // The clock of a file system is coarse.
			err = os.Chtimes(f.file(numberedKey(i)), time.Time{}, time.Unix(int64(i), 0))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	for i := range written {
		if held := f.Get(t.Context(), numberedKey(i)) != nil; held != (i > written-room) {
			t.Errorf("entry %d is held: %t", i, held)
		}
	}
}
