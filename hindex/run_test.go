package hindex

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/format"
)

// randomFile has keys that are everywhere, in stretches of row groups, here and there, and nowhere else.
func randomFile(r *rand.Rand) (file fileKeys) {
	for range r.IntN(4) {
		stripe := make([][]Key, []int{0, 1, 7, 300}[r.IntN(4)])
		for group := range stripe {
			stripe[group] = []Key{0, Key(1 + group/9%3), Key(10 + r.IntN(3)), Key(10 + r.IntN(3)), Key(20 + r.IntN(200))}
			for range r.IntN(8) {
				stripe[group] = append(stripe[group], Key(1000+r.IntN(100_000)))
			}
		}
		file = append(file, stripe)
	}
	return file
}

func TestRunsKeepExactlyTheRowGroupsOfAKey(t *testing.T) {
	for seed := range uint64(8) {
		r, f := rand.New(rand.NewPCG(seed, 0)), newRunFixture(t)
		oneOf := func(values ...int) int { return values[r.IntN(len(values))] }
		f.limits.FirstSegmentBytes, f.limits.MaxSegmentBytes, f.limits.NegligibleBytes = oneOf(300, 1<<20), oneOf(12<<10, 64<<20), 1
		f.limits.StripeKeys, f.limits.MergedRuns, f.limits.ChunkBytes = oneOf(900, 1<<20), oneOf(2, 256), oneOf(1, 1<<17)
		for step := range 4 {
			for i := range oneOf(1, 6) {
				f.table[fmt.Sprint(r.IntN(10), "-", step, "-", i)] = randomFile(r)
			}
			if paths := slices.Sorted(maps.Keys(f.table)); r.IntN(2) == 0 {
				delete(f.table, paths[r.IntN(len(paths))])
			}
			ix, _ := f.update()
			if len(ix.Files) != len(f.table) || ix.Totals().Files != len(f.table) {
				t.Fatalf("the index has %d of %d files", len(ix.Files), len(f.table))
			}
			for key := range Key(30) {
				f.wantExact(ix, key)
			}
			many := make([]Key, 2*hashesAtOnce)
			for i := range many {
				many[i] = Key(1000 + r.IntN(100_000))
			}
			f.wantExact(ix, many...)
			stored, _ := filepath.Glob(f.store.path(ix.id, "*"))
			if len(stored) != 1+len(storedFiles(ix.segments)) {
				t.Fatalf("seed %d leaves the files %v", seed, stored)
			}
		}
	}
}

func TestEveryKeyOfALargeRunIsFoundInItsWindow(t *testing.T) {
	const files, groups, groupKeys = 12, 10, 10_000
	f := newRunFixture(t)
	f.limits.FirstSegmentBytes = 32 << 10
	for number := range files {
		f.table[fmt.Sprintf("%02d", number)] = distinctFile(number, groups, groupKeys)
	}
	ix, _ := f.update()
	bytes, keys := ix.Size()
	if len(ix.segments) != 1 || keys < files*groups*groupKeys-5 || 8*bytes > 29*keys {
		t.Errorf("%d runs have %d keys in %d bytes", len(ix.segments), keys, bytes)
	}
	for _, part := range ix.segments[0].run.parts {
		if window := 1 + part.before + part.after; window > 30 {
			t.Errorf("a key lies within %d of %d pages", window, part.pages())
		}
	}
	// One row group's keys are in all the pages.
	found, err := ix.search(f.ctx, ix.segments, hashesOf(f.table["07"][0][3]), 2)
	check(t, err)
	isOther := func(p posting) bool { return p.first != 7*groups+3 }
	if own := slices.DeleteFunc(found[ix.segments[0]], isOther); len(own) != groupKeys {
		t.Errorf("%d of %d keys are found", len(own), groupKeys)
	}
}

func TestAKeyInMostRowGroupsTakesFewBits(t *testing.T) {
	const groups, keys = 20_000, 50
	f := newRunFixture(t)
	stripe := make([][]Key, groups)
	for group := range stripe {
		for key := range keys {
			if group != 37*key {
				stripe[group] = append(stripe[group], Key(key))
			}
		}
	}
	f.table["a"] = fileKeys{stripe}
	ix, _ := f.update()
	if size := ix.segments[0].run.pagesSize(); size > 2*2*blockSize {
		t.Errorf("%d keys take %d bytes", keys, size)
	}
	f.wantExact(ix, 7)
	if found, err := ix.Find(f.ctx, []Conjunction{{7}}, groups/2, 1); found != nil || err != nil {
		t.Errorf("a key in more row groups than are wanted gives %v and %v", found, err)
	}
}

func TestSmallUpdatesLeaveFewRunsAndTheLargeOneAlone(t *testing.T) {
	f := newRunFixture(t)
	f.limits.NegligibleBytes = 1
	f.table["large"] = distinctFile(0, 20, 10_000)
	first, _ := f.update()
	for number := 1; number <= 20; number++ {
		f.table[fmt.Sprint(number)] = distinctFile(number, 1, 500)
		ix, _ := f.update()
		if len(ix.segments) > 3 || !slices.ContainsFunc(ix.segments, func(s *segment) bool { return s.name == first.segments[0].name }) {
			t.Fatalf("after %d updates there are %d runs, or the large one was rewritten", number, len(ix.segments))
		}
	}
	delete(f.table, "large")
	if ix, _ := f.update(); ix.size > 100<<10 {
		t.Errorf("without its large file, the index has %d bytes", ix.size)
	}
}

func TestANewNoteRewritesOnlyTheHead(t *testing.T) {
	f := newRunFixture(t)
	f.table["a"] = distinctFile(0, 2, 1000)
	before, _ := f.update()
	w := f.begin()
	w.Keep(w.Stored()[0])
	w.Renote(w.Stored()[0], "note")
	after := f.commit(w)
	if after.Files[0].Note != "note" || after.segments[0].run.parts[0].name != before.segments[0].run.parts[0].name {
		t.Errorf("the note is %q, in the run %v", after.Files[0].Note, after.segments[0].run.parts)
	}
	f.wantExact(after, 1500)
}

func TestAStripeWithoutKeysMatchesAll(t *testing.T) {
	f := newRunFixture(t)
	f.table["a"] = distinctFile(0, 1, 10)
	w := f.begin()
	f.add(w, "a")
	check(t, w.Add(f.ctx, File{Path: "failed", Stride: 1, Stripes: []format.StripeInfo{{Rows: 1}, {Rows: 2}}}, 0, []Filters{Uniform(false), Uniform(true)}))
	f.commit(w)
	f.table["failed"] = fileKeys{{{}}, {{3, 99}, {3, 99}}}
	f.table["b"] = distinctFile(1, 1, 10)
	ix, _ := f.update()
	f.wantExact(ix, 3)
	f.wantExact(ix, 99)
}

func TestAnInterruptedBuildOfRunsGoesOn(t *testing.T) {
	f := newRunFixture(t)
	for number := range 3 {
		f.table[fmt.Sprint(number)] = distinctFile(number, 2, 100)
	}
	for _, path := range []string{"0", "1", "1"} {
		w := f.begin()
		f.add(w, path)
		check(t, w.Flush(f.ctx))
	}
	ix, added := f.update()
	if added != 1 || len(ix.Files) != 3 || len(ix.segments) != 1 {
		t.Errorf("it added %d files, and has %d in %d runs", added, len(ix.Files), len(ix.segments))
	}
	f.wantExact(ix, 150, 1<<24, 2<<24+199)
}

func TestDamageToARunIsAnErrorThatAnUpdateMends(t *testing.T) {
	for _, suffix := range []string{pagesSuffix, segmentSuffix} {
		for name, damage := range map[string]func(path string, data []byte) error{
			"lost": func(path string, _ []byte) error { return os.Remove(path) },
			"cut":  func(path string, data []byte) error { return os.WriteFile(path, data[:len(data)/2], 0o600) },
			"changed": func(path string, data []byte) error {
				return os.WriteFile(path, append([]byte{data[0] ^ 1}, data[1:]...), 0o600)
			},
		} {
			f := newRunFixture(t)
			f.table["a"] = distinctFile(0, 2, 20)
			ix, _ := f.update()
			paths, _ := filepath.Glob(f.store.path(ix.id, "*"+suffix))
			data, err := os.ReadFile(paths[0])
			check(t, err)
			check(t, damage(paths[0], data))
			if _, err := ix.Find(f.ctx, []Conjunction{{5}}, math.MaxInt32, 1); !IsDamage(err) {
				t.Errorf("a %s %s gives %v", name, suffix, err)
			}
			ix, added := f.update()
			if added != 1 {
				t.Errorf("after a %s %s, the update added %d files", name, suffix, added)
			}
			f.wantExact(ix, 5)
		}
	}
}

// The bits are those of docs/index-format.md.
func TestPageHasTheFormat(t *testing.T) {
	e := &pageEncoder{groups: 16, width: groupBits(16), rice: 2}
	e.addEntries([]uint64{5<<32 | 3, 14<<32 | 1, 14<<32 | 6, 14<<32 | 7}, 0)
	_, stored := e.finish(segmentAt("/p", 0))
	// After the header: group 3; gap 9 and group 1; gap 0, one span, 4 groups skipped, and 2 kept.
	const want = "1100" + "001" + "10" + "1000" + "1" + "00" + "1" + "01" + "00" + "010"
	got := ""
	for bit := range len(want) + 8 {
		got += fmt.Sprint(loadBits(stored, pageHeaderBits+bit, 1))
	}
	if header := loadBits(stored, 0, pageHeaderBits); header != 5|2<<39|3<<45 || got != want+"00000000" {
		t.Errorf("got the header %x and the bits %s", header, got)
	}
	if hash := Key(1).runHash(); hash != 0x72fee012f0 {
		t.Errorf("the hash of 1 is %#x", hash)
	}
}

func FuzzPage(f *testing.F) {
	e := &pageEncoder{groups: 1000, width: groupBits(1000), rice: 4}
	e.addEntries([]uint64{5<<32 | 3, 14<<32 | 1, 14<<32 | 6, 14<<32 | 7, 14<<32 | 900}, 0)
	_, stored := e.finish(segmentAt("/p", 0))
	f.Add(stored[:32], uint16(1000))
	f.Fuzz(func(t *testing.T, start []byte, groups uint16) {
		page := make([]byte, blockPayload+wordSlack)
		copy(page[:blockPayload], start)
		postings, isSound := appendPostings(nil, page, int(groups), math.MaxUint64)
		if isSound && slices.ContainsFunc(postings, func(p posting) bool { return p.count == 0 || p.end() > uint32(groups) }) {
			t.Errorf("%v are not among %d row groups", postings, groups)
		}
	})
}
