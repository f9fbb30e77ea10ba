package hindex

import (
	"context"
	"errors"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/storage"
)

// runRatio is how much larger than the new postings an old run must be to stay as it is. A lookup reads a page of each run,
// so a high ratio keeps their number low, at the price of rewriting a posting a few times more in its life.
const runRatio = 8

// compact merges the fresh runs and those with a file that must leave the disk, with the old ones that are not much larger.
func (w *runWriter) compact(ctx context.Context) ([]*segment, error) {
	if err := w.flush(ctx); err != nil {
		return nil, err
	}
	staying, moving := w.chooseMoving(tuning.From(ctx))
	if len(moving) == 1 && w.keepsAll(moving[0]) {
		staying, moving = append(staying, moving[0]), nil
	}
	for i, s := range staying {
		if !w.renoted[s] {
			continue
		}
		var err error
		staying[i], err = w.writeHead(ctx, s.run, s.run.records)
		if err != nil {
			return nil, err
		}
	}
	if moving == nil {
		return staying, nil
	}
	merged, err := w.mergeRuns(ctx, moving)
	if err != nil {
		return nil, w.blameOld(ctx, err)
	}
	w.newest = merged.run
	return append(staying, merged), nil
}

func (w *runWriter) chooseMoving(limits *tuning.Thresholds) (staying, moving []*segment) {
	size, groups := 0, 0
	move := func(s *segment) {
		moving = append(moving, s)
		size += s.wholeSize()
		groups += s.run.Groups
	}
	for _, s := range w.segments {
		switch {
		case !w.keepsAll(s) && len(w.keptIn(s)) == 0:
		case w.keepsAll(s) && !w.isFresh(s):
			staying = append(staying, s)
		default:
			move(s)
		}
	}
	slices.SortStableFunc(staying, func(a, b *segment) int { return a.wholeSize() - b.wholeSize() })
	for size > 0 && len(staying) > 0 && staying[0].wholeSize() <= max(runRatio*size, limits.NegligibleBytes) && groups+staying[0].run.Groups <= mostRunGroups {
		move(staying[0])
		staying = staying[1:]
	}
	return staying, moving
}

func (w *runWriter) mergeRuns(ctx context.Context, heads []*segment) (*segment, error) {
	var files []*File
	var sources []storedPostings
	groups, hasFailed := 0, false
	for _, s := range heads {
		if err := s.loadRecords(ctx, w.store.files); err != nil {
			return nil, err
		}
		source := storedPostings{run: s.run, firstGroup: uint32(groups)}
		if !w.keepsAll(s) {
			source.renumbered = slices.Repeat([]uint32{droppedGroup}, s.run.Groups)
		}
		for _, f := range w.keptIn(s) {
			count := f.groupCount()
			for group := 0; group < count && source.renumbered != nil; group++ {
				source.renumbered[f.firstGroup+group] = uint32(groups + group)
			}
			files = append(files, f)
			groups += count
		}
		sources, hasFailed = append(sources, source), hasFailed || s.run.hasFailed
	}
	if groups > mostRunGroups {
		return nil, errTooManyGroups
	}
	pages, err := w.mergePages(ctx, groups, sources)
	if err != nil {
		return nil, err
	}
	pages.hasFailed = hasFailed
	return w.writeHead(ctx, pages, files)
}

// blameOld has the statement start again if it has met damage in a run that the plan trusted. The next plan will not.
func (w *Writer) blameOld(ctx context.Context, failure error) error {
	named, hasPath := errors.AsType[*fault.Error](failure)
	if !IsDamage(failure) || !hasPath || w.old == nil {
		return failure
	}
	if !slices.ContainsFunc(storedFiles(w.old.segments), func(s *segment) bool { return s.path == named.Path }) {
		return failure
	}
	w.old.flagDamage(ctx, failure)
	return errors.Join(storage.ErrConflict, failure)
}
