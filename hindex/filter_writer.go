package hindex

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/minisql/minisql/internal/base/tuning"
)

// filterWriter is the segmentWriter of Bloom filters.
type filterWriter struct {
	*Writer
	pending     []loadedFile
	pendingSize int
	flushAt     int
	flushed     time.Time // or begun
	common      commonness
}

func (w *filterWriter) hasPending() bool { return len(w.pending) > 0 }

func (w *filterWriter) add(ctx context.Context, f File, first int, filters []Filters) error {
	end := first + len(filters)
	f.firstStripe, f.stripesAfter, f.Stripes = first, len(f.Stripes)-end, f.Stripes[first:end]
	added := newLoadedFile(f, filters)
	w.pending = append(w.pending, added)
	w.pendingSize += added.size()
	for _, stripe := range filters {
		w.common.add(stripe)
	}
	limits := tuning.From(ctx)
	isWorthSaving := w.pendingSize >= w.flushAt && time.Since(w.flushed) >= limits.SegmentPause
	if w.pendingSize < limits.MaxSegmentBytes && !isWorthSaving {
		return nil
	}
	w.flushAt = 2 * min(w.flushAt, limits.MaxSegmentBytes)
	return w.flush(ctx)
}

func (w *filterWriter) forget(path string) {
	w.pending = slices.DeleteFunc(w.pending, func(f loadedFile) bool { return f.Path == path })
	w.pendingSize = 0
	for i := range w.pending {
		w.pendingSize += w.pending[i].size()
	}
	maps.DeleteFunc(w.kept, func(f *File, _ bool) bool { return f.Path == path })
}

func (w *filterWriter) flush(ctx context.Context) error {
	if len(w.pending) == 0 {
		return nil
	}
	s, err := w.writeSegment(ctx, w.pending)
	if err != nil {
		return err
	}
	w.pending, w.pendingSize, w.flushed = nil, 0, time.Now()
	w.takeFresh(s)
	return nil
}
