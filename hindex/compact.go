package hindex

import (
	"context"
	"errors"
	"slices"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage"
)

// compact lets the pending files join the last merge where they fit, which spares writing them and reading them back.
func (w *filterWriter) compact(ctx context.Context) ([]*segment, error) {
	limits := tuning.From(ctx)
	if w.pendingSize >= limits.MaxSegmentBytes/2 {
		if err := w.flush(ctx); err != nil {
			return nil, err
		}
	}
	result, moving := w.chooseMoving(limits)
	waiting := w.pending
	for len(moving) > 0 || len(waiting) > 0 {
		n, size := 0, 0
		for n < len(moving) && (n == 0 || size+moving[n].size <= limits.MaxSegmentBytes) {
			size += moving[n].size
			n++
		}
		var joining []loadedFile
		if n == len(moving) && size+w.pendingSize <= limits.MaxSegmentBytes {
			joining, waiting = waiting, nil
		}
		merged, err := w.merge(ctx, moving[:n], joining)
		if err != nil {
			return nil, err
		}
		result = append(result, merged)
		moving = moving[n:]
	}
	return result, nil
}

// chooseMoving picks the segments to rewrite: those with a filter that must leave the disk, and small
// fresh ones. An old one joins them only if they make it grow by half. So a filter is rewritten
// few times in its life, and a lookup has few segments to probe.
func (w *filterWriter) chooseMoving(limits *tuning.Thresholds) (staying, moving []*segment) {
	var small []*segment
	size := w.pendingSize
	for _, s := range w.segments {
		kept := len(w.keptIn(s))
		isWhole := kept == len(s.files)
		switch {
		case kept == 0:
		case isWhole && s.size >= limits.MaxSegmentBytes/2:
			staying = append(staying, s)
		case isWhole && !w.isFresh(s):
			small = append(small, s)
		default:
			moving = append(moving, s)
			size += s.size
		}
	}
	slices.SortStableFunc(small, func(a, b *segment) int { return a.size - b.size })
	for size > 0 && len(small) > 0 && small[0].size <= max(2*size, limits.NegligibleBytes) {
		moving = append(moving, small[0])
		size += small[0].size
		small = small[1:]
	}
	return append(staying, small...), moving
}

// merge returns one segment with the kept files of batch, and those that join them.
func (w *filterWriter) merge(ctx context.Context, batch []*segment, joining []loadedFile) (*segment, error) {
	if len(joining) == 0 && len(batch) == 1 && len(w.keptIn(batch[0])) == len(batch[0].files) {
		return batch[0], nil
	}
	loaded, failures := make([][]loadedFile, len(batch)), make([]error, len(batch))
	err := work.Each(ctx, len(batch), w.Workers, func(i int) error {
		loaded[i], failures[i] = w.store.loadFiles(ctx, batch[i], w.keptIn(batch[i]))
		return failures[i]
	})
	if IsDamage(err) && !w.isFresh(batch[slices.Index(failures, err)]) {
		// The plan trusted this segment. The next one will not.
		w.old.flagDamage(ctx, err)
		return nil, errors.Join(storage.ErrConflict, err)
	}
	if err != nil {
		return nil, err
	}
	return w.writeSegment(ctx, slices.Concat(append(loaded, joining)...))
}
