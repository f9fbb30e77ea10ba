package catalog

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	_ "github.com/minisql/minisql/internal/builtin"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
)

// disk is a folder under test, and a store that tells of each listing. Paths are relative to the folder.
type disk struct {
	*testing.T
	local.Store
	root string

	mutex  sync.Mutex
	listed func(dir string, options storage.ListOptions) error // called after each listing
}

// newDisk writes files that each hold their own path.
func newDisk(t *testing.T, paths ...string) *disk {
	d := &disk{T: t, root: t.TempDir()}
	for _, path := range paths {
		d.write(path, path)
	}
	return d
}

func (d *disk) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Entry, error) {
	entries, err := d.Store.List(ctx, dir, options)
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if relative, _ := storage.Within(d.root, dir); d.listed != nil && err == nil {
		err = d.listed(relative, options)
	}
	return entries, err
}

// after makes a change once, when a folder has been listed.
func (d *disk) after(folder string, change func()) {
	once := sync.OnceFunc(change)
	d.listed = func(dir string, _ storage.ListOptions) error {
		if dir == folder {
			once()
		}
		return nil
	}
}

func (d *disk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *disk) path(relative string) string { return filepath.Join(d.root, relative) }

// write rewrites an existing file in place.
func (d *disk) write(path, content string) {
	d.Helper()
	d.must(os.MkdirAll(filepath.Dir(d.path(path)), 0o777))
	d.must(os.WriteFile(d.path(path), []byte(content), 0o666))
}

func (d *disk) replace(path, content string) {
	d.Helper()
	d.write("staged", content)
	d.rename("staged", path)
}

func (d *disk) rename(from, to string) {
	d.Helper()
	d.must(os.Rename(d.path(from), d.path(to)))
}

func (d *disk) link(target, path string) {
	d.Helper()
	d.must(os.MkdirAll(filepath.Dir(d.path(path)), 0o777))
	d.must(os.Symlink(d.path(target), d.path(path)))
}

func (d *disk) remove(path string) {
	d.Helper()
	d.must(os.RemoveAll(d.path(path)))
}

// rest waits until the clock has ticked past all writes so far.
func (d *disk) rest() {
	d.write("clock", "tick")
	entry, err := d.Stat(d.Context(), d.path("clock"))
	d.must(err)
	time.Sleep(entry.Unsettled())
}

func (d *disk) list(ctx context.Context, table string) (*Table, error) {
	return New(d, d.root, 1).FindPath(ctx, d.path(table), nil)
}

func (d *disk) wantFiles(table string, want ...string) *Table {
	d.Helper()
	listed, err := d.list(d.Context(), table)
	d.must(err)
	var got []string
	for _, f := range listed.Files {
		got = append(got, f.Path)
	}
	if !slices.Equal(got, want) {
		d.Errorf("%s\n got %q\nwant %q", table, got, want)
	}
	return listed
}

func (d *disk) wantError(table string, kind error, words ...string) {
	d.Helper()
	_, err := d.list(d.Context(), table)
	if !errors.Is(err, kind) || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(err.Error(), word) }) {
		d.Errorf("%s\n got %v\nwant %v with %q", table, err, kind, words)
	}
}

// contents reads the listed version of each file.
func (d *disk) contents(ctx context.Context, t *Table) (all []string, err error) {
	for _, f := range t.Files {
		file, err := d.Open(ctx, t.PathOf(f), f.Identity)
		if err != nil {
			return nil, err
		}
		content := make([]byte, f.Size)
		err = errors.Join(file.ReadAt(content, 0), file.Check())
		file.Close()
		if err != nil {
			return nil, err
		}
		all = append(all, string(content))
	}
	return all, nil
}
