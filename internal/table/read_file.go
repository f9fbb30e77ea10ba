package table

import (
	"context"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// StoreOf returns the store through which a table's own files are read, with any credentials that its catalog hands out.
func (r *Reader) StoreOf(ref *Ref) storage.Store {
	if ref.Registered == nil || ref.Registered.Grant == nil {
		return r.Store
	}
	return storage.WithGrant(r.Store, ref.Registered.Grant)
}

// Read opens a file and calls read with it and its tail. It fails with fault.ErrChanged unless all
// that was read is of the version that was listed. Errors name the file.
func (r *Reader) Read(ctx context.Context, t *Table, f *File, read func(storage.File, *format.Tail) error) error {
	return r.noteChange(t, f, r.readListed(ctx, t, f, false, read))
}

func (r *Reader) readListed(ctx context.Context, t *Table, f *File, maySkim bool, read func(storage.File, *format.Tail) error) error {
	path, counters := t.PathOf(f), stats.From(ctx)
	settled := f.Unsettled() == 0
	isText := t.textFormatOf(f) != nil
	if isText {
		ctx = storage.AllowingGrowth(ctx)
	}
	file, size, err := t.Snapshot.OpenFile(ctx, r.StoreOf(&t.Ref), path, f)
	if err != nil {
		return err
	}
	defer file.Close()
	if t.markOpened(f) {
		counters.FilesOpened.Add(1)
	}
	identity := f.Identity
	identity.Size = size
	tail := r.cachedTail(t, f, identity)
	readTail := func() (*format.Tail, error) { return format.ReadTail(file, size) }
	if isText {
		text := textFile{file, ctx, t, f}
		file, readTail = text, func() (*format.Tail, error) { return text.readTail(maySkim) }
	}
	if tail == nil {
		tail, err = readTail()
		if err == nil && settled && !(Layout{Stripes: tail.Stripes}).IsUncounted() {
			if err = file.Check(); err == nil {
				r.tails.Put(path, cachedTail{identity, t.dialectOf(f), isText, tail}, tail.Size())
			}
		}
	}
	if err == nil {
		tail, err = t.Snapshot.Project(f, tail)
	}
	if err == nil {
		err = read(file, tail)
	}
	counters.BytesRead.Add(file.BytesRead())
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// A change explains any damage that was seen.
	if changed := file.Check(); changed != nil {
		err = changed
	}
	return fault.InFile(err, path)
}

// Tail returns a file's tail, without opening the file if it is at hand.
func (r *Reader) Tail(ctx context.Context, t *Table, f *File) (*format.Tail, error) {
	return r.tail(ctx, t, f, false)
}

func (r *Reader) tail(ctx context.Context, t *Table, f *File, maySkim bool) (tail *format.Tail, err error) {
	tail = r.cachedTail(t, f, f.Identity)
	if tail != nil {
		tail, err = t.Snapshot.Project(f, tail)
		return tail, fault.InFile(err, t.PathOf(f))
	}
	err = r.readListed(ctx, t, f, maySkim, func(_ storage.File, read *format.Tail) error {
		tail = read
		return nil
	})
	return tail, r.noteChange(t, f, err)
}

// Describe fills in the layout of each file that lacks one.
func (r *Reader) Describe(ctx context.Context, t *Table) error { return r.describe(ctx, t, false) }

// Skim is Describe for files that will be scanned whole. It may leave some of them uncounted.
func (r *Reader) Skim(ctx context.Context, t *Table) error { return r.describe(ctx, t, true) }

func (r *Reader) describe(ctx context.Context, t *Table, maySkim bool) error {
	var unknown []*File
	for _, f := range t.Files {
		if f.Schema == nil {
			unknown = append(unknown, f)
		}
	}
	workers := r.Workers(t.Path, len(unknown))
	if len(unknown) > 0 && t.textFormatOf(unknown[0]) != nil {
		workers = storage.Workers(t.Path, r.Threads) // each is read through
	}
	err := work.Each(ctx, len(unknown), workers, func(i int) error {
		f := unknown[i]
		tail, err := r.tail(ctx, t, f, maySkim)
		if err != nil {
			return err
		}
		f.Stripes, f.Stride = tail.Stripes, tail.Stride
		f.Schema, err = r.ParseSchema(tail.EncodedSchema)
		if err == nil && tail.EncodedSchema == "" && f.Rows() > 0 {
			err = fault.New(fault.ErrCorrupt, "damaged file: it has rows but no schema")
		}
		if err == nil {
			err = t.Snapshot.CheckFile(f)
		}
		return fault.InFile(err, t.PathOf(f))
	})
	if err != nil {
		return err
	}
	return t.refuseMixed()
}

// noColumns is the schema of an empty file that declares no types.
var noColumns = &format.Schema{Root: &format.Column{Type: &types.Type{Kind: types.Struct}}}

// ParseSchema returns the shared schema with the given encoded form.
func (r *Reader) ParseSchema(encoded string) (*format.Schema, error) {
	if encoded == "" {
		return noColumns, nil
	}
	r.parsing.Lock()
	defer r.parsing.Unlock()
	if known, isKnown := r.schemas.Get(encoded); isKnown {
		return known, nil
	}
	schema, err := format.ParseSchema(strings.Clone(encoded))
	if err != nil {
		return nil, err
	}
	const parsedPerEncodedByte = 16
	r.schemas.Put(schema.Encoded, schema, parsedPerEncodedByte*len(encoded))
	return schema, nil
}

// cachedTail is a parsed tail that is kept across statements. It serves only the identity that it was read under.
type cachedTail struct {
	identity storage.Identity
	// dialect and isText are how the table had it read.
	dialect format.Dialect
	isText  bool
	tail    *format.Tail
}

func (r *Reader) cachedTail(t *Table, f *File, identity storage.Identity) *format.Tail {
	cached, isCached := r.tails.Get(t.PathOf(f))
	if !isCached || !cached.identity.Same(identity) {
		return nil
	}
	if cached.dialect != t.dialectOf(f) || cached.isText && t.textFormatOf(f) == nil {
		return nil
	}
	if cached.isText && f.Schema != nil && (f.Stride != cached.tail.Stride || !slices.Equal(f.Stripes, cached.tail.Stripes)) {
		return nil // an index has cut it into other blocks
	}
	return cached.tail
}
