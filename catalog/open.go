package catalog

import (
	"context"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// Read opens a file and calls read with it and its tail. It fails with fault.ErrChanged unless all
// that was read is of the version that was listed. Errors name the file.
func (c *Catalog) Read(ctx context.Context, t *Table, f *File, read func(storage.File, *format.Tail) error) error {
	return c.doubtOnChange(t, f, c.readListed(ctx, t, f, read))
}

func (c *Catalog) readListed(ctx context.Context, t *Table, f *File, read func(storage.File, *format.Tail) error) error {
	path, counters := t.PathOf(f), stats.From(ctx)
	settled := f.Unsettled() == 0
	file, size, err := t.source().open(ctx, c.store, path, f)
	if err != nil {
		return err
	}
	defer file.Close()
	if t.markOpened(f) {
		counters.FilesOpened.Add(1)
	}
	identity := f.Identity
	identity.Size = size
	tail := c.keptTail(path, identity)
	if tail == nil {
		tail, err = format.ReadTail(file, size)
		if err == nil && settled {
			if err = file.Check(); err == nil {
				c.tails.Put(path, cachedTail{identity, tail}, tail.Size())
			}
		}
	}
	if err == nil {
		tail, err = t.source().project(f, tail)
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
func (c *Catalog) Tail(ctx context.Context, t *Table, f *File) (tail *format.Tail, err error) {
	tail = c.keptTail(t.PathOf(f), f.Identity)
	if tail != nil {
		tail, err = t.source().project(f, tail)
		return tail, fault.InFile(err, t.PathOf(f))
	}
	err = c.Read(ctx, t, f, func(_ storage.File, read *format.Tail) error {
		tail = read
		return nil
	})
	return tail, err
}

// Describe fills in the layout of each file that lacks one.
func (c *Catalog) Describe(ctx context.Context, t *Table) error {
	var unknown []*File
	for _, f := range t.Files {
		if f.Schema == nil {
			unknown = append(unknown, f)
		}
	}
	return work.Each(ctx, len(unknown), c.workers(t.Path, len(unknown)), func(i int) error {
		f := unknown[i]
		tail, err := c.Tail(ctx, t, f)
		if err != nil {
			return err
		}
		f.Stripes, f.Stride = tail.Stripes, tail.Stride
		f.Schema, err = c.ParseSchema(tail.EncodedSchema)
		if err == nil && tail.EncodedSchema == "" && f.Rows() > 0 {
			err = fault.New(fault.ErrCorrupt, "damaged file: it has rows but no schema")
		}
		if err == nil {
			err = refuseStrayEvents(f)
		}
		return fault.InFile(err, t.PathOf(f))
	})
}

// noColumns is the schema of an empty file that declares no types.
var noColumns = &format.Schema{Root: &format.Column{Type: &types.Type{Kind: types.Struct}}}

// ParseSchema returns the one shared schema with the given encoded form.
func (c *Catalog) ParseSchema(encoded string) (*format.Schema, error) {
	if encoded == "" {
		return noColumns, nil
	}
	if known, ok := c.schemas.Load(encoded); ok {
		return known.(*format.Schema), nil
	}
	schema, err := format.ParseSchema(strings.Clone(encoded))
	if err != nil {
		return nil, err
	}
	shared, _ := c.schemas.LoadOrStore(schema.Encoded, schema)
	return shared.(*format.Schema), nil
}

const tailCacheSize = 32 << 20

// cachedTail is a parsed tail that is kept across statements. It serves only the identity that it was read under.
type cachedTail struct {
	identity storage.Identity
	tail     *format.Tail
}

func (c *Catalog) keptTail(path string, identity storage.Identity) *format.Tail {
	cached, _ := c.tails.Get(path)
	if !cached.identity.Same(identity) {
		return nil
	}
	return cached.tail
}
