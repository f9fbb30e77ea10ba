package hindex

import (
	"context"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/format"
)

// runWriter is the segmentWriter of runs. It holds postings until they fill its memory, and then sorts them into a run.
type runWriter struct {
	*Writer
	// pending are whole files, and open is the one of which more stripes will come, or nil.
	pending []*pendingFile
	open    *pendingFile
	// newest is the run that was written last.
	newest *run
	held   int // bytes
}

// pendingFile has postings whose row groups count from the file's start.
type pendingFile struct {
	File
	held      []heldPostings
	spilled   []storedPostings
	size      int
	hasFailed bool
	// stripes and groups count those that have come.
	stripes, groups int
}

// mostHeld is in bytes. A test that makes segments small makes runs small.
func mostHeld(limits *tuning.Thresholds) int {
	return min(96*limits.FirstSegmentBytes, 3*limits.MaxSegmentBytes/2)
}

func (w *runWriter) add(ctx context.Context, f File, first int, filters []Filters) error {
	// Each stripe is visited for each bucket, so it counts for that too.
	const bytesPerFile, bytesPerStripe = 512, wordSize << bucketBits
	if first == 0 {
		w.forget(f.Path)
		w.open = &pendingFile{File: f, size: bytesPerFile}
		w.held += bytesPerFile
	}
	for _, stripe := range filters {
		w.open.addStripe(stripe)
		size := bytesPerStripe + wordSize*len(stripe.postings)
		w.open.size += size
		w.held += size
	}
	if w.open.stripes == len(f.Stripes) {
		w.pending, w.open = append(w.pending, w.open), nil
	}
	most := mostHeld(tuning.From(ctx))
	if w.held < most {
		return nil
	}
	if err := w.flush(ctx); err != nil || w.held < most/2 {
		return err
	}
	return w.spillOpen(ctx)
}

func (f *pendingFile) addStripe(stripe Filters) {
	first, groups := uint32(f.groups), format.Groups(f.Stripes[f.stripes].Rows, f.Stride)
	f.stripes++
	f.groups += groups
	for _, stored := range stripe.spilled {
		f.spilled = append(f.spilled, storedPostings{run: stored, firstGroup: first})
	}
	if len(stripe.postings) > 0 {
		f.held = append(f.held, heldPostings{stripe.postings, first})
	}
	if !stripe.matchesAll {
		return
	}
	f.hasFailed = true
	for from := 0; from < groups; from += 1 << stripeGroupBits {
		words := make([]uint64, min(groups-from, 1<<stripeGroupBits))
		for group := range words {
			words[group] = failedHash<<stripeGroupBits | uint64(group)
		}
		f.held = append(f.held, heldPostings{words, first + uint32(from)})
	}
}

// spillOpen stores what is held of a file that is too large for the memory.
func (w *runWriter) spillOpen(ctx context.Context) error {
	f := w.open
	if f == nil {
		return nil
	}
	sources := make([]postingSource, len(f.held))
	for i, held := range f.held {
		sources[i] = held
	}
	stored, err := w.writePages(ctx, f.groups, sources)
	if err != nil {
		return err
	}
	f.held, f.spilled = nil, append(f.spilled, storedPostings{run: stored})
	w.held, f.size = w.held-f.size, 0
	return nil
}

// forget is only ever asked for the open file.
func (w *runWriter) forget(string) {
	if w.open != nil {
		w.held -= w.open.size
		w.open = nil
	}
}

func (w *runWriter) hasPending() bool { return len(w.pending) > 0 }

func (w *runWriter) flush(ctx context.Context) error {
	if len(w.pending) == 0 {
		return nil
	}
	var files []*File
	var held []postingSource
	var spilled []storedPostings
	groups, size, hasFailed := 0, 0, false
	for _, f := range w.pending {
		for _, postings := range f.held {
			held = append(held, heldPostings{postings.words, postings.firstGroup + uint32(groups)})
		}
		for _, postings := range f.spilled {
			spilled = append(spilled, storedPostings{run: postings.run, firstGroup: postings.firstGroup + uint32(groups)})
		}
		files = append(files, &f.File)
		groups, size, hasFailed = groups+f.groups, size+f.size, hasFailed || f.hasFailed
	}
	if groups > mostRunGroups {
		return errTooManyGroups
	}
	pages, err := w.writePages(ctx, groups, held)
	if err == nil && spilled != nil {
		pages, err = w.joinSpilled(ctx, groups, append(spilled, storedPostings{run: pages}))
	}
	if err != nil {
		return err
	}
	pages.hasFailed = hasFailed
	head, err := w.writeHead(ctx, pages, files)
	if err != nil {
		return err
	}
	w.pending, w.held, w.newest = nil, w.held-size, head.run
	w.takeFresh(head)
	return nil
}

var errTooManyGroups = fault.New(fault.ErrLimit, "one build of an index can take at most %d row groups", int64(mostRunGroups))

// joinSpilled merges runs that have no head, and removes them.
func (w *runWriter) joinSpilled(ctx context.Context, groups int, spilled []storedPostings) (*run, error) {
	joined, err := w.mergePages(ctx, groups, spilled)
	if err != nil {
		return nil, err
	}
	for _, source := range spilled {
		w.removePages(ctx, source.run)
	}
	return joined, nil
}

// mergePages takes several passes if there are so many sources that the pages around each one's range would fill the memory.
func (w *runWriter) mergePages(ctx context.Context, groups int, sources []storedPostings) (*run, error) {
	most := max(2, tuning.From(ctx).MergedRuns)
	if len(sources) <= most {
		all := make([]postingSource, len(sources))
		for i, source := range sources {
			all[i] = source
		}
		return w.writePages(ctx, groups, all)
	}
	var fewer []storedPostings
	for some := range slices.Chunk(sources, most) {
		merged, err := w.mergePages(ctx, groups, some)
		if err != nil {
			return nil, err
		}
		fewer = append(fewer, storedPostings{run: merged})
	}
	return w.joinSpilled(ctx, groups, fewer)
}

func (w *runWriter) removePages(ctx context.Context, r *run) {
	for _, part := range r.parts {
		_ = w.store.files.Remove(ctx, part.path) // or else the sweep after the commit does
	}
}

func (w *runWriter) keysAreCommon() bool {
	const leastStripes = 5
	r := w.newest
	return r != nil && r.Stripes >= leastStripes && r.hashes > 0 && 5*(r.postings/r.hashes) >= 4*int64(r.Groups)
}
