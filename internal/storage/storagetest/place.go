package storagetest

import (
	"crypto/rand"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/minisql/minisql/internal/storage"
)

// place is a new folder in a store.
type place struct {
	*testing.T
	storage.Store
	traits         storage.Traits
	dir, forbidden string
}

// Must ends the test if err is not nil.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantError ends the test unless err is of the kind, and its text has all the words.
func WantError(t *testing.T, err, kind error, words ...string) {
	t.Helper()
	if !errors.Is(err, kind) || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(err.Error(), word) }) {
		t.Fatalf("got %v, want %v with %q", err, kind, words)
	}
}

func (p place) path(name string) string { return storage.Join(p.dir, name) }

// write makes files that hold their own names.
func (p place) write(names ...string) {
	p.Helper()
	var group errgroup.Group
	group.SetLimit(storage.RemoteParallelism)
	for _, name := range names {
		group.Go(func() error { return p.WriteFile(p.Context(), p.path(name), []byte(name)) })
	}
	Must(p.T, group.Wait())
}

// walk returns the files below dir in the order listed, using Children where there are some.
func (p place) walk(dir string, entries []storage.Entry, options storage.ListOptions) (names []string) {
	p.Helper()
	if entries == nil {
		var err error
		entries, err = p.List(p.Context(), p.path(dir), options)
		Must(p.T, err)
	}
	for _, entry := range entries {
		if name := storage.Join(dir, entry.Name); entry.Dir {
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
		if got := p.walk("", nil, storage.ListOptions{Skip: skip, Deep: deep}); !slices.Equal(got, want) {
			p.Errorf("deep %t: got %d files %.40q, want %d", deep, len(got), got[:min(len(got), 30)], len(want))
		}
	}
}

func (p place) readAt(path string, want storage.Identity, into []byte, offset int64) error {
	file, err := p.Open(p.Context(), path, want)
	if err != nil {
		return err
	}
	defer file.Close()
	return errors.Join(file.ReadAt(into, offset), file.Check())
}

// OnServer returns the newFolder of Run for the server of scripts/with_store. It skips the test unless that has the driver's scheme.
func OnServer(t *testing.T, driver storage.Driver) func(*testing.T) string {
	root := os.Getenv("MINISQL_TEST_STORE")
	if !strings.HasPrefix(root, driver.Schemes[0]+"://") {
		t.Skip("needs a server: run it under scripts/with_store")
	}
	return func(*testing.T) string { return storage.Join(root, rand.Text()) }
}
