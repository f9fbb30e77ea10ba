package hindex

import (
	"context"
	"errors"
	"math"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

func TestProbeOfManySegmentsOfEverySize(t *testing.T) {
	f := newFixture(t)
	ix := f.update(100, ownKey)
	large := 0
	for _, s := range ix.segments {
		if s.size >= testSegmentBytes/2 {
			large++
		}
	}
	if large < 3 {
		t.Errorf("%d of %d segments are of full size", large, len(ix.segments))
	}
	f.wantWhole(ix, 100)
}

func TestProbeIsWholeOrSaysThatItIsNot(t *testing.T) {
	f := newFixture(t)
	ix := f.update(60, ownKey)
	var keys []Key
	for file := range ix.Files {
		keys = append(keys, ownKey(file, 0))
	}
	whole := ix.Probe(ix.Files)
	check(t, probeFully(f.ctx, whole, keys))
	for tenths := range int64(11) {
		budget, probe := whole.Work()*tenths/10, ix.Probe(ix.Files)
		finished, err := probe.AddValues(f.ctx, keys, budget, 1)
		check(t, err)
		if finished != (tenths == 10) || finished && probe.RowsKept != whole.RowsKept {
			t.Errorf("with %d tenths of the work: finished is %t, with %d rows kept", tenths, finished, probe.RowsKept)
		}
		if probe.Work() > budget+whole.Work()/10 {
			t.Errorf("a budget of %d did not stop it before %d", budget, probe.Work())
		}
	}
}

func TestKeysThatAreEverywhereCostLittleMoreThanOne(t *testing.T) {
	f := newFixture(t)
	ix := f.update(60, func(_, row int) Key { return Key(row % testGroupRows) })
	workFor := func(n int) int64 {
		probe := ix.Probe(ix.Files)
		for key := range Key(n) {
			check(t, probeFully(f.ctx, probe, []Key{key}))
		}
		if probe.RowsKept != 60*testFileRows {
			t.Errorf("%d rows were kept", probe.RowsKept)
		}
		return probe.Work() - int64(n)*costOfKey
	}
	if one, all := workFor(1), workFor(testGroupRows); all != one {
		t.Errorf("apart from hashing, one key took the work %d, and all took %d", one, all)
	}
}

func TestWorkersBoundAProbe(t *testing.T) {
	for _, workers := range []int{1, 3} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t)
			ix := f.update(100, ownKey)
			var running atomic.Int64
			gate := make(chan struct{})
			f.files.onMap = func() error {
				running.Add(1)
				<-gate
				return nil
			}
			go func() { _, _ = ix.Probe(ix.Files).AddValues(f.ctx, []Key{1}, math.MaxInt64, workers) }()
			synctest.Wait()
			if running.Load() != int64(workers) {
				t.Errorf("%d segments are probed at once by %d workers", running.Load(), workers)
			}
			close(gate)
			synctest.Wait()
		})
	}
}

func TestProbeWithoutMmap(t *testing.T) {
	f := newFixture(t)
	f.files.onMap = func() error { return fault.InFile(syscall.ENODEV, "segment") }
	f.wantWhole(f.update(20, ownKey), 20)
}

// remoteStore has files that take ranges ahead of reading, as objects do. A probe then saves up its tests.
type remoteStore struct{ *hookedStore }

func (s remoteStore) Open(ctx context.Context, path string, want storage.Identity) (storage.File, error) {
	file, err := s.hookedStore.Open(ctx, path, want)
	if err != nil {
		return nil, err
	}
	return remoteFile{file}, nil
}

type remoteFile struct{ storage.File }

func (remoteFile) Prefetch([]storage.Range) error { return nil }

func (remoteFile) Release() {}

func TestProbeOfAnObjectStore(t *testing.T) {
	f := newFixture(t)
	f.store.files = remoteStore{f.files}
	f.files.onMap = func() error { return errors.ErrUnsupported }
	f.wantWhole(f.update(20, ownKey), 20)
}

func TestPanicInAProbeIsNoDamage(t *testing.T) {
	f := newFixture(t)
	ix := f.update(1, ownKey)
	for _, bug := range []func(*blockReader) error{
		func(*blockReader) error { panic("a bug") },
		func(r *blockReader) error { return r.file.Check() }, // which is nil beside a mapping
	} {
		if err := ix.segments[0].read(f.ctx, f.files, true, bug); !errors.Is(err, fault.ErrInternal) || IsDamage(err) {
			t.Errorf("got %v", err)
		}
	}
}

func TestSlowProbeHoldsNobodyUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		slow := f.update(1, ownKey).segments[0]
		check(t, slow.read(f.ctx, f.files, true, func(r *blockReader) error {
			dropped := make(chan error)
			go func() { dropped <- f.store.Drop(f.ctx, f.registry(), "i") }()
			select {
			case err := <-dropped:
				check(t, err)
			case <-time.After(time.Hour):
				t.Error("DROP waits for the probe")
			}
			_, err := r.read(0, headerSize)
			return err
		}))
		if slow.mapping.data != nil {
			t.Error("the last probe has left the dropped segment mapped")
		}
	})
}
