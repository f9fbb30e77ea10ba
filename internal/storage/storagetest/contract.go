// Package storagetest has the contract test that every store runs.
package storagetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// Run checks a driver's store against the storage.Store interface and the driver's traits.
// newFolder returns a path that nothing lies below. The driver need not be registered.
// forbidden are the characters that the store allows in no name.
func Run(t *testing.T, driver storage.Driver, newFolder func(t *testing.T) string, forbidden ...rune) {
	for _, c := range []struct {
		name string
		test func(place)
	}{
		{"ListSortsAndSkips", testListSortsAndSkips},
		{"OddNames", testOddNames},
		{"ListPastOnePage", testListPastOnePage},
		{"MissingAndRemovedFiles", testMissingAndRemovedFiles},
		{"ReadsAreOfTheListedVersion", testReadsAreOfTheListedVersion},
		{"Map", testMap},
		{"SwapNeedsTheCurrentVersion", testSwapNeedsTheCurrentVersion},
		{"RivalWritersLoseNothing", testRivalWritersLoseNothing},
		{"Folders", testFolders},
		{"ListPart", testListPart},
		{"ListAgain", testListAgain},
		{"LockOrConditions", testLockOrConditions},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.test(place{t, driver.New(storage.Settings{}), driver.Traits, newFolder(t), string(forbidden)})
		})
	}
}

func testListSortsAndSkips(p place) {
	p.write("a/x", "a/y/z", "a-b", "a0", "a/_skipped", "_temporary/0/x", "B")
	p.wantFiles(func(name string) bool { return name[0] == '_' }, "B", "a/x", "a/y/z", "a-b", "a0")
	entries, err := p.List(p.Context(), p.path("a"), storage.ListOptions{FoldersOnly: true})
	Must(p.T, err)
	if entries = slices.DeleteFunc(entries, func(e storage.Entry) bool { return !e.Dir }); len(entries) != 1 || entries[0].Name != "y" {
		p.Errorf("the folders are %v", entries)
	}
}

func testOddNames(p place) {
	var names []string
	for _, odd := range []string{" a b", "#?", "%2F%", "&<'\">", "*[x]", "a+b", "k=v;$,@:", "tab\t", "é日本"} {
		odd = strings.Trim(odd, p.forbidden)
		names = append(names, odd+"/"+odd)
	}
	p.write(names...)
	p.wantFiles(nil, names...)
	for _, name := range names {
		folder, _, _ := strings.Cut(name, "/")
		if got := p.walk(folder, nil, storage.ListOptions{}); !slices.Equal(got, []string{name}) {
			p.Errorf("%q holds %q", folder, got)
		}
		if data, _, err := p.ReadFile(p.Context(), p.path(name)); err != nil || string(data) != name {
			p.Errorf("%q: read %q, %v", name, data, err)
		}
	}
}

func testListPastOnePage(p place) {
	var names []string
	for i := range 1100 {
		names = append(names, fmt.Sprintf("p=1/%04d", i))
	}
	names = append(names, "p=2/last")
	if !p.traits.Mounted {
		p.write(names...)
	} else { // without a thousand waits for the disk
		p.write(names[0], names[len(names)-1])
		for _, name := range names {
			Must(p.T, os.WriteFile(p.path(name), []byte(name), 0o666))
		}
	}
	p.wantFiles(nil, names...)
}

func testMissingAndRemovedFiles(p place) {
	ctx, gone := p.Context(), p.path("dir/gone")
	p.write("dir/gone", "dir/gone2")
	Must(p.T, p.Remove(ctx, gone))
	Must(p.T, p.Remove(ctx, gone))
	_, err := p.Stat(ctx, gone)
	WantError(p.T, err, fs.ErrNotExist, gone)
	_, _, err = p.ReadFile(ctx, gone)
	WantError(p.T, err, fs.ErrNotExist, gone)
	_, err = p.List(ctx, gone, storage.ListOptions{})
	WantError(p.T, err, fs.ErrNotExist, gone)
	WantError(p.T, p.readAt(gone, storage.Identity{}, make([]byte, 1), 0), fs.ErrNotExist, gone)

	_ = p.Remove(ctx, p.path("dir")) // a disk refuses, and an object store does nothing
	p.wantFiles(nil, "dir/gone2")
}

func testReadsAreOfTheListedVersion(p place) {
	ctx, path, got := p.Context(), p.path("abcdef"), make([]byte, 3)
	p.write("abcdef")
	entries, err := p.List(ctx, p.dir, storage.ListOptions{})
	Must(p.T, err)
	listed := entries[0].Identity
	if entry, err := p.Stat(ctx, path); err != nil || !entry.Same(listed) || listed.ModTime == 0 {
		p.Fatalf("Stat gives %v, %v, but List %v", entry, err, listed)
	}
	if !p.traits.Mounted && listed.Unsettled() != 0 {
		p.Errorf("an object is unsettled for %v", listed.Unsettled())
	}
	for _, want := range []storage.Identity{listed, {}} {
		if err := p.readAt(path, want, got, 2); err != nil || string(got) != "cde" {
			p.Errorf("read %q, %v", got, err)
		}
		for _, offset := range []int64{4, 6, 100} {
			if err := p.readAt(path, want, got, offset); !errors.Is(err, fault.ErrCorrupt) && !errors.Is(err, fault.ErrChanged) {
				p.Errorf("a read past the end gave %v", err)
			}
		}
	}
	Must(p.T, p.WriteFile(ctx, path, []byte("ABCDEF")))
	WantError(p.T, p.readAt(path, listed, got, 0), fault.ErrChanged, path)
	Must(p.T, p.Remove(ctx, path))
	WantError(p.T, p.readAt(path, listed, got, 0), fault.ErrChanged, path)
}

func testMap(p place) {
	p.write("mapped")
	data, unmap, err := p.Map(p.path("mapped"))
	if !p.traits.Mounted {
		WantError(p.T, err, errors.ErrUnsupported)
		return
	}
	if err != nil || string(data) != "mapped" {
		p.Fatalf("mapped %q, %v", data, err)
	}
	Must(p.T, unmap())
}

func testSwapNeedsTheCurrentVersion(p place) {
	ctx, path := p.Context(), p.path("registry")
	Must(p.T, p.Swap(ctx, path, []byte("1"), ""))
	WantError(p.T, p.Swap(ctx, path, []byte("x"), ""), storage.ErrConflict, path)
	_, first, err := p.ReadFile(ctx, path)
	Must(p.T, err)
	Must(p.T, p.Swap(ctx, path, []byte("2"), first))
	WantError(p.T, p.Swap(ctx, path, []byte("x"), first), storage.ErrConflict, path)
	data, second, err := p.ReadFile(ctx, path)
	if err != nil || string(data) != "2" {
		p.Fatalf("read %q, %v", data, err)
	}
	Must(p.T, p.Remove(ctx, path))
	WantError(p.T, p.Swap(ctx, path, []byte("x"), second), storage.ErrConflict, path)
}

func testRivalWritersLoseNothing(p place) {
	const writers = 16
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
				if err := appendOnce(b); !errors.Is(err, storage.ErrConflict) {
					return err
				}
			}
		})
	}
	Must(p.T, group.Wait())
	if data, _, err := p.ReadFile(ctx, path); err != nil || len(data) != writers {
		p.Errorf("the writers left %v, %v", data, err)
	}
}

func testFolders(p place) {
	p.write("a/x", "b", "c/d/e", "f/g")
	if entry, err := p.Stat(p.Context(), p.path("c")); err != nil || !entry.Dir {
		p.Errorf("Stat of a folder gives %v, %v", entry, err)
	}
	entries, err := p.List(p.Context(), p.dir, storage.ListOptions{Only: []string{"a", "absent", "b", "c"}})
	Must(p.T, err)
	if len(entries) != 2 || storage.EntryNamed(entries, "a", true) == nil || storage.EntryNamed(entries, "c", true) == nil {
		p.Errorf("the wanted folders are %v", entries)
	}
}

func testListPart(p place) {
	p.write("a/x", "b1", "b2", "c/d")
	for _, test := range []struct {
		options storage.ListOptions
		want    []string
	}{
		{storage.ListOptions{From: "b2"}, []string{"b2", "c"}},
		{storage.ListOptions{Only: []string{"a", "c"}, OnlyIf: "c"}, []string{"a", "c"}},
		{storage.ListOptions{Only: []string{"a", "b1"}, OnlyIf: "b1"}, []string{"a", "b1", "b2", "c"}},
	} {
		entries, err := p.List(p.Context(), p.dir, test.options)
		Must(p.T, err)
		for _, name := range test.want {
			if !slices.ContainsFunc(entries, func(e storage.Entry) bool { return e.Name == name }) {
				p.Errorf("%+v gives %v, without %s", test.options, entries, name)
			}
		}
	}
}

func testListAgain(p place) {
	options := storage.ListOptions{Paging: new(storage.Paging)}
	var want []string
	for _, name := range []string{"c", "a"} {
		p.write(name)
		want = slices.Insert(want, 0, name)
		if got := p.walk("", nil, options); !slices.Equal(got, want) {
			p.Errorf("got %q, want %q", got, want)
		}
	}
}

// testLockOrConditions checks whichever of the two keeps writers apart.
func testLockOrConditions(p place) {
	unlock, err := p.Lock(p.Context(), p.dir)
	Must(p.T, err)
	defer unlock()
	if p.traits.ConditionalWrites {
		p.wantOneWinner()
		return
	}
	ctx, cancel := context.WithTimeout(p.Context(), 20*time.Millisecond)
	defer cancel()
	_, err = p.Lock(ctx, p.dir)
	WantError(p.T, err, context.DeadlineExceeded)
}

// wantOneWinner lets several writers take the lock at once, and create the same file.
func (p place) wantOneWinner() {
	ctx, cancel := context.WithTimeout(p.Context(), time.Minute) // in case the lock does wait
	defer cancel()
	var winners atomic.Int64
	var group errgroup.Group
	for b := range byte(8) {
		unlock, err := p.Lock(ctx, p.dir)
		Must(p.T, err)
		defer unlock()
		group.Go(func() error {
			err := p.Swap(p.Context(), p.path("registry"), []byte{b}, "")
			if err == nil {
				winners.Add(1)
			}
			if errors.Is(err, storage.ErrConflict) {
				return nil
			}
			return err
		})
	}
	Must(p.T, group.Wait())
	if winners.Load() != 1 {
		p.Errorf("%d writers created the file", winners.Load())
	}
}
