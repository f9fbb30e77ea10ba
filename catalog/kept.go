package catalog

import (
	"context"
	"slices"
	"sync"

	"github.com/minisql/minisql/internal/storage"
)

// keptTablesSize bounds the tables that are kept across statements, with all that is derived from them.
const keptTablesSize = 128 << 20

// keptTable is a whole table that was listed with a record, and described. Statements share it, and do not change it.
type keptTable struct {
	table   Table
	version any
	witness *storage.Validator
	links   []string
	derived sync.Map
}

type keptKey struct{ index, path, declaration string }

func keyOfKept(location Location, r *recall) keptKey {
	key := keptKey{index: r.Index, path: location.Path}
	if location.Declared != nil {
		key.declaration = location.Declared.Statement
	}
	return key
}

// Keep offers a described table to later statements.
func (c *Catalog) Keep(t *Table) {
	if t.recall == nil || t.recall.witness == nil || t.Excluded > 0 || slices.ContainsFunc(t.Partitions, t.mayRetype) {
		return
	}
	kept := &keptTable{table: *t, version: t.recall.Version, witness: t.recall.witness, links: t.recall.links}
	kept.table.recall = nil
	t.recall.kept = kept
	// These allow for the index's records too, which the table holds on to.
	const bytesOfFile, bytesOfStripe, bytesOfPartition = 512, 128, 512
	size := kept.witness.Size() + len(t.Partitions)*bytesOfPartition
	for _, f := range t.Files {
		size += bytesOfFile + 2*len(f.Path) + len(f.Stripes)*bytesOfStripe
	}
	c.kept.Put(keyOfKept(t.Location, t.recall), kept, size)
}

// mayRetype is true of a partition whose files may store a key, for which Schema would change the table.
func (t *Table) mayRetype(p *Partition) bool { return len(p.pairs) < len(t.Keys) }

// IsKept reports whether the table's files are those of a kept table, and so are described.
func (t *Table) IsKept() bool {
	if t.recall == nil || t.recall.kept == nil {
		return false
	}
	files := t.recall.kept.table.Files
	return len(files) > 0 && len(t.Files) == len(files) && &t.Files[0] == &files[0]
}

// Derived returns what compute makes of a table's described files. For a kept table it does that once for each
// key, and statements share the result.
func Derived[T any](t *Table, key any, compute func() T) T {
	if !t.IsKept() {
		return compute()
	}
	value, known := t.recall.kept.derived.Load(key)
	if !known {
		value, _ = t.recall.kept.derived.LoadOrStore(key, compute())
	}
	return value.(T)
}

// stillKept returns the kept table if a walk would find the same, or else nil. It leaves pruning and errors to the walk.
func (c *Catalog) stillKept(ctx context.Context, location Location, filter Filter, r *recall) *Table {
	if r == nil {
		return nil
	}
	kept, found := c.kept.Get(keyOfKept(location, r))
	if !found || kept.version != r.Version {
		return nil
	}
	t := kept.table
	if filter != nil {
		keep, err := filter(t.Keys, t.Partitions, true)
		if err != nil || slices.Contains(keep, false) {
			return nil
		}
	}
	if !kept.witness.IsValid(ctx) {
		c.kept.Remove(keyOfKept(location, r))
		return nil
	}
	if !c.liesInNoTable(ctx, location.Path, kept.links) || c.refuseAcidPart(ctx, location.Path, false) != nil {
		return nil
	}
	r.kept = kept
	t.Location, t.recall = location, r
	return &t
}

// liesInNoTable covers what a witness cannot: the folders above a table, and above the targets of its links.
func (c *Catalog) liesInNoTable(ctx context.Context, dir string, links []string) bool {
	above := &ancestors{Catalog: c}
	place, err := above.enclosing(ctx, dir)
	for i := 0; i < len(links) && place == nil && err == nil; i++ {
		place, err = above.enclosingTarget(ctx, links[i])
	}
	return place == nil && err == nil
}
