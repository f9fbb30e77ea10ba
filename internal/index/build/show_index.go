package build

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"math"
	"slices"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/index/lookup"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

var indexColumns = []types.Field{
	columnOf("name", types.Varchar), columnOf("table", types.Varchar), columnOf("column", types.Varchar), columnOf("type", types.Varchar),
	columnOf("size", types.BigInt), columnOf("bits_per_key", types.Double), columnOf("partitions", types.Varchar), columnOf("properties", types.Varchar),
	columnOf("files_covered", types.BigInt), columnOf("files_stale", types.BigInt), columnOf("files_new", types.BigInt), columnOf("status", types.Varchar),
}

// The statuses of an index.
const (
	statusOK           = "OK"
	statusOutOfSync    = "Out-of-sync"
	statusTableDeleted = "Table Deleted"
	statusDamaged      = "Damaged"
	statusPrivate      = "Private"
)

// showIndex verifies every byte of an index that is named, and only the manifests when it lists all.
func (x *Indexer) showIndex(s *parse.ShowIndex) (*Result, error) {
	registry, err := x.registry()
	if err != nil {
		return nil, err
	}
	entries, err := x.indexesOn(registry, s.Table)
	if err != nil {
		return nil, err
	}
	open := x.lake.Indexes.Open
	if s.Name.Text != "" {
		entry, err := existing(registry, parse.IndexName{Name: s.Name})
		if errors.Is(err, fault.ErrCorrupt) {
			return &Result{Columns: slices.Clone(indexColumns), Rows: [][]types.Value{lostIndexRow(s.Name.Text)}}, nil
		}
		if err != nil {
			return nil, err
		}
		entries, open = []*hindex.Entry{entry}, x.lake.Indexes.Verify
	}
	result, err := x.describeIndexes(registry, entries, open)
	if errors.Is(err, errReplaced) {
		return x.showIndex(s)
	}
	return result, err
}

var errReplaced = errors.New("a writer has replaced an index")

type opener = func(context.Context, *hindex.Entry) (*hindex.Index, error)

func (x *Indexer) describeIndexes(registry *hindex.Registry, entries []*hindex.Entry, open opener) (*Result, error) {
	result := &Result{Columns: slices.Clone(indexColumns)}
	for _, entry := range entries {
		ix, damage := open(x.ctx, entry)
		switch {
		case damage == nil:
			damage = registry.Damage
		case errors.Is(damage, fs.ErrPermission):
		case !hindex.IsDamage(damage):
			return nil, damage
		case x.lake.IsReplaced(x.ctx, entry):
			return nil, errReplaced
		}
		row, err := x.indexRow(entry, ix, damage)
		if err != nil {
			return nil, err
		}
		result.Rows = append(result.Rows, row)
	}
	return result, nil
}

// lostIndexRow describes an index of which only the name is left.
func lostIndexRow(name string) []types.Value {
	row := slices.Repeat([]types.Value{null}, len(indexColumns))
	row[0] = text(name)
	row[len(row)-1] = text(statusDamaged)
	return row
}

// indexRow takes a nil index if its manifest is damaged, or is for other users.
func (x *Indexer) indexRow(entry *hindex.Entry, ix *hindex.Index, damage error) (row []types.Value, err error) {
	size, bitsPerKey := null, null
	files := unknownFreshness
	if ix != nil {
		bytes, keys := ix.Size()
		size = number(bytes)
		if keys > 0 {
			bitsPerKey = types.Value{Float: math.Round(80*float64(bytes)/float64(keys)) / 10}
		}
		files, err = x.freshnessOf(entry, ix)
		if err != nil {
			return nil, err
		}
	}
	if errors.Is(damage, fs.ErrPermission) {
		files.status = statusPrivate
	} else if damage != nil {
		files.status = statusDamaged
		x.provider.Warnf("the index %s is damaged, which UPDATE INDEX %s mends: %v", entry.Name, index.QuoteName(entry.Name), damage)
	}
	return []types.Value{
		text(entry.Name), text(cmp.Or(files.table, entry.Table)), text(entry.Key()), text(entry.Kind.Name()),
		size, bitsPerKey, text(describeScope(entry.Scope)), text(index.ListProperties(&entry.Definition)),
		files.covered, files.stale, files.added, text(files.status),
	}, nil
}

// freshness compares the files that an index knows with those of its table.
type freshness struct {
	covered, stale, added types.Value
	status                string
	// table is the name that the table has now, if it was found.
	table string
}

var unknownFreshness = freshness{null, null, null, statusOutOfSync, ""}

func (x *Indexer) freshnessOf(entry *hindex.Entry, ix *hindex.Index) (freshness, error) {
	b, target, err := x.listAgain(entry, nil)
	switch {
	case errors.Is(err, fault.ErrNotFound):
		return freshness{number(0), number(len(ix.Files)), number(0), statusTableDeleted, ""}, nil
	case err != nil && x.ctx.Err() == nil:
		// One table's trouble should not hide the other indexes.
		x.provider.Warnf("the table of the index %s cannot be listed: %v", ix.Name, err)
		return unknownFreshness, nil
	case err != nil:
		return freshness{}, err
	}
	if target.whyDropped != "" {
		return freshness{number(0), number(len(ix.Files)), number(0), statusOutOfSync, b.table.Name}, nil
	}
	covered, added, repeated := 0, 0, 0
	t := b.table
	lookup.EachWithRecords(t, ix.Files, func(i int, records []*hindex.File) {
		switch {
		case t.RepeatsFile(i):
			repeated++
		case len(records) == 0:
			added++
		case ix.IsUnchanged(records[0], t.Files[i].Identity):
			covered++
		}
	})
	// The keys of unchanged files may have been read or computed in a way that no longer holds.
	if added == 0 && covered+repeated == len(t.Files) && (t.Declared != nil || covered > 0) {
		covered = 0
		if err := b.compare(target, ix.Files, func(*hindex.File, *table.File) { covered++ }); err != nil && x.ctx.Err() == nil {
			x.provider.Warnf("the key of the index %s no longer fits its table: %v", ix.Name, err)
		}
	}
	stale := len(ix.Files) - covered
	status := statusOK
	if added > 0 || stale > 0 {
		status = statusOutOfSync
	}
	return freshness{number(covered), number(stale), number(added), status, t.Name}, nil
}
