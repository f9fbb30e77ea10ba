package hindex

import (
	"testing"

	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

func TestPartsOfTwoVersionsOfAFileStayApart(t *testing.T) {
	f := newFixture(t)
	begin := func() *Writer {
		registry := f.registry()
		w, err := f.store.Begin(f.ctx, registry, registry.Find("i"), Definition{Name: "i", Column: []string{"id"}, Kind: defaultKind})
		check(t, err)
		return w
	}
	stripes := []format.StripeInfo{{Rows: testGroupRows}, {Rows: testGroupRows}}
	keyIn := func(version int64, stripe int) Key { return Key(10*version) + Key(stripe) }
	addInParts := func(w *Writer, version int64) {
		file := File{Path: "a", Identity: storage.Identity{ModTime: version}, Stride: testGroupRows, Stripes: stripes}
		builder := NewBuilder(DefaultFilterOptions())
		for stripe := range stripes {
			feed(builder, testGroupRows, testGroupRows, func(int) Key { return keyIn(version, stripe) })
			check(t, w.Add(f.ctx, file, stripe, []Filters{builder.EndStripe()}))
			check(t, w.Flush(f.ctx))
		}
	}
	first := begin()
	addInParts(first, 1)
	check(t, first.Commit(f.ctx))

	// An update stops short of its commit, so the next one finds the parts of both versions.
	addInParts(begin(), 2)
	resumed := begin()
	for _, file := range resumed.Stored() {
		if file.ModTime == 2 {
			resumed.Keep(file)
		}
	}
	check(t, resumed.Commit(f.ctx))

	ix, err := f.store.Open(f.ctx, resumed.entry)
	check(t, err)
	if len(ix.Files) != 1 {
		t.Fatalf("the index has %d files", len(ix.Files))
	}
	for stripe := range stripes {
		probe := ix.Probe(ix.Files)
		check(t, probeFully(f.ctx, probe, []Key{keyIn(2, stripe)}))
		if probe.Groups(ix.Files[0], stripe) == nil {
			t.Errorf("the key in stripe %d is lost", stripe)
		}
	}
}
