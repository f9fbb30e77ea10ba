package build

import (
	"slices"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/index/keys"
	"github.com/minisql/minisql/internal/index/lookup"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/table"
)

// mostSamples bounds what a lookup checks. An index whose files give the key in more ways gets no bookmark.
const mostSamples = 64

// sample is a file that stands for all those with the same columns.
type sample struct {
	file   *table.File
	record *hindex.File
}

func (b *build) recordOf(f *table.File, inputs keys.Inputs) hindex.File {
	return hindex.File{
		Path: f.Path, Identity: f.Identity, Schema: f.Schema.Encoded, Stride: f.Stride, Stripes: f.Stripes,
		Column: inputs.ColumnID(), Binding: inputs.Binding, Note: b.noteOf(f),
	}
}

func (b *build) noteOf(f *table.File) string {
	if !lookup.MayHaveBookmark(&b.definition) {
		return ""
	}
	return b.table.Snapshot.NoteOf(f)
}

// setBookmark comes once all the pending files have been added.
func (b *build) setBookmark() error {
	// A key on a partition column is bound anew for each partition, so no few samples stand for all files.
	isOfPartition := func(c plan.Column) bool { return c.Kind != plan.Stored }
	if b.key == nil || b.hasLeftOut || !lookup.MayHaveBookmark(&b.definition) || slices.ContainsFunc(b.key.Inputs, isOfPartition) {
		return nil
	}
	version, err := b.table.Snapshot.Bookmark(b.ctx)
	if version == "" || err != nil {
		return err
	}
	for _, f := range b.table.Files {
		if slices.ContainsFunc(b.samples, func(s sample) bool { return b.schema.SharesColumns(f, s.file) }) {
			continue
		}
		if len(b.samples) == mostSamples {
			return nil
		}
		b.samples = append(b.samples, sample{f, new(b.recordOf(f, b.key.InputsIn(b.schema, f)))})
	}
	bookmark := hindex.Bookmark{Version: version}
	for _, s := range b.samples {
		bookmark.Samples = append(bookmark.Samples, s.record)
	}
	b.writer.SetBookmark(bookmark)
	return nil
}

// storedBookmark returns the option that lets an update open its table as Deferred.
func (x *Indexer) storedBookmark(entry *hindex.Entry) func(string) string {
	return func(string) string {
		if !lookup.MayHaveBookmark(&entry.Definition) {
			return ""
		}
		ix, err := x.lake.Indexes.OpenManifest(x.ctx, entry)
		if err != nil {
			return ""
		}
		return ix.Bookmark.Version
	}
}

// findAppended is findPending for a table that is Deferred and has only gained files. It reads no list of the others,
// from the table or from the index. It reports whether that could be done.
func (b *build) findAppended(registry *hindex.Registry, base *hindex.Entry, target buildTarget) (isDone bool, err error) {
	ix, err := b.lake.Indexes.OpenManifest(b.ctx, base)
	if err != nil {
		return false, err
	}
	changes := b.table.Deferred.Since(ix.Bookmark.Version)
	if changes == nil || !changes.OnlyAdds() {
		return false, nil
	}
	schema := b.table.Schema()
	key, unbound := keys.Bind(&b.definition, target.key, b.table, schema)
	if unbound != nil {
		return false, nil //nolint:nilerr // the whole update decides what that means
	}
	samples, areSound := b.lake.RestoreSamples(ix, changes, key, schema, key.Inputs)
	if !areSound {
		return false, nil
	}
	b.writer, err = b.lake.Indexes.BeginAppending(b.ctx, registry, base, b.definition)
	if b.writer == nil || err != nil {
		return false, err
	}
	for i, f := range samples {
		b.samples = append(b.samples, sample{f, ix.Bookmark.Samples[i]})
	}
	b.table, err = changes.Table(nil)
	if err != nil {
		return false, err
	}
	return true, b.compare(target, b.writer.Stored(), b.keep)
}

func (b *build) keep(record *hindex.File, f *table.File) {
	b.writer.Keep(record)
	b.writer.Renote(record, b.noteOf(f))
}
