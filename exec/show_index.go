package exec

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/fault"
	"github.com/minisql/minisql/internal/parse"
	"github.com/minisql/minisql/internal/types"
)

var null = types.Value{Null: true}

// showIndex verifies every byte of an index that is named, and only the manifests when it lists all.
func (r *run) showIndex(s *parse.ShowIndex) error {
	registry, err := r.indexes.Registry(r.ctx)
	if err != nil {
		return err
	}
	result := newListing(textColumn("name"), textColumn("table"), textColumn("column"), textColumn("type"), numberColumn("size"),
		types.Field{Name: "bits_per_key", Type: types.Of(types.Double)}, textColumn("partitions"), textColumn("properties"),
		numberColumn("files_covered"), numberColumn("files_stale"), numberColumn("files_new"), textColumn("status"))
	entries, open := registry.Entries, r.indexes.Open
	if name := s.Name.Text; name != "" {
		entry, err := existing(registry, parse.IndexName{Name: s.Name})
		if errors.Is(err, fault.ErrCorrupt) {
			result.add(slices.Concat([]types.Value{text(name)}, slices.Repeat([]types.Value{null}, len(result.columns)-2), []types.Value{text("Damaged")})...)
			return r.send(result)
		} else if err != nil {
			return err
		}
		entries, open = []*hindex.Entry{entry}, r.indexes.Verify
	}
	for _, entry := range entries {
		ix, damage := open(r.ctx, entry)
		if damage != nil && !hindex.IsDamage(damage) {
			return damage
		}
		if damage != nil {
			if current, err := r.indexes.Registry(r.ctx); err == nil && !current.Has(entry) {
				return r.showIndex(s) // a writer has replaced it
			}
		}
		row, err := r.describeIndex(entry, ix, cmp.Or(damage, registry.Damage))
		if err != nil {
			return err
		}
		result.add(row...)
	}
	return r.send(result)
}

// describeIndex takes a nil index if its manifest is damaged.
func (r *run) describeIndex(entry *hindex.Entry, ix *hindex.Index, damage error) ([]types.Value, error) {
	size, bitsPerKey, counts, status := null, null, []types.Value{null, null, null}, "OK"
	if ix != nil {
		bytes, keys := ix.Size()
		size, bitsPerKey = number(bytes), types.Value{Null: keys == 0, Float: math.Round(80*float64(bytes)/float64(keys)) / 10}
		t, err := r.listIndexed(entry.Definition, scopeFilter(entry.Scope, nil))
		switch {
		case errors.Is(err, fault.ErrNotFound):
			counts, status = []types.Value{number(0), number(len(ix.Files)), number(0)}, "Table Deleted"
		case err != nil && r.ctx.Err() == nil:
			// One table's trouble should not hide the other indexes.
			status = "Out-of-sync"
			r.warnf("the table of the index %s cannot be listed: %v", entry.Name, err)
		case err != nil:
			return nil, err
		default:
			covered, added := 0, 0
			eachMatch(t, ix.Files, func(i int, records []*hindex.File) {
				if len(records) == 0 {
					added++
				} else if records[0].Same(t.Files[i].Identity) {
					covered++
				}
			})
			if counts = []types.Value{number(covered), number(len(ix.Files) - covered), number(added)}; added > 0 || covered < len(ix.Files) {
				status = "Out-of-sync"
			}
		}
	}
	if damage != nil {
		status = "Damaged"
		r.warnf("the index %s is damaged, which UPDATE INDEX %s mends: %v", entry.Name, quoteName(entry.Name), damage)
	}
	return slices.Concat([]types.Value{
		text(entry.Name), text(entry.Table), text(strings.Join(entry.Column, ".")), text("bloom"), size, bitsPerKey,
		text(describeScope(entry.Scope)), text(entry.Listed()),
	}, counts, []types.Value{text(status)}), nil
}
