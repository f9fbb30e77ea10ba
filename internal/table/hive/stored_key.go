package hive

import (
	"slices"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// reconcileKey gives the key at a position a type that holds the stored values too: a wider one or,
// since the folders' type is only inferred, the stored one.
func reconcileKey(t *table.Table, schema *table.Schema, position int) {
	k := &schema.Keys[position]
	if k.Columns == nil {
		return
	}
	key := t.Keys[position]
	column := func(f *table.File) *format.Column { return schema.StoredKey(f, position) }
	first := slices.IndexFunc(t.Files, func(f *table.File) bool { return column(f) != nil })
	if first < 0 {
		return
	}
	k.Used = true
	stored, err := t.Widest(key.Name, t.Files, column)
	if err != nil {
		k.Clash = err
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
	if misfit := retype(t, position, wide); misfit != nil {
		k.Clash = table.ErrClash(key.Name, key.Type, storage.Join(t.Path, misfit.Path), stored, t.PathOf(t.Files[first]))
	}
}

// retype reads the folders of a key as another type. If one is not of that type, it returns that one and changes nothing.
func retype(t *table.Table, position int, to *types.Type) (misfit *table.Partition) {
	values := make([]types.Value, len(t.Partitions))
	for i, partition := range t.Partitions {
		values[i].Null = true
		for _, p := range partition.Pairs {
			if p.Key != position || p.Null {
				continue
			}
			var err error
			if values[i], err = types.Parse(p.Text, to); err != nil {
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
