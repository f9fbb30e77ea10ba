package storage

import (
	"context"
	"time"

	"github.com/minisql/minisql/internal/base/tuning"
)

type growthKey struct{}

// AllowingGrowth returns a context under which a local file that is opened may be appended to or renamed,
// as logs are, and still gives the version that was asked for.
func AllowingGrowth(ctx context.Context) context.Context {
	return context.WithValue(ctx, growthKey{}, true)
}

// AllowsGrowth reports whether ctx is such a one.
func AllowsGrowth(ctx context.Context) bool { return ctx.Value(growthKey{}) != nil }

// extends reports whether a local file is longer than an earlier version of itself.
func (id Identity) extends(earlier Identity) bool {
	return id.Inode == earlier.Inode && id.Size > earlier.Size
}

// IsGrowing reports whether a writer is at work on a local file. It watches one that has changed a moment ago.
func IsGrowing(ctx context.Context, path string, seen Identity) bool {
	return TraitsOf(path).Mounted && changesSoon(ctx, path, seen, time.Now())
}

// changesSoon watches a file until it is written to or taken away, or has rested for too long. It was seen no later than seenBy.
func changesSoon(ctx context.Context, path string, seen Identity, seenBy time.Time) bool {
	// A file server's clock may be ahead.
	lastWrite := time.Unix(0, min(seen.ChangeTime, seenBy.UnixNano()))
	for {
		now, err := StatMounted(path)
		if err != nil {
			return IsMissing(err)
		}
		if now.Size != seen.Size || now.ModTime != seen.ModTime {
			return true
		}
		if time.Since(lastWrite) > tuning.From(ctx).GrowthPause || ctx.Err() != nil {
			return false
		}
		time.Sleep(growthPoll)
	}
}
