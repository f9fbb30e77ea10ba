package storage

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/minisql/minisql/internal/base/fault"
)

// place is a new folder in a store.
type place struct {
	*testing.T
	Store
	dir string
}

// onEachStore runs a test on the disk and, under scripts/with_s3, on S3.
func onEachStore(t *testing.T, test func(place)) {
	t.Run("local", func(t *testing.T) { test(place{t, New(Settings{}), t.TempDir()}) })
	t.Run("s3", func(t *testing.T) {
		endpoint := os.Getenv("MINISQL_TEST_S3")
		if endpoint == "" {
			t.Skip("needs a server: run it under scripts/with_s3")
		}
		t.Setenv("AWS_ENDPOINT_URL_S3", endpoint)
		test(place{t, New(Settings{}), "s3://minisql/" + rand.Text()})
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, kind error, words ...string) {
	t.Helper()
	if !errors.Is(err, kind) || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(err.Error(), word) }) {
		t.Fatalf("got %v, want %v with %q", err, kind, words)
	}
}

func (p place) path(name string) string { return Join(p.dir, name) }

// write makes files that hold their own names.
func (p place) write(names ...string) {
	p.Helper()
	var group errgroup.Group
	group.SetLimit(RemoteParallelism)
	for _, name := range names {
		group.Go(func() error { return p.WriteFile(p.Context(), p.path(name), []byte(name)) })
	}
	must(p.T, group.Wait())
}

// walk returns the files below dir in the order listed, using Children where there are some.
func (p place) walk(dir string, entries []Entry, options ListOptions) (names []string) {
	p.Helper()
	if entries == nil {
		var err error
		entries, err = p.List(p.Context(), p.path(dir), options)
		must(p.T, err)
	}
	for _, entry := range entries {
		if name := Join(dir, entry.Name); entry.Dir {
			names = append(names, p.walk(name, entry.Children, options)...)
		} else if names = append(names, name); entry.Size != int64(len(name)) {
			p.Errorf("%q has size %d", name, entry.Size)
		}
	}
	return names
}

func (p place) wantFiles(skip func(string) bool, want ...string) {
	p.Helper()
	for _, deep := range []bool{false, true} {
		if got := p.walk("", nil, ListOptions{Skip: skip, Deep: deep}); !slices.Equal(got, want) {
			p.Errorf("deep %t: got %d files %.40q, want %d", deep, len(got), got[:min(len(got), 30)], len(want))
		}
	}
}

func TestListSortsAndSkips(t *testing.T) {
	onEachStore(t, func(p place) {
		p.write("a/x", "a/y/z", "a-b", "a0", "a/_skipped", "_temporary/0/x", "B")
		p.wantFiles(func(name string) bool { return name[0] == '_' }, "B", "a/x", "a/y/z", "a-b", "a0")
		entries, err := p.List(p.Context(), p.path("a"), ListOptions{FoldersOnly: true})
		must(p.T, err)
		if entries = slices.DeleteFunc(entries, func(e Entry) bool { return !e.Dir }); len(entries) != 1 || entries[0].Name != "y" {
			p.Errorf("the folders are %v", entries)
		}
	})
}

func TestOddNames(t *testing.T) {
	onEachStore(t, func(p place) {
		var names []string
		for _, odd := range []string{" a b", "#?", "%2F%", "&<'\">", "*[x]", "a+b", "k=v;$,@:", "tab\t", "é日本"} {
			names = append(names, odd+"/"+odd)
		}
		p.write(names...)
		p.wantFiles(nil, names...)
		for _, name := range names {
			folder, _, _ := strings.Cut(name, "/")
			if got := p.walk(folder, nil, ListOptions{}); !slices.Equal(got, []string{name}) {
				p.Errorf("%q holds %q", folder, got)
			}
			if data, _, err := p.ReadFile(p.Context(), p.path(name)); err != nil || string(data) != name {
				p.Errorf("%q: read %q, %v", name, data, err)
			}
		}
	})
}

func TestListPastOnePage(t *testing.T) {
	onEachStore(t, func(p place) {
		var names []string
		for i := range 1100 {
			names = append(names, fmt.Sprintf("p=1/%04d", i))
		}
		names = append(names, "p=2/last")
		if !TraitsOf(p.dir).Mounted {
			p.write(names...)
		} else { // without a thousand waits for the disk
			p.write(names[0], names[len(names)-1])
			for _, name := range names {
				must(p.T, os.WriteFile(p.path(name), []byte(name), 0o666))
			}
		}
		p.wantFiles(nil, names...)
	})
}

func TestMissingAndRemovedFiles(t *testing.T) {
	onEachStore(t, func(p place) {
		ctx, gone := p.Context(), p.path("dir/gone")
		p.write("dir/gone", "dir/gone2")
		must(p.T, p.Remove(ctx, gone))
		must(p.T, p.Remove(ctx, gone))
		_, err := p.Stat(ctx, gone)
		wantError(p.T, err, fs.ErrNotExist, gone)
		_, _, err = p.ReadFile(ctx, gone)
		wantError(p.T, err, fs.ErrNotExist, gone)
		_, err = p.List(ctx, gone, ListOptions{})
		wantError(p.T, err, fs.ErrNotExist, gone)
		wantError(p.T, p.readAt(gone, Identity{}, make([]byte, 1), 0), fs.ErrNotExist, gone)

		_ = p.Remove(ctx, p.path("dir")) // a disk refuses, and S3 does nothing
		p.wantFiles(nil, "dir/gone2")
	})
}

func (p place) readAt(path string, want Identity, into []byte, offset int64) error {
	file, err := p.Open(p.Context(), path, want)
	if err != nil {
		return err
	}
	defer file.Close()
	return errors.Join(file.ReadAt(into, offset), file.Check())
}

func TestReadsAreOfTheListedVersion(t *testing.T) {
	onEachStore(t, func(p place) {
		ctx, path, got := p.Context(), p.path("abcdef"), make([]byte, 3)
		p.write("abcdef")
		entries, err := p.List(ctx, p.dir, ListOptions{})
		must(p.T, err)
		listed := entries[0].Identity
		if entry, err := p.Stat(ctx, path); err != nil || !entry.Same(listed) || listed.ModTime == 0 {
			p.Fatalf("Stat gives %v, %v, but List %v", entry, err, listed)
		}
		if !TraitsOf(path).Mounted && listed.Unsettled() != 0 {
			p.Errorf("an object is unsettled for %v", listed.Unsettled())
		}
		for _, want := range []Identity{listed, {}} {
			if err := p.readAt(path, want, got, 2); err != nil || string(got) != "cde" {
				p.Errorf("read %q, %v", got, err)
			}
			for _, offset := range []int64{4, 6, 100} {
				if err := p.readAt(path, want, got, offset); !errors.Is(err, fault.ErrCorrupt) && !errors.Is(err, fault.ErrChanged) {
					p.Errorf("a read past the end gave %v", err)
				}
			}
		}
		must(p.T, p.WriteFile(ctx, path, []byte("ABCDEF")))
		wantError(p.T, p.readAt(path, listed, got, 0), fault.ErrChanged, path)
		must(p.T, p.Remove(ctx, path))
		wantError(p.T, p.readAt(path, listed, got, 0), fault.ErrChanged, path)
	})
}

func TestMap(t *testing.T) {
	onEachStore(t, func(p place) {
		p.write("mapped")
		data, unmap, err := p.Map(p.path("mapped"))
		if !TraitsOf(p.dir).Mounted {
			wantError(p.T, err, errors.ErrUnsupported)
			return
		}
		if err != nil || string(data) != "mapped" {
			p.Fatalf("mapped %q, %v", data, err)
		}
		must(p.T, unmap())
	})
}

func TestSwapNeedsTheCurrentVersion(t *testing.T) {
	onEachStore(t, func(p place) {
		ctx, path := p.Context(), p.path("registry")
		must(p.T, p.Swap(ctx, path, []byte("1"), ""))
		wantError(p.T, p.Swap(ctx, path, []byte("x"), ""), ErrConflict, path)
		_, first, err := p.ReadFile(ctx, path)
		must(p.T, err)
		must(p.T, p.Swap(ctx, path, []byte("2"), first))
		wantError(p.T, p.Swap(ctx, path, []byte("x"), first), ErrConflict, path)
		data, second, err := p.ReadFile(ctx, path)
		if err != nil || string(data) != "2" {
			p.Fatalf("read %q, %v", data, err)
		}
		must(p.T, p.Remove(ctx, path))
		wantError(p.T, p.Swap(ctx, path, []byte("x"), second), ErrConflict, path)
	})
}

func TestRivalWritersLoseNothing(t *testing.T) {
	onEachStore(t, func(p place) {
		const writers = 8
		ctx, path := p.Context(), p.path("registry")
		appendOnce := func(b byte) error {
			unlock, err := p.Lock(ctx, p.dir)
			if err != nil {
				return err
			}
			defer unlock()
			data, version, err := p.ReadFile(ctx, path)
			if err != nil && !errors.Is(err, fs.ErrNotExist) || bytes.IndexByte(data, b) >= 0 {
				return err
			}
			return p.Swap(ctx, path, append(data, b), version)
		}
		var group errgroup.Group
		for b := range byte(writers) {
			group.Go(func() error {
				for {
					if err := appendOnce(b); !errors.Is(err, ErrConflict) {
						return err
					}
				}
			})
		}
		must(p.T, group.Wait())
		if data, _, err := p.ReadFile(ctx, path); err != nil || len(data) != writers {
			p.Errorf("the writers left %v, %v", data, err)
		}
	})
}

func init() {
	Register(Driver{Schemes: []string{fileScheme}, Traits: MountedTraits, New: func(Settings) Store { return Local{} }})
	Register(S3Driver)
}
