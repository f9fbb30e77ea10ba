package hindex

import (
	"context"
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format/orc"
	"github.com/minisql/minisql/internal/storage/local"
)

// hookedStore counts the bytes of segments, and lets a test step in.
type hookedStore struct {
	local.Store
	read, written atomic.Int64
	onMap, onSwap func() error
}

func (s *hookedStore) ReadFile(ctx context.Context, path string) ([]byte, string, error) {
	data, version, err := s.Store.ReadFile(ctx, path)
	if strings.HasSuffix(path, segmentSuffix) {
		s.read.Add(int64(len(data)))
	}
	return data, version, err
}

func (s *hookedStore) WriteFile(ctx context.Context, path string, data []byte) error {
	if strings.HasSuffix(path, segmentSuffix) {
		s.written.Add(int64(len(data)))
	}
	return s.Store.WriteFile(ctx, path, data)
}

func (s *hookedStore) Map(path string) ([]byte, func() error, error) {
	if s.onMap != nil {
		if err := s.onMap(); err != nil {
			return nil, nil, err
		}
	}
	return s.Store.Map(path)
}

func (s *hookedStore) Swap(ctx context.Context, path string, data []byte, version string) error {
	if s.onSwap != nil {
		if err := s.onSwap(); err != nil {
			return err
		}
	}
	return s.Store.Swap(ctx, path, data, version)
}

// fixture is a store with the index i, whose segments are small.
type fixture struct {
	*testing.T
	ctx   context.Context
	files *hookedStore
	store *Store
}

const (
	testGroupRows    = 100
	testFileRows     = 3 * testGroupRows
	testSegmentBytes = 16 << 10
)

func newFixture(t *testing.T) *fixture {
	limits := tuning.Default()
	limits.FirstSegmentBytes, limits.MaxSegmentBytes, limits.NegligibleBytes = 2<<10, testSegmentBytes, 1
	limits.SegmentPause = time.Nanosecond
	f := &fixture{T: t, ctx: tuning.With(context.Background(), limits), files: new(hookedStore)}
	f.store = NewStore(f.files, t.TempDir(), resolveTestKind)
	t.Cleanup(f.store.Close)
	return f
}

// ownKey is the key in a row of a file, which no other has.
func ownKey(file, row int) Key { return Key(file*testFileRows + row) }

func feed(b *Builder, rows, groupRows int, keyOf func(row int) Key) {
	for start := 0; start < rows; start += groupRows {
		end := min(start+groupRows, rows)
		for first := start; first < end; first += testGroupRows {
			v := vector.New(types.Of(types.BigInt))
			for row := first; row < min(first+testGroupRows, end); row++ {
				v.AppendInt(int64(keyOf(row)))
			}
			b.Add(v)
		}
		b.EndGroup()
	}
}

func (f *fixture) registry() *Registry {
	f.Helper()
	registry, err := f.store.Registry(f.ctx)
	check(f, err)
	return registry
}

// update commits an index of n files, as CREATE or UPDATE INDEX would.
func (f *fixture) update(n int, keyOf func(file, row int) Key) *Index {
	f.Helper()
	registry := f.registry()
	w, err := f.store.Begin(f.ctx, registry, registry.Find("i"), Definition{Name: "i", Column: []string{"id"}, Kind: defaultKind})
	check(f, err)
	check(f, w.DiscardDamaged(f.ctx))
	stored := map[string]*File{}
	for _, file := range w.Stored() {
		stored[file.Path] = file
	}
	builder := NewBuilder(DefaultFilterOptions())
	for i := range n {
		file := File{Path: fmt.Sprintf("%06d", i), Stride: testGroupRows, Stripes: []orc.StripeInfo{{Rows: testFileRows}}}
		if known := stored[file.Path]; known != nil {
			w.Keep(known)
			continue
		}
		feed(builder, testFileRows, testGroupRows, func(row int) Key { return keyOf(i, row) })
		check(f, w.Add(f.ctx, file, 0, []Filters{builder.EndStripe()}))
	}
	check(f, w.Commit(f.ctx))
	check(f, f.store.SweepIndex(f.ctx, "i"))
	ix, err := f.store.Open(f.ctx, f.registry().Find("i"))
	check(f, err)
	return ix
}

// wantWhole checks that ix has n files, and finds a key of each in its row group.
func (f *fixture) wantWhole(ix *Index, n int) {
	f.Helper()
	if len(ix.Files) != n {
		f.Fatalf("the index has %d of %d files", len(ix.Files), n)
	}
	for i, file := range ix.Files {
		row := 7 * i % testFileRows
		probe := ix.Probe(ix.Files)
		check(f, probeFully(f.ctx, probe, []Key{ownKey(i, row)}))
		if groups := probe.Groups(file, 0); groups == nil || !groups[row/testGroupRows] {
			f.Fatalf("row %d of file %d is lost: %v", row, i, groups)
		}
	}
}

func probeFully(ctx context.Context, p *Probe, keys []Key) error {
	_, err := p.AddValues(ctx, keys, math.MaxInt64, 1)
	return err
}

// testKind is the only kind that the stores of these tests know.
type testKind Parameters

var defaultKind = testKind{FilterOptions: DefaultFilterOptions()}

func (testKind) Name() string { return "test" }

func (k testKind) Parameters() Parameters { return Parameters(k) }

func (k testKind) Recipe(expression string) string { return fmt.Sprint(Parameters(k), expression) }

func resolveTestKind(name string, stored Parameters) Kind {
	if name != defaultKind.Name() {
		return nil
	}
	return testKind(stored)
}

func (testKind) Structure() Structure { return BloomFilters }
