package projection

import (
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

// Partition gives, by its field ID, the value that a constant without a Default has in one file.
type Partition func(fieldID int) types.Value

// firstConstantID plus a field ID is the ID of a constant. No file has so many columns.
const firstConstantID = 1 << 24

func isConstant(c *format.Column) bool { return c.ID >= firstConstantID }

// Constant returns a column whose value is its Default, or else that of the file's Partition. It is a field of
// a stored struct, which may be the file's root, and is NULL where that is.
func Constant(stored *format.Column, fieldID int, t *types.Type) *format.Column {
	c := &format.Column{ID: firstConstantID + fieldID, FieldID: fieldID, Type: t}
	if stored.Parent != nil {
		c.Parent, c.Encrypted, c.Unreadable = stored, stored.Encrypted, stored.Unreadable
	}
	return c
}

// valueOf returns a vector whose one row is the value of a constant.
func (p Partition) valueOf(c *format.Column) *vector.Vector {
	if c.Default != nil {
		return c.Default
	}
	value := p(c.FieldID)
	v := vector.New(c.Type)
	v.AppendValue(value)
	return v
}

func (p Partition) boundsOfConstant(c *format.Column) prune.Bounds {
	if c.Type.Layout() == types.Nested {
		return prune.Bounds{}
	}
	if c.Default != nil {
		return ConstantBounds(c.Type, c.Default.Value(0), c.Parent != nil)
	}
	return ConstantBounds(c.Type, p(c.FieldID), c.Parent != nil)
}

// ConstantBounds returns those of a field that has one value wherever its struct, if it is in one, is not NULL.
func ConstantBounds(t *types.Type, value types.Value, isInStruct bool) prune.Bounds {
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
