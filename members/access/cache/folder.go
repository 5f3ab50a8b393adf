package cache

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

const (
	maxFolder = 4 << 30
	// block is what even the smallest file takes on disk.
	block = 4 << 10
	// sweepInterval bounds what processes that each write too little to sweep can add unnoticed.
	sweepInterval = 10 * time.Minute
)

// folder keeps each entry in a file. Any number of processes may share it.
type folder struct {
	path string
	size int64

	mu sync.Mutex
	// written counts the bytes since the last sweep.
	written int64
}

// InFolder returns a store of at most 4 GiB in a folder, which it creates. It drops the oldest entries.
func InFolder(path string) (Store, error) {
	path, err := filepath.Abs(filepath.Join(path, "replies-1"))
	if err == nil {
		err = os.MkdirAll(path, 0o700)
	}
	return &folder{path: path, size: maxFolder}, err
}

func (f *folder) file(key string) string { return filepath.Join(f.path, key[:2], key) }

func (f *folder) Get(_ context.Context, key string) *Entry {
	stored, err := os.ReadFile(f.file(key))
	if err != nil {
		return nil
	}
	return Decode(key, stored)
}

// Put does not wait for the disk: a file that a power cut has damaged is a miss.
func (f *folder) Put(_ context.Context, key string, entry *Entry, _ time.Duration) error {
	stored, err := Encode(key, entry)
	if err == nil {
		err = replaceFile(f.file(key), stored)
	}
	if err == nil && f.sweepIsDue(int64(len(stored))) {
		f.sweep()
	}
	return err
}

func replaceFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "new-")
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		os.Remove(file.Name())
	}
	return err
}

func (f *folder) sweepIsDue(added int64) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.written += max(added, block)
	marker := filepath.Join(f.path, "swept")
	if last, err := os.Stat(marker); err == nil && time.Since(last.ModTime()) < sweepInterval && f.written < f.size/16 {
		return false
	}
	f.written = 0
	return replaceFile(marker, nil) == nil
}

// sweep removes the oldest files, with those that a killed process left half written, until a sixteenth of the room is free.
func (f *folder) sweep() {
	type file struct {
		path          string
		size, written int64
	}
	var files []file
	var total int64
	_ = filepath.WalkDir(f.path, func(path string, found fs.DirEntry, err error) error {
		if err != nil || found.IsDir() || filepath.Dir(path) == f.path {
			return nil
		}
		if info, err := found.Info(); err == nil { // unless another process has just removed it
			files = append(files, file{path, max(info.Size(), block), info.ModTime().UnixNano()})
			total += max(info.Size(), block)
		}
		return nil
	})
	slices.SortFunc(files, func(a, b file) int { return cmp.Compare(a.written, b.written) })
	for _, oldest := range files {
		if total <= f.size-f.size/16 {
			break
		}
		os.Remove(oldest.path)
		total -= oldest.size
	}
}
