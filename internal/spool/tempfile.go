package spool

import "os"

type tempFile struct {
	*os.File
	unlinked bool
}

func newTempFile(pattern string) (*tempFile, error) {
	file, err := os.CreateTemp("", pattern)
	if err != nil {
		return nil, err
	}
	// Where an open file can lose its name, not even a crash leaves it behind.
	return &tempFile{file, os.Remove(file.Name()) == nil}, nil
}

func (f *tempFile) discard() error {
	if err := f.Close(); err != nil || f.unlinked {
		return err
	}
	return os.Remove(f.Name())
}
