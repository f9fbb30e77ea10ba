package catalog

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table/iceberg"
)

// Table is one listing of a table, made for one statement.
type Table struct {
	Location
	Keys []types.Field // the partition columns
	// Partitions and Files are those that the filter kept, in path order.
	Partitions []*Partition
	Files      []*File
	// Excluded is the number of partition folders that the filter ruled out.
	Excluded int
	// Snapshot is nil for a plain folder.
	Snapshot *Snapshot
	// Listings are those that an index may record, if the table was listed under Recording.
	Listings []storage.Listing

	recall *recall // nil unless it was listed with a record
}

// Partition is a folder with a value for each partition column.
type Partition struct {
	Path   string // relative to the table
	Values []types.Value

	pairs    []pair
	excluded bool
	hasFiles bool
}

// File is a data file.
type File struct {
	Path string // relative to the table; empty if the table is this file
	storage.Identity
	Partition *Partition
	// Layout is filled in from an index that knows it, or else by Describe.
	Layout
	// Deletes is nil if no row of the file can be deleted.
	Deletes Deletes

	iceberg *iceberg.DataFile
	counted atomic.Bool
}

// Layout is what planning needs to know from a file's tail.
type Layout struct {
	Schema  *format.Schema
	Stripes []format.StripeInfo
	Stride  int64
}

// Rows returns the number of rows in the file.
func (l Layout) Rows() (rows int64) {
	for _, stripe := range l.Stripes {
		rows += stripe.Rows
	}
	return rows
}

// Filter picks partitions by the values of some or, if final, all partition columns.
// Before it is final, it must keep every partition that the other columns could make match.
type Filter func(keys []types.Field, partitions []*Partition, final bool) (keep []bool, err error)

// Pruned returns a table with only the partitions that filter keeps.
func (t *Table) Pruned(filter Filter) (*Table, error) {
	if filter == nil {
		return t, nil
	}
	keep, err := filter(t.Keys, t.Partitions, true)
	if err != nil || !slices.Contains(keep, false) {
		return t, err
	}
	pruned := &Table{Location: t.Location, Keys: t.Keys, Excluded: t.Excluded, Snapshot: t.Snapshot, Listings: t.Listings, recall: t.recall}
	kept := map[*Partition]bool{}
	for i, partition := range t.Partitions {
		kept[partition] = keep[i]
		if keep[i] {
			pruned.Partitions = append(pruned.Partitions, partition)
		} else {
			pruned.Excluded++
		}
	}
	for _, file := range t.Files {
		if kept[file.Partition] {
			pruned.Files = append(pruned.Files, file)
		}
	}
	return pruned, nil
}

func byPath(a, b *File) int { return strings.Compare(a.Path, b.Path) }
