package hindex

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/minisql/minisql/internal/base/work"
)

// A probe's work is counted in nanoseconds, as measured on warm files. Counting it instead
// of timing it keeps a query's counters the same from run to run.
const (
	costOfKey     = 150  // hashing it
	costOfRead    = 200  // of one row of a matrix, and a nanosecond more for every two bytes
	costOfPread   = 1000 // what a row costs more without a mapping
	costOfPassing = 100  // for a stripe whose filter has a key
)

var errOverBudget = errors.New("the probe has used up its budget")

// Probe collects the row groups that may hold any of some keys. It is for one goroutine.
type Probe struct {
	// RowsKept is the number of rows in the row groups that passed so far.
	RowsKept int64

	index    *Index
	files    []*File
	segments map[*segment]*segmentProbe
	work     atomic.Int64
	budget   int64
}

// Probe starts a probe of the given files, which are among the index's and in path order.
func (ix *Index) Probe(files []*File) *Probe {
	p := &Probe{index: ix, files: files, segments: map[*segment]*segmentProbe{}}
	if len(files) == len(ix.Files) {
		for _, s := range ix.segments {
			p.segments[s] = newSegmentProbe(p, s)
		}
		return p
	}
	var last *segment
	for _, f := range files {
		for _, record := range f.records() {
			if record.segment != last && p.segments[record.segment] == nil {
				p.segments[record.segment] = newSegmentProbe(p, record.segment)
			}
			last = record.segment
		}
	}
	return p
}

func (p *Probe) wants(f *File) bool {
	_, found := slices.BinarySearchFunc(p.files, f, byPath)
	return found
}

// Groups returns a flag for each row group of a stripe, or nil if none may hold a key.
func (p *Probe) Groups(f *File, stripe int) []bool {
	f, stripe = f.recordOf(stripe)
	s := p.segments[f.segment]
	if s == nil {
		return nil
	}
	return s.hits[stripeRef{f, stripe}]
}

// StripesKept returns the number of stripes that passed so far.
func (p *Probe) StripesKept() (n int) {
	for _, s := range p.segments {
		n += len(s.hits)
	}
	return n
}

// PathsKept yields the path of the file of each stripe that passed so far.
func (p *Probe) PathsKept(yield func(string) bool) {
	for _, s := range p.segments {
		for stripe := range s.hits {
			if !yield(stripe.file.Path) {
				return
			}
		}
	}
}

// Work returns what the probe has cost so far, in nanoseconds of a typical core.
func (p *Probe) Work() int64 { return p.work.Load() }

// AddValues probes the filters of a Builder for more keys, on up to the given number of goroutines. It stops once Work
// passes the budget. The probe is then not finished, and its answers must not be used.
func (p *Probe) AddValues(ctx context.Context, keys []Key, budget int64, workers int) (finished bool, err error) {
	hashes := shapeFor(1, rowGroupFPP, false).hashes
	for s := range p.segments {
		for _, class := range s.classes {
			hashes = max(hashes, class.hashes)
		}
	}
	hashed := make([]hashedKey, len(keys))
	for i, key := range keys {
		hashed[i] = key.hashed(hashes)
	}
	return p.run(ctx, len(keys), budget, func() error {
		return p.probeSegments(ctx, workers, func(s *segmentProbe) error { return s.probeKeys(ctx, hashed) })
	})
}

// run has the segments answer for some keys.
func (p *Probe) run(ctx context.Context, keys int, budget int64, answer func() error) (finished bool, err error) {
	p.budget = budget
	err = p.charge(int64(keys) * costOfKey)
	if err == nil {
		err = answer()
	}
	p.RowsKept = 0
	for _, s := range p.segments {
		p.RowsKept += s.rowsKept
	}
	if errors.Is(err, errOverBudget) {
		return false, nil
	}
	p.index.flagDamage(ctx, err)
	return err == nil, err
}

func (p *Probe) charge(cost int64) error {
	if p.work.Add(cost) > p.budget {
		return errOverBudget
	}
	return nil
}

func (p *Probe) probeSegments(ctx context.Context, workers int, answer func(*segmentProbe) error) error {
	segments := slices.Collect(maps.Keys(p.segments))
	mapped := p.index.Kind.Parameters().Mmap
	return work.Each(ctx, len(segments), workers, func(i int) error {
		s := p.segments[segments[i]]
		defer func() { s.reader = nil }()
		return segments[i].read(ctx, p.index.store.files, mapped, func(reader *blockReader) error {
			s.reader = reader
			return answer(s)
		})
	})
}
