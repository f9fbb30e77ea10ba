package catalog

import (
	"slices"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// storedKey is a partition key as files store it. Below a folder of the key, the folder's value wins.
// Elsewhere, as in the default folder of a table that Hive has skewed, a file gives its own.
type storedKey struct {
	columns map[*format.Schema]*format.Column
	used    bool // whether some file gives its own
	clash   error
}

func (k *storedKey) add(schema *format.Schema, column *format.Column) {
	if k.columns == nil {
		k.columns = map[*format.Schema]*format.Column{}
	}
	if k.columns[schema] == nil {
		k.columns[schema] = column
	}
}

func (k *storedKey) in(f *File, position int) *format.Column {
	if k.columns == nil || !f.Partition.Lacks(position) {
		return nil
	}
	return k.columns[f.Schema]
}

// reconcile gives the key at a position a type that holds the stored values too: a wider one or,
// since the inferred type is only a guess, the stored one.
func (k *storedKey) reconcile(t *Table, position int) {
	if k.columns == nil {
		return
	}
	key := t.Keys[position]
	column := func(f *File) *format.Column { return k.in(f, position) }
	first := slices.IndexFunc(t.Files, func(f *File) bool { return column(f) != nil })
	if first < 0 {
		return
	}
	k.used = true
	stored, err := t.widest(key.Name, t.Files, column)
	if err != nil {
		k.clash = err
		return
	}
	wide := types.Widen(key.Type, stored)
	switch {
	case wide != nil && wide.Equal(key.Type):
		return
	case stored.IsText():
		wide = &types.Type{Kind: types.Varchar, Key: key.Type.Key}
	case wide == nil:
		wide = stored
	}
	if misfit := t.retype(position, wide); misfit != nil {
		k.clash = clash(key.Name, key.Type, storage.Join(t.Path, misfit.Path), stored, t.PathOf(t.Files[first]))
	}
}

// retype reads the folders of a key as another type. If one is not of that type, it returns that one and changes nothing.
func (t *Table) retype(position int, to *types.Type) (misfit *Partition) {
	values := make([]types.Value, len(t.Partitions))
	for i, partition := range t.Partitions {
		values[i].Null = true
		for _, p := range partition.pairs {
			if p.key != position || p.null {
				continue
			}
			var err error
			if values[i], err = types.Parse(p.text, to); err != nil {
				return partition
			}
		}
	}
	for i, partition := range t.Partitions {
		partition.Values[position] = values[i]
	}
	t.Keys = slices.Clone(t.Keys)
	t.Keys[position].Type = to
	return nil
}

// StoredKey returns the stored column that gives a file the key at a position, or nil if its partition does.
func (s *Schema) StoredKey(f *File, key int) *format.Column { return s.keys[key].in(f, key) }

// KeyUse reports whether some file gives the key at a position itself, and why no type holds it, if so.
func (s *Schema) KeyUse(key int) (stored bool, clash error) {
	return s.keys[key].used, s.keys[key].clash
}
