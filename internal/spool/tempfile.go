package spool

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"runtime"
)

// newTempFile returns a file that lasts only as long as it is open, so that not even SIGKILL leaves it behind.
func newTempFile(prefix string) (*os.File, error) {
	const deleteOnClose = 0x04000000 // Windows' FILE_FLAG_DELETE_ON_CLOSE
	path, flags := filepath.Join(os.TempDir(), prefix+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL
	if runtime.GOOS == "windows" {
		return os.OpenFile(path, flags|deleteOnClose, 0o600)
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return nil, err
	}
	if err := os.Remove(path); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}
