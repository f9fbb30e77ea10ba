package hivetable

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/table"
)

func (t *Table) declaration() (_ *table.Declaration, err error) {
	d := &table.Declaration{Matching: t.matching()}
	d.Columns, err = parseColumns(t.Columns)
	if err == nil {
		d.Keys, err = parseColumns(t.Keys)
	}
	if err == nil && t.hasSparkSchema() {
		err = t.applySparkSchema(d)
	}
	if err != nil {
		return nil, err
	}
	// A crawler may record a key among the columns as well.
	d.Columns = slices.DeleteFunc(d.Columns, func(column types.Field) bool { return types.FindField(d.Keys, column.Name) >= 0 })
	if len(d.Columns) == 0 {
		return nil, unsupported("its catalog records no columns")
	}
	for _, key := range d.Keys {
		if key.Type.Layout() == types.Nested || key.Type.Kind == types.Unknown || key.Type.IsInterval() {
			return nil, unsupported("its partition key %q has the type %s", key.Name, key.Type)
		}
	}
	return d, nil
}

func parseColumns(columns []Column) (_ []types.Field, err error) {
	fields := make([]types.Field, len(columns))
	for i, column := range columns {
		fields[i].Name = column.Name
		fields[i].Type, err = parseType(column.Type)
		if err != nil {
			return nil, unsupported("its column %q has the type %s, %v", column.Name, fault.Shorten(column.Type), err)
		}
	}
	return fields, nil
}
