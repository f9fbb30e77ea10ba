package iceberg

import (
	"context"
	"slices"

	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
	"github.com/minisql/minisql/internal/table/deletionvector"
)

// deleteFiles are those of a snapshot, by their sort.
type deleteFiles struct {
	positions  []*positionFile
	equalities []*equalityFile
	vectors    map[string][]vectorBlob // by the recorded path of the data file
}

// vectorBlob is a deletion vector in the Puffin file at path.
type vectorBlob struct {
	*entry
	path string
}

func (d *deleteFiles) add(e *entry, path string, store storage.Store) {
	switch {
	case e.content == contentEqualityDeletes:
		d.equalities = append(d.equalities, &equalityFile{entry: e, path: path})
	case e.blob != nil:
		d.vectors[e.referenced] = append(d.vectors[e.referenced], vectorBlob{e, path})
	default:
		d.positions = append(d.positions, newPositionFile(e, path, store))
	}
}

// assignDeletes gives each data file the deletes that apply to it. It reads none of them.
func (t *loadedTable) assignDeletes(files *deleteFiles) error {
	positions := newPositionIndex(files.positions, t.Files, t.metadata.Location)
	groups, err := t.groupEqualityFiles(files.equalities)
	if err != nil {
		return err
	}
	for _, f := range t.Files {
		vector, err := t.vectorOf(f, files.vectors[f.recordedPath])
		if err != nil {
			return err
		}
		// A vector has all that the position delete files say of its data file.
		if vector != nil {
			f.Deletes = append(f.Deletes, vector)
		} else if byPosition := positions.of(f.entry); byPosition != nil {
			f.Deletes = append(f.Deletes, byPosition)
		}
		for _, g := range slices.Concat(groups[everyPartition], groups[f.partition.key]) {
			if byKey := g.deletesOf(f); byKey != nil {
				f.Deletes = append(f.Deletes, byKey)
			}
		}
	}
	return nil
}

// vectorOf returns the one that applies among the vectors that name a data file, or nil.
func (t *loadedTable) vectorOf(f *dataFile, blobs []vectorBlob) (vector *deletionvector.Vector, _ error) {
	for _, b := range blobs {
		if b.sequence < f.sequence {
			continue
		}
		if vector != nil {
			return nil, corrupt("the file %s has two deletion vectors, in %s and %s", f.Path, vector.Path, b.path)
		}
		vector = &deletionvector.Vector{Store: t.reader.store, Path: b.path, Range: *b.blob, Cardinality: b.Rows, Rows: f.Rows}
	}
	return vector, nil
}

// allDeletes are the rows that any of several deletes name.
type allDeletes []table.Deletes

// Among implements table.Deletes.
func (all allDeletes) Among(ctx context.Context, rows table.StripeRows) (deleted []int64, _ error) {
	for _, deletes := range all {
		more, err := deletes.Among(ctx, rows)
		if err != nil {
			return nil, err
		}
		deleted = union(deleted, more)
	}
	return deleted, nil
}

// union merges two lists that are ascending and distinct into another.
func union(a, b []int64) []int64 {
	if len(a) == 0 {
		return b
	}
	if len(b) == 0 {
		return a
	}
	merged := make([]int64, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		least := min(a[0], b[0])
		merged = append(merged, least)
		if a[0] == least {
			a = a[1:]
		}
		if b[0] == least {
			b = b[1:]
		}
	}
	return append(append(merged, a...), b...)
}
