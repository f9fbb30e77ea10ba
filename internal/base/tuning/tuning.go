// Package tuning holds the sizes at which the engine changes how it works. No answer depends on
// them, apart from the rounding of a sum of floats. Tests shrink them, so that ten rows reach the
// code for ten million.
package tuning

import (
	"context"
	"math"
	"time"
)

// Thresholds are the sizes that one statement works with. All are above zero.
type Thresholds struct {
	// SplitBytes is the stored size at which a split ends. It is small, so that the cores finish together.
	SplitBytes int64
	// BatchRows and BatchBytes bound a batch. Its bytes are counted decoded, and one row may have more.
	BatchRows, BatchBytes int
	// TextBlockBytes is the size of a block of a text file. A compressed file has row groups of TextGroupRows instead.
	TextBlockBytes, TextGroupRows int
	// RestartBytes is the least stored size between two points at which an index can enter a file of gzip.
	RestartBytes int64
	// PartialBytes is the size at which a worker hands over its groups and starts afresh.
	PartialBytes int
	// DistinctPairs is how many values count(DISTINCT) collects before it first drops their repeats.
	DistinctPairs int
	// FreeKeys is the length of a list whose probe, at the usual cost, is allowed however cheap the scan.
	FreeKeys int
	// A build's segments start at FirstSegmentBytes, so that an interruption loses little, and double
	// up to MaxSegmentBytes, which bounds its memory. The commit merges those under half of that.
	FirstSegmentBytes, MaxSegmentBytes int
	// SegmentPause is the least time from one of the smaller segments to the next. Less work is not worth saving.
	SegmentPause time.Duration
	// NegligibleBytes of an index cost less to verify or to rewrite than to be clever about.
	NegligibleBytes int
	// ChunkBytes of the records of a hash index's files are read together.
	ChunkBytes int
	// MergedRuns is how many runs of a hash index are merged in one pass.
	MergedRuns int
	// FoundGroups is the most row groups for which a lookup takes the files from a hash index, and not from the table's list.
	FoundGroups int
	// RecentCommits is the most commits of a Delta table that a lookup reads after its index's version, in place of a checkpoint.
	RecentCommits int
	// StripeKeys is how many keys of a stripe a build holds. It reads a stripe with more twice, or stores them in parts.
	StripeKeys int
	// StripeFilterBytes bounds the filters of a stripe's elements or pieces of text, of which a row can have any number.
	StripeFilterBytes int
	// ListedKeys is the most keys that a join sends to a scan as a list.
	ListedKeys int
	// JoinPartRows is about how many rows go in a part of a join's hash table, which one thread fills.
	JoinPartRows int
	// HeldBytes is the most that an operator holds before it spills, whatever the memory limit.
	HeldBytes int
	// RecentChange is how long after its last change a local file or folder is expected to change again.
	RecentChange time.Duration
	// GrowthPause is how long a half-written file may rest before it counts as cut.
	GrowthPause time.Duration
}

var defaults = Thresholds{
	SplitBytes:        4 << 20,
	BatchRows:         4096,
	BatchBytes:        4 << 20,
	TextBlockBytes:    1 << 20,
	TextGroupRows:     8192,
	RestartBytes:      512 << 10,
	PartialBytes:      4 << 20,
	DistinctPairs:     1 << 19,
	FreeKeys:          512,
	FirstSegmentBytes: 1 << 20,
	MaxSegmentBytes:   64 << 20,
	SegmentPause:      time.Second,
	NegligibleBytes:   64 << 10,
	ChunkBytes:        128 << 10,
	MergedRuns:        256,
	FoundGroups:       1 << 16,
	RecentCommits:     200,
	StripeKeys:        2 << 20,
	StripeFilterBytes: 32 << 20,
	ListedKeys:        1 << 17,
	JoinPartRows:      1 << 15,
	HeldBytes:         math.MaxInt,
	RecentChange:      10 * time.Second,
	GrowthPause:       2 * time.Second,
}

// Default returns the thresholds that users get.
func Default() Thresholds { return defaults }

type contextKey struct{}

// With returns a context whose statements work with t.
func With(ctx context.Context, t Thresholds) context.Context {
	return context.WithValue(ctx, contextKey{}, &t)
}

// From returns the thresholds of ctx, which the caller must not change.
func From(ctx context.Context) *Thresholds {
	if t, ok := ctx.Value(contextKey{}).(*Thresholds); ok {
		return t
	}
	return &defaults
}
