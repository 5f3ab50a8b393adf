package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tuneCollector lets a small heap grow by 32 MiB between collections, so that a short query never pays for one.
// A large heap gets Go's default, and so takes no more memory than it would anyway. GOGC overrides this.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		allowGrowth(0)
	}
}

func allowGrowth(live uint64) {
	const headroom, smallestHeap = 32 << 20, 4 << 20
	debug.SetGCPercent(int(max(100, 100*headroom/max(live, smallestHeap))))
	// The cleanup of an unreachable object runs after the next collection.
	runtime.AddCleanup(new(*byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		allowGrowth(sample[0].Value.Uint64())
	}, struct{}{})
}
