package spool

import (
	"path/filepath"
	"testing"
)

func TestAnArrayKeepsItsItemsWhereverItLives(t *testing.T) {
	defer func(usual int) { maxHeapBytes = usual }(maxHeapBytes)
	maxHeapBytes = 1000
	var a Array[[3]uint32]
	defer a.Free()
	growTo := func(length int, mapped bool) {
		t.Helper()
		for i := len(a.Items); i < length; i++ {
			a.Append([3]uint32{1, uint32(i), 2})
		}
		for i, item := range a.Items {
			if item != [3]uint32{1, uint32(i), 2} {
				t.Fatalf("item %d of %d is %v", i, length, item)
			}
		}
		if (a.mapping != nil) != mapped {
			t.Errorf("with %d items, mapped is %v", length, !mapped)
		}
	}
	growTo(50, false)
	growTo(20_000, true)

	// The file takes no more, and no other can be made.
	a.Seal()
	missing := filepath.Join(t.TempDir(), "missing")
	t.Setenv("TMPDIR", missing)
	t.Setenv("TMP", missing)
	growTo(50_000, false)
}
