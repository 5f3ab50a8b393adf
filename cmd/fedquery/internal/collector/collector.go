package collector

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// A small heap may grow by 32 MiB between collections, so that a short query never pays for one.
// A large heap gets Go's default, unless it is mostly without pointers, as packed rows are. Collections are then cheap,
// and it may grow by as little as a fifth. GOGC overrides this.
func init() {
	if os.Getenv("GOGC") == "" {
		allowGrowth(0, 0)
	}
}

func allowGrowth(live, scanned uint64) {
	const headroom, smallestHeap = 32 << 20, 4 << 20
	growth := max(headroom, min(live, live/5+scanned))
	debug.SetGCPercent(int(100 * growth / max(live, smallestHeap)))
	// The cleanup of an unreachable object runs after the next collection.
	runtime.AddCleanup(new(*byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
		metrics.Read(sample)
		allowGrowth(sample[0].Value.Uint64(), sample[1].Value.Uint64())
	}, struct{}{})
}
