package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

// Eventually calls check until it returns nil, for up to half a minute, and returns its last error.
func Eventually(check func() error) error {
	deadline := time.Now().Add(30 * time.Second)
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		if err := check(); err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}

// Leaks runs work, and reports the goroutines and the temporary files in a directory that it leaves.
// The garbage collector rests meanwhile, since it would close what was forgotten.
func Leaks(directory string, work func()) error {
	runtime.GC()
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	before := runtime.NumGoroutine()
	work()
	return Eventually(func() error {
		if extra := runtime.NumGoroutine() - before; extra > 0 {
			stacks := make([]byte, 1<<16)
			return fmt.Errorf("%d goroutines are left:\n%s", extra, stacks[:runtime.Stack(stacks, true)])
		}
		named, _ := filepath.Glob(filepath.Join(directory, "*"))
		if left := slices.Concat(named, OpenFiles(os.Getpid(), directory)); len(left) > 0 {
			return fmt.Errorf("temporary files are left: %q", left)
		}
		return nil
	})
}

// OpenFiles returns the files in a directory that a process has open, also those that have lost their name.
// It finds none on a system without /proc.
func OpenFiles(pid int, directory string) (paths []string) {
	links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, link := range links {
		if path, _ := os.Readlink(link); strings.HasPrefix(path, directory+"/") {
			paths = append(paths, path)
		}
	}
	return paths
}
