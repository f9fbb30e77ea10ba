// Package heap sets the heap and its collector up for the command. The engine cannot, since the settings are the whole program's.
package heap

import (
	"math"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

var (
	usualPercent  int
	wantedPercent atomic.Int64

	// ballast counts as live but is never touched, so that a small heap is collected less often.
	// Without it, a script that looks up absent keys takes 12% more CPU time.
	ballast []byte
)

// This is not left to main, because the libraries' set-up uses half of a lookup's pages. With so few imports, it runs before theirs.
func init() {
	postponeFirstCollection()
	// The runtime maps memory in steps of 4 MiB, so the byte beyond 8 MiB leaves it with a step to spare.
	ballast = make([]byte, 8<<20+1)
	mapPagesAfter(ballast)
}

// postponeFirstCollection lets the heap, with its ballast, reach 32 MiB, not 4, before the first garbage collection.
// A lookup then ends without one, which saves a sixth of its time. GOGC applies from then on: a lasting
// percentage of 400 is as fast, but a large count(DISTINCT) then takes 60% more memory.
func postponeFirstCollection() {
	const percent = 800
	usualPercent = debug.SetGCPercent(percent)
	wantedPercent.Store(int64(usualPercent))
	// Large enough to get an allocation of its own, so that the first collection frees it.
	runtime.AddCleanup(new([64]byte), func(struct{}) { debug.SetGCPercent(int(wantedPercent.Load())) }, struct{}{})
}

// CollectOften keeps the garbage of an index build small. Its heap is a few large buffers, which cost little to mark.
func CollectOften(isBuilding bool) {
	const percent = 25
	wanted := usualPercent
	if isBuilding {
		wanted = min(percent, usualPercent)
	}
	if wantedPercent.Swap(int64(wanted)) != int64(wanted) {
		debug.SetGCPercent(wanted)
	}
}

// CollectWithin makes the garbage collector work harder as the process nears what a memory limit allows it.
func CollectWithin(limit int64) {
	const beside = 32 << 20 // what a statement needs whatever its limit
	if limit > 0 && limit < math.MaxInt64/2 {
		debug.SetMemoryLimit(limit + limit/4 + beside)
	}
}
