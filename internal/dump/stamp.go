package dump

import (
	"io/fs"
	"os"
	"slices"
	"time"
)

// Stamp is the state of a file at one time.
type Stamp struct {
	// info is nil if there was no file.
	info fs.FileInfo
	// racy is set if the file was so new that it could change again and keep its time.
	racy bool
}

// Stamps returns the state of the files now.
func Stamps(files []File) []Stamp {
	stamps := make([]Stamp, len(files))
	for i, f := range files {
		stamps[i] = f.stamp()
	}
	return stamps
}

func (f File) stamp() Stamp {
	info, err := os.Stat(f.Path)
	if err != nil {
		return Stamp{}
	}
	// The clock of a file system ticks in milliseconds, or else in one or two seconds.
	tick := 20 * time.Millisecond
	if info.ModTime().Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	return Stamp{info, !f.Immutable && time.Since(info.ModTime()).Abs() < tick}
}

// Unchanged reports whether files are certain to be as they were.
func Unchanged(before, now []Stamp) bool {
	return slices.EqualFunc(before, now, func(before, now Stamp) bool {
		if before.info == nil || now.info == nil {
			return before.info == now.info
		}
		return !before.racy && os.SameFile(before.info, now.info) && !before.overwritten(now) &&
			before.info.Mode() == now.info.Mode()
	})
}

// IsPipe reports whether the file cannot be read a second time.
func (s Stamp) IsPipe() bool { return s.info != nil && !s.info.Mode().IsRegular() && !s.info.IsDir() }

// overwritten is false for a file that another has replaced, since whoever has it open still reads the old one whole.
func (s Stamp) overwritten(now Stamp) bool {
	return s.info != nil && now.info != nil && !s.IsPipe() && os.SameFile(s.info, now.info) &&
		(s.info.Size() != now.info.Size() || !s.info.ModTime().Equal(now.info.ModTime()))
}
