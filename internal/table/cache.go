package table

import (
	"context"
	"slices"
	"sync"

	"github.com/minisql/minisql/internal/storage"
)

// cachedTable is a whole table that was listed with stored listings, and described. Statements share it, and do not change it.
type cachedTable struct {
	table     Table
	version   any
	validator *storage.Validator
	derived   sync.Map
}

type tableKey struct{ index, path, glob, declaration string }

func keyOfTable(ref Ref, stored *storedUse) tableKey {
	key := tableKey{index: stored.Index, path: ref.Path, glob: ref.Glob.String()}
	if ref.Declared != nil {
		key.declaration = ref.Declared.Statement
	}
	return key
}

// Cache offers a described table to later statements.
func (r *Reader) Cache(t *Table) {
	if t.stored == nil || t.stored.validator == nil || t.Excluded > 0 || slices.ContainsFunc(t.Partitions, t.mayRetype) {
		return
	}
	cached := &cachedTable{table: *t, version: t.stored.Version, validator: t.stored.validator}
	cached.table.stored = nil
	t.stored.cached = cached
	// These allow for the index's records too, which the table holds on to.
	const bytesOfFile, bytesOfStripe, bytesOfPartition = 512, 128, 512
	size := cached.validator.Size() + len(t.Partitions)*bytesOfPartition
	for _, f := range t.Files {
		size += bytesOfFile + 2*len(f.Path) + len(f.Stripes)*bytesOfStripe
	}
	r.tables.Put(keyOfTable(t.Ref, t.stored), cached, size)
}

// mayRetype is true of a partition whose files may store a key, for which Schema would change the table.
func (t *Table) mayRetype(p *Partition) bool { return len(p.Pairs) < len(t.Keys) }

// IsCached reports whether the table's files are those of a cached table. They are then described, and have no Deletes.
func (t *Table) IsCached() bool {
	if t.stored == nil || t.stored.cached == nil {
		return false
	}
	files := t.stored.cached.table.Files
	return len(files) > 0 && len(t.Files) == len(files) && &t.Files[0] == &files[0]
}

// Derived returns what compute makes of a table's described files. For a cached table it does that once for each
// key, and statements share the result.
func Derived[T any](t *Table, key any, compute func() T) T {
	if !t.IsCached() {
		return compute()
	}
	value, known := t.stored.cached.derived.Load(key)
	if !known {
		value, _ = t.stored.cached.derived.LoadOrStore(key, compute())
	}
	return value.(T)
}

// cachedTable returns the cached table if a walk would find the same, or else nil. It leaves pruning and errors to the walk.
func (q *Request) cachedTable(ctx context.Context) *Table {
	if q.stored == nil || q.AsOf != nil {
		return nil
	}
	key := keyOfTable(q.Ref, q.stored)
	cached, found := q.Reader.tables.Get(key)
	if !found || cached.version != q.stored.Version {
		return nil
	}
	t := cached.table
	if q.Filter != nil {
		keep, err := q.Filter(t.Keys, t.Partitions, true)
		if err != nil || slices.Contains(keep, false) {
			return nil
		}
	}
	if !cached.validator.IsValid(ctx) {
		q.Reader.tables.Remove(key)
		return nil
	}
	if !q.liesInNoTable(ctx, t.Links) {
		return nil
	}
	q.stored.cached = cached
	t.Ref, t.stored, t.trustsFolders = q.Ref, q.stored, q.TrustFolders
	return &t
}

// liesInNoTable covers what a validator cannot: the folders above a table, and above the targets of its links.
func (q *Request) liesInNoTable(ctx context.Context, links []string) bool {
	place, err := q.Enclosing(ctx, q.Path)
	for i := 0; i < len(links) && place == nil && err == nil; i++ {
		place, err = q.EnclosingTarget(ctx, links[i])
	}
	return place == nil && err == nil && q.RefusePart(ctx, q.Path, false) == nil
}
