package catalog

import (
	"context"
	"errors"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// Record is what an index has stored of a table's folders. A folder that still has its identity is not listed.
type Record struct {
	// Index is the name of the index.
	Index string
	// Version is comparable, and is another whenever any index of the table is.
	Version any
	Listing func(path string) (_ storage.Listing, known bool)
}

type (
	recordsKey   struct{}
	recordingKey struct{}
)

// WithRecords returns a context in which a local table is listed with the help of its record, if it has one.
// A statement that a change has already stopped does without, since that may be a change that no folder shows.
func WithRecords(ctx context.Context, recordOf func(tablePath string) *Record) context.Context {
	if storage.IsRepeated(ctx) {
		return ctx
	}
	return context.WithValue(ctx, recordsKey{}, recordOf)
}

// Recording returns a context in which a table is given its Listings.
func Recording(ctx context.Context) context.Context {
	return context.WithValue(ctx, recordingKey{}, true)
}

func isRecording(ctx context.Context) bool { return ctx.Value(recordingKey{}) != nil }

// recall is one statement's use of a record.
type recall struct {
	*Record
	// witness is nil unless the table can be kept.
	witness *storage.Validator
	// links are the folders of the table that are symbolic links.
	links []string
	// kept is nil unless the table has been kept.
	kept *keptTable
	// opened stands in for File.counted, since other statements may share the files.
	opened sync.Map
}

func recallOf(ctx context.Context, location Location) *recall {
	recordOf, _ := ctx.Value(recordsKey{}).(func(string) *Record)
	if recordOf == nil || !storage.TraitsOf(location.Path).Mounted {
		return nil
	}
	record := recordOf(location.Path)
	if record == nil {
		return nil
	}
	return &recall{Record: record}
}

// doubtsSize bounds the paths of the folders in which a record has proved wrong.
const doubtsSize = 1 << 20

type doubt struct{ index, folder string }

// undoubted returns the listings of a record, less those that have proved wrong.
func (c *Catalog) undoubted(r *recall, tablePath string) func(string) (storage.Listing, bool) {
	return func(path string) (storage.Listing, bool) {
		version, _ := c.doubts.Get(doubt{r.Index, storage.Join(tablePath, path)})
		if version == r.Version {
			return storage.Listing{}, false
		}
		return r.Listing(path)
	}
}

// doubtOnChange has later statements list the folder of a file that was not as a record said.
func (c *Catalog) doubtOnChange(t *Table, f *File, err error) error {
	if t.recall == nil || !errors.Is(err, fault.ErrChanged) {
		return err
	}
	path := t.PathOf(f)
	c.doubts.Put(doubt{t.recall.Index, storage.Parent(path)}, t.recall.Version, len(path))
	c.kept.Remove(keyOfKept(t.Location, t.recall))
	return fault.InFile(fault.New(fault.ErrChanged,
		"the file was changed or deleted since it was listed; if that was in place, which freshness = 'folders' cannot see, run UPDATE INDEXES"), path)
}

// markOpened reports whether this is the first time that the statement opens a file.
func (t *Table) markOpened(f *File) bool {
	if t.recall == nil {
		return !f.counted.Swap(true)
	}
	_, wasOpened := t.recall.opened.LoadOrStore(f, true)
	return !wasOpened
}

func (t *Table) wasOpened(f *File) bool {
	if t.recall == nil {
		return f.counted.Load()
	}
	_, wasOpened := t.recall.opened.Load(f)
	return wasOpened
}
