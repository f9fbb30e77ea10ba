package hindex

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

type runKind struct{ testKind }

func (runKind) Structure() Structure { return SortedRuns }

// fileKeys has the keys of each row group of each stripe. A stripe's row groups all count as one row.
type fileKeys [][][]Key

// runFixture is a store with the index i of runs.
type runFixture struct {
	*fixture
	limits *tuning.Thresholds
	table  map[string]fileKeys
}

func newRunFixture(t *testing.T) *runFixture {
	f := &runFixture{fixture: newFixture(t), table: map[string]fileKeys{}}
	f.ctx = tuning.With(t.Context(), tuning.Default())
	f.limits = tuning.From(f.ctx)
	f.store.resolveKind = func(string, Parameters) Kind { return runKind{defaultKind} }
	return f
}

func (f *runFixture) begin() *Writer {
	f.Helper()
	registry := f.registry()
	w, err := f.store.Begin(f.ctx, registry, registry.Find("i"), Definition{Name: "i", Column: []string{"id"}, Kind: runKind{defaultKind}})
	check(f, err)
	check(f, w.DiscardDamaged(f.ctx))
	w.Workers = 2
	return w
}

// add gives a file to the writer a stripe at a time.
func (f *runFixture) add(w *Writer, path string) {
	f.Helper()
	file := File{Path: path, Stride: 1}
	for _, stripe := range f.table[path] {
		file.Stripes = append(file.Stripes, format.StripeInfo{Rows: int64(len(stripe))})
	}
	if len(file.Stripes) == 0 {
		check(f, w.Add(f.ctx, file, 0, nil))
	}
	builder := w.NewPostingBuilder()
	for number, stripe := range f.table[path] {
		built, err := builder.Build(f.ctx, len(stripe), func(add func(*vector.Vector), endGroup func()) error {
			for _, keys := range stripe {
				v := vector.New(types.Of(types.BigInt))
				for _, key := range keys {
					v.AppendInt(int64(key))
				}
				add(v)
				endGroup()
			}
			return nil
		})
		check(f, err)
		check(f, w.Add(f.ctx, file, number, []Filters{built}))
	}
}

// update commits an index of the table, as CREATE or UPDATE INDEX would. It also returns how many files it had to add.
func (f *runFixture) update() (_ *Index, added int) {
	f.Helper()
	w := f.begin()
	kept := map[string]bool{}
	for _, file := range w.Stored() {
		if _, isLive := f.table[file.Path]; isLive && !kept[file.Path] {
			kept[file.Path] = true
			w.Keep(file)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(f.table)) {
		if !kept[path] {
			f.add(w, path)
			added++
		}
	}
	return f.commit(w), added
}

func (f *runFixture) commit(w *Writer) *Index {
	f.Helper()
	check(f, w.Commit(f.ctx))
	check(f, f.store.SweepIndex(f.ctx, "i"))
	ix, err := f.store.Open(f.ctx, f.registry().Find("i"))
	check(f, err)
	return ix
}

func place(path string, stripe, group int) string { return fmt.Sprint(path, " ", stripe, " ", group) }

// placesIn probes an index for some keys.
func (f *runFixture) placesIn(ix *Index, keys ...Key) (places []string, err error) {
	probe := ix.Probe(ix.Files)
	if _, err := probe.AddHashes(f.ctx, keys, math.MaxInt64, 2); err != nil {
		return nil, err
	}
	for _, file := range ix.Files {
		for stripe := range file.Stripes {
			for group, isKept := range probe.Groups(file, stripe) {
				if isKept {
					places = append(places, place(file.Path, stripe, group))
				}
			}
		}
	}
	return places, nil
}

// wantExact checks that the whole index, and the part that Find gives, keep just the row groups with one of some keys.
func (f *runFixture) wantExact(ix *Index, keys ...Key) {
	f.Helper()
	var want []string
	for _, path := range slices.Sorted(maps.Keys(f.table)) {
		for stripe, groups := range f.table[path] {
			for group, has := range groups {
				if slices.ContainsFunc(keys, func(key Key) bool { return slices.Contains(has, key) }) {
					want = append(want, place(path, stripe, group))
				}
			}
		}
	}
	var each []Conjunction
	for _, key := range keys {
		each = append(each, Conjunction{key})
	}
	found, err := ix.Find(f.ctx, each, math.MaxInt32, 2)
	check(f, err)
	for _, probed := range []*Index{ix, found} {
		if got, err := f.placesIn(probed, keys...); !slices.Equal(got, want) || err != nil {
			f.Fatalf("the keys %v are in %d row groups, but %d are kept, with %v", keys[:min(len(keys), 5)], len(want), len(got), err)
		}
	}
}

// distinctFile has one stripe, in which no key is that of another file.
func distinctFile(number, groups, groupKeys int) fileKeys {
	stripe := make([][]Key, groups)
	for group := range stripe {
		for i := range groupKeys {
			stripe[group] = append(stripe[group], Key(number<<24+group*groupKeys+i))
		}
	}
	return fileKeys{stripe}
}
