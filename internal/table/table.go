package table

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// Table is one listing of a table, made for one statement.
type Table struct {
	Ref
	Snapshot Snapshot
	Keys     []types.Field // the partition columns
	// Partitions and Files are those that the filter kept, in path order. Each file is in a partition.
	Partitions []*Partition
	Files      []*File
	// Deferred, if set, stands in place of Partitions and Files. Subset is set if they came from its Changes.
	Deferred Deferred
	Subset   *Subset
	// Excluded is the number of partitions that the filter ruled out.
	Excluded int
	// IsPrunedByCatalog says that the catalog may have ruled out others, of which nothing is known.
	IsPrunedByCatalog bool
	// Notes are for the user, and do not change an answer.
	Notes []string
	// Kind and State say, for people to read, what decides the table's rows, such as "Iceberg" and a snapshot.
	// They are empty if the table IsPlain.
	Kind, State string
	// IsAsOf says that the statement has named a version, so the table may no longer have these files.
	IsAsOf bool
	// MetadataFile is the file that gives the table its columns and files as they are now, if there is one: an entry file, or the last of a log.
	MetadataFile string
	// Links are the table's folders that are symbolic links.
	Links []string
	// Listings are those that an index may store, if Options.KeepListings asked for them.
	Listings []storage.Listing

	trustsFolders bool
	stored        *storedUse // nil unless it was listed with StoredListings
}

// Schema returns the table's columns. If SchemaNeedsFiles, those must be described.
// A key whose type cannot hold what the files outside its folders store gets another in t.Keys.
func (t *Table) Schema() *Schema { return t.Snapshot.Schema(t) }

// IsPruned reports whether the filter may have left any partition out.
func (t *Table) IsPruned() bool {
	return t.Excluded > 0 || t.IsPrunedByCatalog || t.Deferred != nil && len(t.Keys) > 0
}

// IsPlain reports whether any reader of the table's files gets its rows, with no snapshot or deletes to go by.
func (t *Table) IsPlain() bool { return t.Kind == "" }

// SchemaNeedsFiles is false of a table that can be planned before any of its files is described.
// Declared columns need them too, since a file that does not fit one fails its queries.
func (t *Table) SchemaNeedsFiles() bool { return t.MetadataFile == "" }

// InfersColumns reports whether the table has the columns of its files, so that other partitions may add some.
func (t *Table) InfersColumns() bool { return t.SchemaNeedsFiles() && t.Declared == nil }

// MayRefuse reports whether a described file may have a column that cannot be read.
func (t *Table) MayRefuse(f *File) bool {
	// Metadata can ask for a column in a type that the file does not have.
	return !t.SchemaNeedsFiles() || f.Schema.Root.Encrypted || f.Schema.Root.Unreadable != nil
}

// PathOf returns the full path of one of the table's files.
func (t *Table) PathOf(f *File) string { return storage.PathIn(t.Path, f.Path) }

// Rows returns those of the files for a plan, deleted ones too. Until they are described, their metadata gives them.
// It is the same for a table that is Deferred, so that no index changes a plan. If that cannot be listed, its scan will say why.
func (t *Table) Rows() (rows int64) {
	if t.Deferred != nil {
		rows, isKnown := t.Deferred.Rows()
		if isKnown {
			return rows
		}
		listed, err := t.Deferred.List()
		if err != nil {
			return 0
		}
		t = listed
	}
	for _, f := range t.Files {
		rows += f.estimatedRows()
	}
	return rows
}

// Partition is some files with a value for each partition column.
type Partition struct {
	Path   string // relative to the table, or whole if it lies elsewhere
	Values []types.Value
	// Pairs are the values as they are written.
	Pairs []Pair
	// IsAssigned says that a catalog gives the values, and Path does not spell them. They may change while the files stay.
	IsAssigned bool
	// Dialect is set if a catalog records another for the partition than for its table.
	Dialect *format.Dialect
}

// Pair is a key=value in a partition's name.
type Pair struct {
	Key  int // position among the partition columns
	Text string
	Null bool
}

// Lacks reports whether no folder in the partition's path gives the key at a position.
// Its files may then store that column themselves.
func (p *Partition) Lacks(key int) bool {
	return !slices.ContainsFunc(p.Pairs, func(given Pair) bool { return given.Key == key })
}

// File is a data file.
type File struct {
	// Path is relative to the table, or whole if the file lies elsewhere. It is empty if the table is this file.
	Path string
	storage.Identity
	Partition *Partition
	// Layout is filled in from an index that knows it, or else by Describe.
	Layout
	// Deletes is nil if no row of the file can be deleted.
	Deletes Deletes
	// Entry is what the table's metadata says of the file. Only the kind reads it.
	Entry any
	// Undated says that the time of the last change is not known.
	Undated bool

	counted atomic.Bool
}

// Layout is what planning needs to know from a file's tail.
type Layout struct {
	Schema  *format.Schema
	Stripes []format.StripeInfo
	Stride  int64
	// Restarts, if set, fetches the points at which a compressed text file can be entered. It gives nil if it cannot.
	Restarts func(context.Context) []byte
}

// IsUncounted reports whether the file has only been skimmed.
func (l Layout) IsUncounted() bool {
	return len(l.Stripes) == 1 && l.Stripes[0].Rows == format.Uncounted
}

// estimatedRows is the same whether or not the file has been counted, so that no index changes a plan.
func (f *File) estimatedRows() int64 {
	const storedBytesOfLine = 16
	if f.Schema != nil && f.Schema.MayBeUncounted {
		return f.Size / storedBytesOfLine
	}
	return f.Rows()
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
	pruned := *t
	pruned.Partitions, pruned.Files = nil, nil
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
	return &pruned, nil
}

// NoPartitions is the Filter for a listing that only has to find the table.
func NoPartitions(_ []types.Field, partitions []*Partition, _ bool) ([]bool, error) {
	return make([]bool, len(partitions)), nil
}

// ByPath is the order of a table's files.
func ByPath(a, b *File) int { return strings.Compare(a.Path, b.Path) }

// RepeatsFile reports whether the file at a position is also the one before it, as where two partitions of a catalog share a folder.
func (t *Table) RepeatsFile(i int) bool { return i > 0 && t.Files[i].Path == t.Files[i-1].Path }

// Keeping is for Snapshot.Prune. It returns a table with only some files, whose State says what rules the others out, as in "its log rules".
func (t *Table) Keeping(whatRules string, isKept func(*File) bool) *Table {
	kept := *t
	kept.Files = make([]*File, 0, len(t.Files))
	for _, f := range t.Files {
		if isKept(f) {
			kept.Files = append(kept.Files, f)
		}
	}
	if dropped := len(t.Files) - len(kept.Files); dropped > 0 {
		kept.State += fmt.Sprintf("; %s out %d of %d files", whatRules, dropped, len(t.Files))
	}
	return &kept
}
