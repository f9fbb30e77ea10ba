package lookup

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/index/keys"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/table"
)

// typedFiles are the files of an index whose values have one type, and so share their keys.
type typedFiles struct {
	stored  *types.Type // nil for files that lack the column
	files   []*hindex.File
	rows    int64
	stripes int
}

// coverage is how an index fits the files of a table. Statements may share one, so its slices are not changed.
type coverage struct {
	// records has, for each of the table's files, what the index knows of it, if that can be trusted.
	records   []*hindex.File
	byType    []*typedFiles
	typeOf    []*typedFiles // for each of the table's files
	uncovered []int         // the positions of the files without a record
	stale     []*table.File // those of them that it should cover
	retyped   int           // the files whose keys were made with other types
}

// coverageKey needs no generation, since a table is cached for one version of the registry.
type coverageKey struct {
	index            string
	isOfOtherColumns bool
}

// EachWithRecords calls visit for each of the table's files with the records of an index that have its path.
func EachWithRecords(t *table.Table, indexed []*hindex.File, visit func(i int, records []*hindex.File)) {
	byPath := func(record *hindex.File, path string) int { return strings.Compare(record.Path, path) }
	for i, f := range t.Files {
		if len(indexed) > 0 && indexed[0].Path != f.Path {
			at, _ := slices.BinarySearchFunc(indexed, f.Path, byPath)
			indexed = indexed[at:]
		}
		n := 0
		for n < len(indexed) && indexed[n].Path == f.Path {
			n++
		}
		visit(i, indexed[:n])
		indexed = indexed[n:]
	}
}

// IsCurrent reports whether a record of an index describes a file as it is now.
func IsCurrent(d *hindex.Definition, record *hindex.File, f *table.File) bool {
	return d.IsUnchanged(record, f.Identity) && record.Stride == f.Stride && slices.Equal(record.Stripes, f.Stripes)
}

// InputsOf returns a function that gives the inputs of a key in each file of a table.
func InputsOf(key *keys.Key, schema *table.Schema) func(*table.File) keys.Inputs {
	// Neighbouring files mostly share a schema. Whether one stores a partition key depends on its folders too.
	var last *table.File
	var inputs keys.Inputs
	hasPartitionKey := slices.ContainsFunc(key.Inputs, func(c plan.Column) bool { return c.Kind != plan.Stored })
	return func(f *table.File) keys.Inputs {
		if last == nil || !schema.SharesColumns(f, last) || hasPartitionKey && f.Partition != last.Partition {
			last, inputs = f, key.InputsIn(schema, f)
		}
		return inputs
	}
}

// cover finds the files for which the index can be trusted: those that have not changed,
// and in which its key still means what was indexed.
// isOfOtherColumns says that it was made for another table of the same folder, so that no update would help this one.
func (use *indexUse) cover(node *plan.Scan, isOfOtherColumns bool) {
	t, inputsIn := node.Table, InputsOf(use.key.Key, node.Schema)
	use.records = make([]*hindex.File, len(t.Files))
	use.typeOf = make([]*typedFiles, len(t.Files))
	var sameType *typedFiles
	EachWithRecords(t, use.index.Files, func(i int, records []*hindex.File) {
		f := t.Files[i]
		inputs := inputsIn(f)
		switch isCurrent := len(records) > 0 && IsCurrent(&use.Definition, records[0], f); {
		case isCurrent && inputs.Made(records[0]):
		case isCurrent && (isOfOtherColumns || inputs.DiffersInTypes(records[0]) || use.key.SpansColumns() && t.IsPruned() && t.InfersColumns()):
			use.retyped++
			use.uncovered = append(use.uncovered, i)
			return
		case t.RepeatsFile(i):
			use.uncovered = append(use.uncovered, i)
			return
		default:
			use.stale = append(use.stale, f)
			use.uncovered = append(use.uncovered, i)
			return
		}
		if sameType == nil || sameType.stored != inputs.Type {
			sameType = use.filesStoring(inputs.Type)
		}
		use.records[i] = records[0]
		use.typeOf[i] = sameType
		sameType.files = append(sameType.files, records[0])
		sameType.rows += f.Rows()
		sameType.stripes += len(f.Stripes)
	})
	if len(use.stale) > 0 {
		use.dropOutOfScope(t)
	}
}

// dropOutOfScope leaves in stale only the files that the index is meant to cover.
func (use *indexUse) dropOutOfScope(t *table.Table) {
	inScope, err := t.Pruned(ScopeFilter(use.Scope, nil))
	if err != nil {
		return // every file counts, and UPDATE INDEX says why the scope no longer fits
	}
	isInScope := make(map[*table.Partition]bool, len(inScope.Partitions))
	for _, partition := range inScope.Partitions {
		isInScope[partition] = true
	}
	use.stale = slices.DeleteFunc(use.stale, func(f *table.File) bool { return !isInScope[f.Partition] })
}

func (use *indexUse) filesStoring(t *types.Type) *typedFiles {
	for _, known := range use.byType {
		if known.stored == t || known.stored != nil && t != nil && known.stored.Equal(t) {
			return known
		}
	}
	files := &typedFiles{stored: t}
	use.byType = append(use.byType, files)
	return files
}
