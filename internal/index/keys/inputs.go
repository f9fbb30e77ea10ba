package keys

import (
	"fmt"
	"slices"
	"strings"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/table"
)

// Inputs is what a key's values in a file are made from. An index holds for a file only while that stays the same.
type Inputs struct {
	// Columns are those to read, with the types to read them in.
	Columns []plan.Column
	// Stored is the column behind the key's first input, or nil.
	Stored *format.Column
	// Type is that of the values, or nil if the file has none.
	Type *types.Type
	// Binding has the versions of the functions and tables that the expression uses, and on further lines
	// the expression, the columns that store its inputs, and how they are read.
	Binding string
}

// InputsIn returns what the key's values in a file are made from.
func (k *Key) InputsIn(schema *table.Schema, f *table.File) Inputs {
	if k.SpansColumns() {
		return k.columnsIn(schema, f)
	}
	in := Inputs{Columns: k.Inputs, Stored: k.Inputs[0].StoredIn(schema, f)}
	switch {
	case k.IsStoredValue && in.Stored == nil:
	case k.IsStoredValue && k.Inputs[0].FitOf(in.Stored) == types.Widened:
		in.Type = in.Stored.Type
		in.Columns = slices.Clone(k.Inputs)
		in.Columns[0].Type = in.Type
		in.Binding = expr.Column(0, "", in.Type, fault.Span{}).Versions()
	default:
		in.Type = k.Type()
		in.Binding = k.Expr.Versions() + "\n" + k.Expr.Fingerprint()
		for _, input := range k.Inputs {
			in.Binding += "\n" + describe(input, input.StoredIn(schema, f))
			if input.Kind == plan.PartitionKey && f.Partition.IsAssigned {
				in.Binding += fmt.Sprintf(" %q", fmt.Sprint(f.Partition.Values[input.Position]))
			}
		}
	}
	for _, input := range k.Inputs {
		in.Binding += readings(input.StoredIn(schema, f))
	}
	return in
}

// readings has a line for each rule by which a column, or one in it, is read.
func readings(stored *format.Column) (lines string) {
	if stored == nil {
		return ""
	}
	if stored.Reading != "" {
		lines = "\n" + stored.Reading
	}
	for _, child := range stored.Children {
		lines += readings(child)
	}
	return lines
}

func describe(input plan.Column, stored *format.Column) string {
	switch {
	case stored != nil && stored.Origin != nil:
		// Fields may swap their names and places.
		text := fmt.Sprint(stored.ID, " ", stored.Type)
		for _, child := range stored.Children {
			text += " (" + describe(input, child) + ")"
		}
		return text
	case stored != nil:
		return fmt.Sprint(stored.ID, " ", stored.Type)
	case !input.Declared:
		return "constant"
	case input.Kind == plan.Stored:
		// One declaration may leave a column NULL, and the next make it a partition key of the same type.
		return "null"
	default:
		return "folder"
	}
}

// ColumnID returns the number by which an index knows Stored.
func (in Inputs) ColumnID() int {
	if in.Stored == nil {
		return hindex.NoColumn
	}
	return in.Stored.ID
}

// Made reports whether the keys of a record were made from these inputs.
func (in Inputs) Made(record *hindex.File) bool {
	return record.Column == in.ColumnID() && record.Binding == in.Binding
}

// DiffersInTypes reports whether a record was made with the same versions, but of an expression with other types.
// An update may not change that, since a query of some partitions takes their types.
func (in Inputs) DiffersInTypes(record *hindex.File) bool {
	ours, theirs := strings.SplitN(in.Binding, "\n", 3), strings.SplitN(record.Binding, "\n", 3)
	return len(ours) == 3 && len(theirs) == 3 && ours[0] == theirs[0] && ours[1] != theirs[1]
}
