// Package storage lists, reads and writes files. Each kind of store is a package below it, with a Driver.
//
// A path is absolute and slash-separated, or a URL with a driver's scheme. Every error names its path.
// One for a missing file or folder is an fs.ErrNotExist.
package storage

import (
	"context"
	"errors"
	"io/fs"
	"syscall"

	"github.com/minisql/minisql/internal/base/fault"
)

// ErrConflict is the answer of Swap to a writer that another one has overtaken.
var ErrConflict = errors.New("another writer got there first")

// Changed returns the error for a file that no longer has the version that was asked for.
func Changed(path string) error {
	return fault.InFile(fault.New(fault.ErrChanged, "the file was changed or deleted while it was being read"), path)
}

// IsMissing reports whether err says that nothing is at a path, or no folder where one was wanted.
func IsMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Workers returns how many goroutines should share work on files at a path, given the cores
// that they may use. On an object store most of them wait.
func Workers(path string, threads int) int {
	if TraitsOf(path).HighLatency {
		return RemoteParallelism
	}
	return max(threads, 1)
}

// LockName is the file that Lock makes in a local folder.
const LockName = "lock"

// Store is a place that holds files. It is safe for concurrent use.
type Store interface {
	// List returns the entries of a folder, ordered by name.
	List(ctx context.Context, dir string, options ListOptions) ([]Entry, error)
	// Stat describes a file.
	Stat(ctx context.Context, path string) (Entry, error)
	// Open opens a file for ranged reads under ctx. If want is not zero and the file is missing
	// or has another identity, Open or a read fails with fault.ErrChanged.
	Open(ctx context.Context, path string, want Identity) (File, error)
	// ReadFile returns a whole file, and the version to give to Swap.
	ReadFile(ctx context.Context, path string) (data []byte, version string, err error)
	// Map maps a file into memory. A store that is not Mounted returns errors.ErrUnsupported.
	Map(path string) (data []byte, unmap func() error, err error)

	// WriteFile makes a whole file appear at once and durably, with the folders above it.
	WriteFile(ctx context.Context, path string, data []byte) error
	// Lock waits until no other writer holds dir. A store with conditional writes need not wait,
	// but fails with fault.ErrUnsupported if they do not work.
	Lock(ctx context.Context, dir string) (unlock func(), err error)
	// Swap is WriteFile for a writer that holds the lock. It fails with ErrConflict unless the
	// file still has the given version; the empty version is that of a missing file.
	Swap(ctx context.Context, path string, data []byte, version string) error
	// Remove deletes a file or an empty folder. A missing one is no error.
	Remove(ctx context.Context, path string) error
}

// File is an open file. Several goroutines may read it at once.
type File interface {
	// ReadAt fills p from the given offset, or fails.
	ReadAt(p []byte, offset int64) error
	// Check fails with fault.ErrChanged if the reads so far may not all be of the version opened.
	Check() error
	// BytesRead returns how much has been read from the store.
	BytesRead() int64
	Close()
}

// Prefetcher is a File for which each read is a request, so that it pays to announce reads.
type Prefetcher interface {
	// Prefetch loads ranges with few, parallel requests, and holds them for ReadAt.
	Prefetch(ranges []Range) error
	// Release lets go of what Prefetch holds.
	Release()
}

// Range is a part of a file.
type Range struct{ Offset, Length int64 }

// End returns the offset just past r.
func (r Range) End() int64 { return r.Offset + r.Length }

// ListOptions let a store skip work, or do more of it in one request.
type ListOptions struct {
	Skip        func(name string) bool // names to leave out unexamined
	FoldersOnly bool                   // files may be left out
	Deep        bool                   // every folder below will be listed too
	Threads     int                    // the most cores to use; 0 is one
	// UnlessFolders undo Deep if dir has one of them, since what they hold may be long and not be needed.
	UnlessFolders []string
	// After, if set, is given a local folder's own identity once it has been read, unless a name vanished meanwhile.
	After *Identity
	// Only, if set, has the names of the only folders that are wanted, in the order of List. The size of dir then costs nothing.
	Only []string
	// OnlyIf, if set, is one of Only, which then applies only if dir has that folder. A short listing may still be whole.
	OnlyIf string
	// From, if set, says that the names before it are not wanted. The store may leave them out.
	From string
	// Paging, if set, is told how the store divided its answer. If it is that of an earlier
	// listing of the folder, all pages are asked for at once.
	Paging *Paging
}

// Paging is how a store with PagedListings divided the listing of a folder. A store may leave it blank.
type Paging struct {
	// OnePage says that the listing was a single answer, and so is of one instant.
	OnePage bool

	// The other fields are the store's notes for its next listing of the folder.
	Known     bool
	Delimiter string
	PageSize  int
	// Splits are the names that divide the keys into ranges of less than a page.
	Splits []string
}
