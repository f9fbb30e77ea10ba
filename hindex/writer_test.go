package hindex

import (
	"context"
	"errors"
	"math"
	"os"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/format/orc"
	"github.com/minisql/minisql/internal/storage"
)

func TestUpdatesCostWhatTheyAdd(t *testing.T) {
	const first, last = 12, 100
	f := newFixture(t)
	before := f.update(first, ownKey)
	f.files.read.Store(0)
	f.files.written.Store(0)
	if ix := f.update(first, ownKey); ix != before || f.files.read.Load() > 0 {
		t.Errorf("with nothing to do, %d bytes were read", f.files.read.Load())
	}
	f.update(first+1, ownKey)
	oneFile := f.files.written.Load()
	if f.files.read.Load() > 0 || oneFile > before.size/8 {
		t.Errorf("one more file read %d bytes and wrote %d, of %d", f.files.read.Load(), oneFile, before.size)
	}
	for n := first + 2; n <= last; n++ {
		ix := f.update(n, ownKey)
		if most := 4 + int(ix.size)/(testSegmentBytes/2); len(ix.segments) > most {
			t.Fatalf("%d files are in %d segments", n, len(ix.segments))
		}
	}
	if written := f.files.written.Load(); written > 4*(last-first)*oneFile {
		t.Errorf("%d files of %d bytes each took %d", last-first, oneFile, written)
	}
	f.wantWhole(f.update(last, ownKey), last)
	f.wantWhole(f.update(last/2, ownKey), last/2)
}

func TestTheLastFilesJoinAMergeOnlyWhereTheyFit(t *testing.T) {
	oneFile := newFixture(t).update(1, ownKey).segments[0].size
	for n := 1; n*oneFile < 2*testSegmentBytes; n++ {
		// The first three segments are then each under half of one, and together nearly fill it.
		f := newFixture(t)
		tuning.From(f.ctx).FirstSegmentBytes = testSegmentBytes / 9
		ix := f.update(n, ownKey)
		f.wantWhole(ix, n)
		for _, s := range ix.segments {
			if s.size > testSegmentBytes {
				t.Fatalf("%d files made a segment of %d bytes", n, s.size)
			}
		}
	}
}

func TestHalfASegmentOfNewFilesLeavesTheOldOnesAlone(t *testing.T) {
	f := newFixture(t)
	tuning.From(f.ctx).FirstSegmentBytes = testSegmentBytes
	oneFile := f.update(1, ownKey).segments[0].size
	n := 1 + testSegmentBytes*3/4/oneFile
	f.files.read.Store(0)
	ix := f.update(n, ownKey)
	if read := f.files.read.Load(); read > 0 || len(ix.segments) != 2 {
		t.Errorf("%d bytes were read, to make %d segments", read, len(ix.segments))
	}
	f.wantWhole(ix, n)
}

func TestAForgottenFileMovesNoSegment(t *testing.T) {
	f := newFixture(t)
	f.update(5, ownKey)
	if ix := f.update(6, ownKey); len(ix.segments) != 2 {
		t.Fatalf("the index starts with %d segments", len(ix.segments))
	}
	registry := f.registry()
	definition := registry.Find("i").Definition
	kind := definition.Kind.(testKind)
	kind.Mmap = !kind.Mmap // so that there is something to commit
	definition.Kind = kind
	w, err := f.store.Begin(f.ctx, registry, registry.Find("i"), definition)
	check(t, err)
	for _, file := range w.Stored() {
		w.Keep(file)
	}
	const rows = 4 * testFileRows
	builder := NewBuilder(DefaultFilterOptions())
	feed(builder, rows, testGroupRows, func(row int) Key { return ownKey(6, row) })
	w.structure.(*filterWriter).flushAt = testSegmentBytes
	check(t, w.Add(f.ctx, File{Path: "gone", Stride: testGroupRows, Stripes: []orc.StripeInfo{{Rows: rows}}}, 0, []Filters{builder.EndStripe()}))
	w.Forget("gone")
	f.files.written.Store(0)
	check(t, w.Commit(f.ctx))
	if written := f.files.written.Load(); written > 0 {
		t.Errorf("%d bytes of segments were written", written)
	}
}

// decayingStore hides from listings that files were written to, as decay on a disk would.
type decayingStore struct{ *hookedStore }

func (s decayingStore) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Entry, error) {
	entries, err := s.hookedStore.List(ctx, dir, options)
	for i := range entries {
		entries[i].ETag = "same"
	}
	return entries, err
}

func (s decayingStore) Stat(ctx context.Context, path string) (storage.Entry, error) {
	entry, err := s.hookedStore.Stat(ctx, path)
	entry.ETag = "same"
	return entry, err
}

func (f *fixture) zero(s *segment) {
	f.Helper()
	check(f, os.WriteFile(s.path, make([]byte, s.size), 0o666))
	check(f, os.Chtimes(s.path, time.Time{}, time.Unix(1, 0))) // the clock may not have ticked since it was made
}

// wantMended checks that an update mends the index, and that the next one has no reason to read it.
func (f *fixture) wantMended(n int) {
	f.Helper()
	ix := f.update(n, ownKey)
	_, err := f.store.Verify(f.ctx, ix.Entry)
	check(f, err)
	f.wantWhole(ix, n)
	f.files.read.Store(0)
	if f.update(n, ownKey); f.files.read.Load() > 0 {
		f.Error("the mended index is verified again")
	}
}

func TestUpdateMendsWhatAListingShows(t *testing.T) {
	for name, harm := range map[string]func(*fixture, *segment){
		"overwritten": (*fixture).zero,
		"removed":     func(f *fixture, s *segment) { check(f, os.Remove(s.path)) },
		"touched":     func(f *fixture, s *segment) { check(f, os.Chtimes(s.path, time.Time{}, time.Unix(1, 0))) },
		"overwritten, and then carried over unread": func(f *fixture, s *segment) {
			f.zero(s)
			f.files.read.Store(0)
			registry := f.registry()
			changed := registry.Find("i").Definition
			changed.Name = "I"
			w, err := f.store.Begin(f.ctx, registry, registry.Find("i"), changed)
			check(f, err)
			for _, file := range w.Stored() {
				w.Keep(file)
			}
			check(f, w.Commit(f.ctx))
			if f.files.read.Load() > 0 {
				f.Error("a new name made it read segments")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			harm(f, f.update(40, ownKey).segments[1])
			f.wantMended(40)
		})
	}
}

func TestUpdateMendsTheDecayThatWasMet(t *testing.T) {
	for name, meet := range map[string]func(*fixture, *Index) error{
		"by a probe": func(f *fixture, ix *Index) error { return probeFully(f.ctx, ix.Probe(ix.Files), []Key{1}) },
		"by a check": func(f *fixture, ix *Index) error {
			_, err := f.store.Verify(f.ctx, ix.Entry)
			return err
		},
		"by a rewrite": func(f *fixture, ix *Index) error {
			w, err := f.store.Begin(f.ctx, f.registry(), ix.Entry, ix.Definition)
			check(f, err)
			w.Keep(&w.segments[1].files[0])
			if err = w.Commit(f.ctx); !errors.Is(err, storage.ErrConflict) {
				f.Errorf("the statement would not start again: %v", err)
			}
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.store.files = decayingStore{f.files}
			ix := f.update(40, ownKey)
			f.zero(ix.segments[1])
			if err := meet(f, ix); !IsDamage(err) {
				t.Fatalf("got %v", err)
			}
			check(t, f.store.SweepIndex(f.ctx, "i"))
			f.wantMended(40)
		})
	}
}

func TestDroppedNamesDoNotPileUp(t *testing.T) {
	f := newFixture(t)
	used := map[string]bool{}
	for range 20 {
		id := f.update(1, ownKey).id
		if used[id] {
			t.Fatalf("%s is used again", id)
		}
		used[id] = true
		check(t, f.store.Drop(f.ctx, f.registry(), "i"))
	}
	check(t, f.store.Sweep(f.ctx))
	ids, err := f.store.listIDs(f.ctx)
	check(t, err)
	if retired := f.registry().retired; len(retired) != 1 || len(ids) != 0 {
		t.Errorf("%q are retired, and %q are left", retired, ids)
	}
}

func TestOlderIndexOutlivesARetiredNamesake(t *testing.T) {
	r := &Registry{Entries: []*Entry{{id: "i-1"}, {id: "i-3"}}, retired: []string{"i-2", "ii-7"}}
	r.retire("i-3")
	if r.isRetired("i-1") || !r.isRetired("i-2") || r.freeID("i") != "i-4" {
		t.Errorf("%q are retired", r.retired)
	}
	r.retire("i-1")
	if !slices.Equal(r.retired, []string{"ii-7", "i-3"}) {
		t.Errorf("%q are retired", r.retired)
	}
}

func TestConflictsAreRetriedWithPausesAndAnEnd(t *testing.T) {
	for _, c := range []struct {
		rival bool
		tries int
	}{{false, mostSpuriousConflicts}, {true, mostConflicts}} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t)
			tries, start := 0, time.Now()
			f.files.onSwap = func() error {
				tries++
				if c.rival {
					rivals := Registry{retired: []string{"i-" + strconv.Itoa(tries)}}
					check(t, os.WriteFile(f.store.registryPath(), rivals.encode(), 0o666))
				}
				return storage.ErrConflict
			}
			err := f.store.change(f.ctx, func(*Registry) error { return nil })
			if !errors.Is(err, fault.ErrStorage) || errors.Is(err, storage.ErrConflict) || tries != c.tries {
				t.Errorf("after %d tries: %v", tries, err)
			}
			if paused := time.Since(start); paused < time.Duration(tries)*firstPause {
				t.Errorf("the bubble's clock moved by %v", paused)
			}
		})
	}
}

func TestDropOnAFullDisk(t *testing.T) {
	for _, freeingHelps := range []bool{true, false} {
		f := newFixture(t)
		folder := f.store.folder(f.update(3, ownKey).id)
		f.files.onSwap = func() error {
			if _, err := os.Stat(folder); err != nil && freeingHelps {
				return nil
			}
			return syscall.ENOSPC
		}
		check(t, f.store.Drop(f.ctx, f.registry(), "i"))
		if r := f.registry(); len(r.Entries) > 0 || r.Damage != nil {
			t.Errorf("the registry is %+v", r)
		}
	}
}

func TestLargeStripeIsBuiltInTwoReads(t *testing.T) {
	const rows, mostKeys = 30_000, 1000
	for _, c := range []struct{ groupRows, distinct int }{{700, rows}, {700, 900}, {rows, rows}, {rows / 2, 4000}} {
		keyOf := func(row int) Key { return Key(row % c.distinct) }
		builder, reads := NewBuilder(DefaultFilterOptions()), 0
		filters, err := builder.Build(mostKeys, func() error {
			reads++
			feed(builder, rows, c.groupRows, keyOf)
			return nil
		})
		check(t, err)
		if reads != 2 || cap(builder.keys) > 3*mostKeys || math.Abs(float64(filters.keys)/float64(c.distinct)-1) > 0.1 {
			t.Errorf("%+v: %d reads, room for %d keys, and %d counted", c, reads, cap(builder.keys), filters.keys)
		}
		f := newFixture(t)
		w, err := f.store.Begin(f.ctx, f.registry(), nil, Definition{Name: "i", Column: []string{"id"}, Kind: defaultKind})
		check(t, err)
		check(t, w.Add(f.ctx, File{Stride: int64(c.groupRows), Stripes: []orc.StripeInfo{{Rows: rows}}}, 0, []Filters{filters}))
		check(t, w.Commit(f.ctx))
		ix, err := f.store.Open(f.ctx, w.entry)
		check(t, err)
		for row := 0; row < rows; row += 11 {
			probe := ix.Probe(ix.Files)
			check(t, probeFully(f.ctx, probe, []Key{keyOf(row)}))
			if groups := probe.Groups(ix.Files[0], 0); groups == nil || !groups[row/c.groupRows] {
				t.Fatalf("%+v: row %d is lost", c, row)
			}
		}
	}
}

func TestAQuickBuildWritesNoSmallSegments(t *testing.T) {
	for pause, wantsSmall := range map[time.Duration]bool{time.Nanosecond: true, time.Hour: false} {
		f := newFixture(t)
		n := testSegmentBytes / 3 / f.update(1, ownKey).segments[0].size
		f = newFixture(t)
		tuning.From(f.ctx).FirstSegmentBytes, tuning.From(f.ctx).SegmentPause = 1, pause
		f.files.read.Store(0)
		ix := f.update(n, ownKey)
		if read := f.files.read.Load(); (read > testSegmentBytes/8) != wantsSmall {
			t.Errorf("with a pause of %v, %d bytes were read back", pause, read)
		}
		f.wantWhole(ix, n)
	}
}
