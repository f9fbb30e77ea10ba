package iceberg

import (
	"fmt"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/table/projection"
)

func partitionColumn(stored *format.Column, f *field) *format.Column {
	if f.sqlType.Kind == types.Unknown {
		return projection.Unreadable(stored, f.sqlType, unknownType(f))
	}
	return projection.Constant(stored, f.id, f.sqlType)
}

// defaultColumn returns nil if the default is NULL.
func defaultColumn(stored *format.Column, f *field) *format.Column {
	if isNull(f.initial) {
		return nil
	}
	value, err := f.initialDefault()
	if err != nil {
		return projection.Unreadable(stored, f.sqlType, fmt.Errorf("in the initial default of %q, %w", f.name, err))
	}
	return columnHolding(value, stored, f)
}

func columnHolding(value *vector.Vector, stored *format.Column, f *field) *format.Column {
	if value.IsNull(0) {
		return nil
	}
	c := projection.Constant(stored, f.id, f.sqlType)
	c.Default, c.Reading = value, fmt.Sprintf("default %q", value.AppendText(nil, 0))
	if f.sqlType.Kind == types.Struct {
		for i, child := range f.children {
			c.Children = append(c.Children, columnHolding(value.Children[i], stored, child))
		}
	}
	return c
}
