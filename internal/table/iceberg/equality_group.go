package iceberg

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
	"github.com/minisql/minisql/internal/table/projection"
)

// everyPartition is no partition's key. Its delete files are global.
const everyPartition = ""

// equalityGroup is the equality delete files of one partition that compare the same fields.
// They share one set, which takes in a file when the first data file needs it. The keys of other
// files do that data file no harm: either its rows lack them, or their ranks are too low.
type equalityGroup struct {
	table  *loadedTable
	fields []keyField
	files  []*equalityFile // by sequence number
	keys   keySet
}

// equalityFile is a file of equality deletes, which a statement reads at most once.
type equalityFile struct {
	*entry
	path string
	rank rank

	boundsOnce sync.Once
	bounds     []prune.Bounds // for each of the group's fields

	mutex    sync.Mutex
	isLoaded atomic.Bool
}

// groupEqualityFiles returns the groups by the keys of their partitions.
func (t *loadedTable) groupEqualityFiles(files []*equalityFile) (map[string][]*equalityGroup, error) {
	slices.SortStableFunc(files, func(a, b *equalityFile) int { return cmp.Compare(a.sequence, b.sequence) })
	byPartition := map[string][]*equalityGroup{}
	known := map[[2]string]*equalityGroup{}
	for _, f := range files {
		scope := f.partition.key
		if f.partition.isWholeTable() {
			scope = everyPartition
		}
		name := [2]string{scope, fmt.Sprint(f.equalityIDs)}
		g := known[name]
		if g == nil {
			var err error
			g, err = t.newEqualityGroup(f.equalityIDs)
			if err != nil {
				return nil, fault.InFile(err, f.path)
			}
			known[name] = g
			byPartition[scope] = append(byPartition[scope], g)
		}
		g.files = append(g.files, f)
		f.rank = rank(len(g.files))
	}
	return byPartition, nil
}

func (t *loadedTable) newEqualityGroup(ids []int) (*equalityGroup, error) {
	g := &equalityGroup{table: t}
	for _, id := range ids {
		key, err := t.keyFieldWith(id)
		if err != nil {
			return nil, err
		}
		g.fields = append(g.fields, key)
	}
	g.keys.isInteger = len(ids) == 1 && g.fields[0].sqlType.Layout() == types.Ints
	return g, nil
}

// newerThan leaves out the files of the data file's own commit: an upsert deletes a key and adds it again.
func (g *equalityGroup) newerThan(data *dataFile) []*equalityFile {
	at, _ := slices.BinarySearchFunc(g.files, data.sequence, func(f *equalityFile, sequence int64) int {
		if f.sequence <= sequence {
			return -1
		}
		return 1
	})
	return g.files[at:]
}

// touching returns the files that may delete rows of a data file.
func (g *equalityGroup) touching(data *dataFile) (files []*equalityFile) {
	ofData := make([]prune.Bounds, len(g.fields))
	for i, key := range g.fields {
		ofData[i] = g.table.boundsOf(data.entry, key.field, key.isInStruct())
	}
	for _, f := range g.newerThan(data) {
		if slices.EqualFunc(ofData, g.boundsOf(f), mayShareValue) {
			files = append(files, f)
		}
	}
	return files
}

func (g *equalityGroup) boundsOf(f *equalityFile) []prune.Bounds {
	f.boundsOnce.Do(func() {
		// The keys are those that the file stores, whatever its partition is.
		stored := &entry{partition: new(partition), nulls: f.nulls, nans: f.nans, lower: f.lower, upper: f.upper}
		stored.Rows = f.Rows
		for _, key := range g.fields {
			f.bounds = append(f.bounds, g.table.boundsOf(stored, key.field, key.isInStruct()))
		}
	})
	return f.bounds
}

func mayShareValue(a, b prune.Bounds) bool {
	switch {
	case !a.NoNulls && !b.NoNulls:
		return true
	case a.OnlyNulls || b.OnlyNulls:
		return false
	case a.Type == nil || b.Type == nil:
		return true
	default:
		return types.Compare(a.Type, a.Min, b.Max) <= 0 && types.Compare(a.Type, b.Min, a.Max) <= 0
	}
}

// load brings the keys of some files into the set.
func (g *equalityGroup) load(ctx context.Context, files []*equalityFile, hold func(int) error) error {
	var missing []*equalityFile
	var rows int64
	for _, f := range files {
		rows += min(f.Rows, 1<<32) // a damaged count must not overflow the sum
		if !f.isLoaded.Load() {
			missing = append(missing, f)
		}
	}
	if missing == nil {
		return nil
	}
	if err := g.keys.expect(rows, hold); err != nil {
		return err
	}
	workers := storage.Workers(missing[0].path, g.table.reader.threads)
	return work.Each(ctx, len(missing), workers, func(i int) error { return g.loadFile(ctx, missing[i], hold) })
}

func (g *equalityGroup) loadFile(ctx context.Context, f *equalityFile, hold func(int) error) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.isLoaded.Load() {
		return nil
	}
	err := f.Records(ctx, g.table.reader.store, f.path, func(records *table.Records) error {
		if f.Rows == 0 {
			return nil
		}
		columns, err := g.columnsOfDeletes(records.Root)
		if err != nil {
			return err
		}
		records.Wrap(func(tail *format.Tail) *format.Tail { return projection.Tail(tail, nil) })
		keys := make([]*vector.Vector, len(columns))
		return records.Batches(ctx, columns, func(batch []*vector.Vector) error {
			for i, v := range batch {
				keys[i] = promoted(v, g.fields[i].sqlType)
			}
			return g.keys.add(keys, f.rank, hold)
		})
	})
	f.isLoaded.Store(err == nil)
	return err
}

func (g *equalityGroup) columnsOfDeletes(root *format.Column) (columns []*format.Column, _ error) {
	for _, key := range g.fields {
		c, err := key.columnIn(&matcher{table: g.table}, root)
		if err != nil {
			return nil, err
		}
		if c == nil || c.Default != nil {
			return nil, corrupt("the delete file lacks the column %q, which it compares", key.name)
		}
		columns = append(columns, c)
	}
	return columns, nil
}
