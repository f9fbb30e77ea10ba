// Package tabletest has what the tests of table kinds share: a folder to write tables in, and the contract that each kind keeps.
package tabletest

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

	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
	"github.com/minisql/minisql/internal/table"
)

// Disk is a folder under test, and a store that tells of each listing. Paths are relative to the folder.
type Disk struct {
	*testing.T
	local.Store
	Root string
	// OnList is called after each listing.
	OnList func(dir string, options storage.ListOptions) error

	mutex sync.Mutex
}

// NewDisk writes files that each hold their own path.
func NewDisk(t *testing.T, paths ...string) *Disk {
	d := &Disk{T: t, Root: t.TempDir()}
	for _, path := range paths {
		d.Write(path, path)
	}
	return d
}

// List implements storage.Store.
func (d *Disk) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Entry, error) {
	entries, err := d.Store.List(ctx, dir, options)
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if relative, _ := storage.Within(d.Root, dir); d.OnList != nil && err == nil {
		err = d.OnList(relative, options)
	}
	return entries, err
}

// After makes a change once, when a folder has been listed.
func (d *Disk) After(folder string, change func()) {
	once := sync.OnceFunc(change)
	d.OnList = func(dir string, _ storage.ListOptions) error {
		if dir == folder {
			once()
		}
		return nil
	}
}

// Must ends the test on an error.
func (d *Disk) Must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

// Path returns a whole path.
func (d *Disk) Path(relative string) string { return filepath.Join(d.Root, relative) }

// Write rewrites an existing file in place.
func (d *Disk) Write(path, content string) {
	d.Helper()
	d.Must(os.MkdirAll(filepath.Dir(d.Path(path)), 0o777))
	d.Must(os.WriteFile(d.Path(path), []byte(content), 0o666))
}

// Replace puts another file in the place of one.
func (d *Disk) Replace(path, content string) {
	d.Helper()
	d.Write("staged", content)
	d.Rename("staged", path)
}

// Rename moves a file or a folder.
func (d *Disk) Rename(from, to string) {
	d.Helper()
	d.Must(os.Rename(d.Path(from), d.Path(to)))
}

// Link makes a symbolic link.
func (d *Disk) Link(target, path string) {
	d.Helper()
	d.Must(os.MkdirAll(filepath.Dir(d.Path(path)), 0o777))
	d.Must(os.Symlink(d.Path(target), d.Path(path)))
}

// Delete removes a file or a folder.
func (d *Disk) Delete(path string) {
	d.Helper()
	d.Must(os.RemoveAll(d.Path(path)))
}

// Rest waits until the clock has ticked past all writes so far.
func (d *Disk) Rest() {
	d.Write("clock", "tick")
	entry, err := d.Stat(d.Context(), d.Path("clock"))
	d.Must(err)
	time.Sleep(entry.Unsettled())
}

// Reader returns a new reader of the folder's tables.
func (d *Disk) Reader(threads int) *table.Reader { return table.NewReader(d, d.Root, threads) }

// Table lists a table with a new reader. It trusts the folders.
func (d *Disk) Table(ctx context.Context, path string) (*table.Table, error) {
	return d.Reader(1).Open(ctx, table.RefAt(d.Path(path)), table.Options{TrustFolders: true})
}

// WantFiles checks the paths of a table's files.
func (d *Disk) WantFiles(path string, want ...string) *table.Table {
	d.Helper()
	listed, err := d.Table(d.Context(), path)
	d.Must(err)
	var got []string
	for _, f := range listed.Files {
		got = append(got, f.Path)
	}
	if !slices.Equal(got, want) {
		d.Errorf("%s\n got %q\nwant %q", path, got, want)
	}
	return listed
}

// WantError checks that a table cannot be listed.
func (d *Disk) WantError(path string, kind error, words ...string) {
	d.Helper()
	_, err := d.Table(d.Context(), path)
	if !errors.Is(err, kind) || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(err.Error(), word) }) {
		d.Errorf("%s\n got %v\nwant %v with %q", path, err, kind, words)
	}
}

// Contents reads the listed version of each file.
func (d *Disk) Contents(ctx context.Context, t *table.Table) (all []string, err error) {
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
