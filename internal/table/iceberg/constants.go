package iceberg

import (
	"fmt"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

// A constant is a column whose value the metadata gives: its Default, or else the file's identity partition.
// One that is a field of a stored struct has that as its Parent, and is NULL where that is.

// firstConstantID plus a field ID is the ID of a constant. No file has so many columns.
const firstConstantID = 1 << 24

func isConstant(c *format.Column) bool { return c.ID >= firstConstantID }

// constantIn returns a constant for a field of a stored struct, which may be the file's root.
func constantIn(stored *format.Column, f *field) *format.Column {
	c := &format.Column{ID: firstConstantID + f.id, FieldID: f.id, Type: f.sqlType}
	if stored.Parent != nil {
		c.Parent, c.Encrypted, c.Unreadable = stored, stored.Encrypted, stored.Unreadable
	}
	return c
}

func partitionColumn(stored *format.Column, f *field) *format.Column {
	if f.sqlType.Kind == types.Unknown {
		return unreadable(f, stored, unknownType(f))
	}
	return constantIn(stored, f)
}

// defaultColumn returns nil if the default is NULL.
func defaultColumn(stored *format.Column, f *field) *format.Column {
	if isNull(f.initial) {
		return nil
	}
	value, err := f.initialDefault()
	if err != nil {
		return unreadable(f, stored, fmt.Errorf("in the initial default of %q, %w", f.name, err))
	}
	return columnHolding(value, stored, f)
}

func columnHolding(value *vector.Vector, stored *format.Column, f *field) *format.Column {
	if value.IsNull(0) {
		return nil
	}
	c := constantIn(stored, f)
	c.Default, c.Reading = value, fmt.Sprintf("default %q", value.AppendText(nil, 0))
	if f.sqlType.Kind == types.Struct {
		for i, child := range f.children {
			c.Children = append(c.Children, columnHolding(value.Children[i], stored, child))
		}
	}
	return c
}

// valueOf returns a vector whose one row is the value of a constant.
func (p *partition) valueOf(c *format.Column) *vector.Vector {
	if c.Default != nil {
		return c.Default
	}
	value, _ := p.identityValue(c.FieldID)
	v := vector.New(c.Type)
	v.AppendValue(value)
	return v
}

func (p *partition) boundsOfConstant(c *format.Column) prune.Bounds {
	if c.Type.Layout() == types.Nested {
		return prune.Bounds{}
	}
	value, _ := p.identityValue(c.FieldID)
	if c.Default != nil {
		value = c.Default.Value(0)
	}
	return constantBounds(c.Type, value, c.Parent != nil)
}

func constantBounds(t *types.Type, value types.Value, isInStruct bool) prune.Bounds {
	bounds := prune.Exactly(t, value)
	bounds.NoNulls = bounds.NoNulls && !isInStruct
	return bounds
}

// constantReader reads a constant that has no Parent.
type constantReader struct{ value *vector.Vector }

func (r constantReader) Read(v *vector.Vector, _ int64, n int, rows []int32) error {
	if rows != nil {
		n = len(rows)
	}
	t := r.value.Type
	if t.Layout() != types.Nested {
		v.Fill(t, r.value.Value(0), n)
		return nil
	}
	v.Reset(t)
	for range n {
		v.AppendRow(r.value, 0)
	}
	return nil
}

func (constantReader) Approach(int64) error { return nil }

// repeatIn adds a value to out for each row of a struct, and NULL where that is NULL.
func repeatIn(out, parent, value *vector.Vector) {
	for i := range parent.Len {
		if parent.IsNull(i) {
			out.AppendNull()
		} else {
			out.AppendRow(value, 0)
		}
	}
}
