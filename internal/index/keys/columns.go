package keys

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/table"
)

// The key of a kind that SpansColumns has no Expr. Each file gives the values of those inputs that it stores and that
// can be read. So a column that comes later leaves the records of the earlier files as they are.

// SpansColumns reports whether the key is such a one.
func (k *Key) SpansColumns() bool { return k.Expr == nil }

// CheckForm fails for a key that is written as only another kind takes it.
func CheckForm(kind index.Kind, syntax *parse.Expr) error {
	switch {
	case syntax.IsColumnList() && !kind.SpansColumns():
		return fault.At(syntax.Span, fault.ErrUnsupported, "an index on several columns is not supported for the type %s; USING token takes them", kind.Name())
	case !syntax.IsColumnList() && syntax.Kind != parse.Column && kind.SpansColumns():
		return fault.At(syntax.Span, fault.ErrUnsupported, "an index of the type %s takes columns or *, and no expression", kind.Name())
	default:
		return nil
	}
}

func bindColumns(d *hindex.Definition, syntax *parse.Expr, t *table.Table, schema *table.Schema) (*Key, error) {
	k := &Key{definition: d, kind: index.KindOf(d)}
	if d.Expression == hindex.AllColumns {
		for i, column := range plan.ColumnsOf(t, schema)[:len(schema.Columns)] {
			if schema.Clashes[i] == nil && k.kind.CanIndex(column.Type) {
				k.Inputs = append(k.Inputs, column)
			}
		}
		return k, nil
	}
	for _, column := range syntax.KeyParts() {
		_, inputs, err := plan.BindKey(column, t, schema, false)
		if err != nil {
			return nil, err
		}
		if !k.kind.CanIndex(inputs[0].Type) {
			return nil, k.errType(column.Span, "column", column.Path.String(), inputs[0].Type)
		}
		k.Inputs = append(k.Inputs, inputs[0])
	}
	return k, nil
}

func (k *Key) spannedIn(node *plan.Scan) (positions []int) {
	byColumn := map[int][]plan.Column{}
	for _, input := range k.Inputs {
		byColumn[input.Position] = append(byColumn[input.Position], input)
	}
	for position, column := range node.Columns {
		if slices.ContainsFunc(byColumn[column.Position], func(input plan.Column) bool { return input.Holds(column) }) {
			positions = append(positions, position)
		}
	}
	return positions
}

func (k *Key) columnsIn(schema *table.Schema, f *table.File) (in Inputs) {
	for _, input := range k.Inputs {
		in.Columns = appendReadable(in.Columns, input, schema, f)
	}
	var lines []string
	for _, column := range in.Columns {
		stored := column.StoredIn(schema, f)
		if in.Stored == nil || stored.ID < in.Stored.ID {
			in.Stored, in.Type = stored, types.Of(types.Unknown)
		}
		line := expr.Column(0, "", column.Type, fault.Span{}).Versions() + leavesOf(stored, column.Type)
		if stored.Text != nil {
			line += fmt.Sprintf(" %q", strings.ToLower(column.Name))
		}
		lines = append(lines, line+strings.ReplaceAll(readings(stored), "\n", " "))
	}
	slices.Sort(lines)
	in.Binding = strings.Join(lines, ";")
	return in
}

// appendReadable takes the other fields of a struct that has one which cannot be read, since a query may.
func appendReadable(columns []plan.Column, column plan.Column, schema *table.Schema, f *table.File) []plan.Column {
	stored := column.StoredIn(schema, f)
	switch {
	case stored == nil:
	case stored.Refusal(column.Name) == nil:
		columns = append(columns, column)
	case column.Type.Kind == types.Struct:
		for _, field := range column.Type.Fields {
			part := column
			part.Name, part.Type, part.Fields = column.Name+"."+field.Name, field.Type, append(slices.Clip(column.Fields), field.Name)
			columns = appendReadable(columns, part, schema, f)
		}
	}
	return columns
}

// leavesOf describes what is stored of a column, and the types in which it is read. It has no names, since those can change.
func leavesOf(stored *format.Column, read *types.Type) (text string) {
	if len(stored.Children) == 0 || stored.Type.Kind != read.Kind || len(stored.Children) != len(stored.Type.Fields) {
		return fmt.Sprintf("(%d %s as %s)", stored.ID, stored.Type, read)
	}
	leaves := make([]string, len(stored.Children))
	for at, child := range stored.Children {
		field := at
		if read.Kind == types.Struct {
			field = types.FindField(read.Fields, stored.Type.Fields[at].Name)
		}
		if child != nil && field >= 0 && field < len(read.Fields) {
			leaves[at] = leavesOf(child, read.Fields[field].Type)
		}
	}
	slices.SortFunc(leaves, cmp.Compare)
	return strings.Join(leaves, "")
}
