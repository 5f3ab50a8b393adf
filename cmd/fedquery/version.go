package main

import (
	"cmp"
	"runtime/debug"
)

// release is set by the linker in "make dist".
var release string

// version is the release or, failing that, what the go command has recorded of the source.
func version() string {
	var recorded string
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		recorded = info.Main.Version
	}
	return cmp.Or(release, recorded, "devel")
}
