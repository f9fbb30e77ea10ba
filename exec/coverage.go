package exec

import (
	"slices"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/orc"
	"github.com/minisql/minisql/internal/plan"
	"github.com/minisql/minisql/internal/types"
)

type typedFiles struct {
	stored  *types.Type // nil for files that lack the column
	files   []*hindex.File
	rows    int64
	stripes int
}

// cover finds the files for which the index can be trusted: those that have not changed,
// and in which its column's name still means the column that was indexed.
func (r *run) cover(scan *plan.Scan, use *indexUse) {
	t, column := scan.Table, scan.Columns[use.column]
	use.records, use.typeOf = make([]*hindex.File, len(t.Files)), make([]*typedFiles, len(t.Files))
	var schema *orc.Schema
	var stored *orc.Column
	var sameType *typedFiles
	eachMatch(t, use.index.Files, func(i int, records []*hindex.File) {
		f := t.Files[i]
		if f.Schema != schema {
			schema, stored, sameType = f.Schema, scan.Schema.Stored(f.Schema, column.Position, column.Fields), nil
		}
		if len(records) == 0 || !covers(records[0], f, stored) {
			use.unindexed = append(use.unindexed, i)
			return
		}
		if sameType == nil {
			sameType = use.filesStoring(stored)
		}
		use.records[i], use.typeOf[i] = records[0], sameType
		sameType.files, sameType.rows = append(sameType.files, records[0]), sameType.rows+f.Rows()
		sameType.stripes += len(f.Stripes)
	})
	if len(use.unindexed) == 0 {
		return
	}
	// If the scope no longer fits the table, every file counts, and UPDATE INDEX says why.
	if inScope, err := t.Pruned(scopeFilter(use.Scope, nil)); err == nil {
		partitions := setOf(inScope.Partitions)
		use.unindexed = slices.DeleteFunc(use.unindexed, func(i int) bool { return !partitions[t.Files[i].Partition] })
	}
}

func covers(record *hindex.File, f *catalog.File, stored *orc.Column) bool {
	return record.Same(f.Identity) && record.Column == idOf(stored) && record.Stride == f.Stride && slices.Equal(record.Stripes, f.Stripes)
}

func idOf(column *orc.Column) int {
	if column == nil {
		return hindex.NoColumn
	}
	return column.ID
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

func (use *indexUse) filesStoring(column *orc.Column) *typedFiles {
	files := new(typedFiles)
	if column != nil {
		files.stored = column.Type
	}
	for _, known := range use.byType {
		if known.stored == files.stored || known.stored != nil && files.stored != nil && known.stored.Equal(files.stored) {
			return known
		}
	}
	use.byType = append(use.byType, files)
	return files
}
