package main

import (
	"math"
	"runtime"
	"runtime/debug"
	"sync/atomic"

	"github.com/minisql/minisql/engine"
)

// postponeFirstCollection lets the heap, with its ballast, reach 32 MiB, not 4, before the first garbage collection.
// A lookup then ends without one, which saves a sixth of its time. GOGC applies from then on: a lasting
// percentage of 400 is as fast, but a large count(DISTINCT) then takes 60% more memory.
func postponeFirstCollection() {
	const percent = 800
	usualPercent = debug.SetGCPercent(percent)
	wantedPercent.Store(int64(usualPercent))
	ballast = make([]byte, 8<<20)
	// Large enough to get an allocation of its own, so that the first collection frees it.
	runtime.AddCleanup(new([64]byte), func(struct{}) { debug.SetGCPercent(int(wantedPercent.Load())) }, struct{}{})
}

var (
	usualPercent  int
	wantedPercent atomic.Int64

	// ballast counts as live but is never touched, so that a small heap is collected less often.
	// Without it, a script that looks up absent keys takes 12% more CPU time.
	ballast []byte //nolint:unused // only its size matters
)

// collectDuring keeps the garbage of an index build small. Its heap is a few large buffers, which cost little to mark.
func collectDuring(build engine.Progress) {
	const percent = 25
	wanted := usualPercent
	if build.Index != "" && build.Done < build.Total {
		wanted = min(percent, usualPercent)
	}
	if wantedPercent.Swap(int64(wanted)) != int64(wanted) {
		debug.SetGCPercent(wanted)
	}
}

// collectWithin makes the garbage collector work harder as the process nears what a memory limit allows it.
// The engine cannot do this itself, since the setting is the whole program's.
func collectWithin(limit int64) {
	const beside = 32 << 20 // what a statement needs whatever its limit
	if limit > 0 && limit < math.MaxInt64/2 {
		debug.SetMemoryLimit(limit + limit/4 + beside)
	}
}
