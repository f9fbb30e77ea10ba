package projection

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

// viewReader reads the Origin of a column, or the Parent of a constant, and makes the column of it.
type viewReader struct {
	format.ColumnReader
	view      *format.Column
	partition Partition
	stored    vector.Vector
}

func (r *viewReader) Read(v *vector.Vector, first int64, n int, rows []int32) error {
	if err := r.ColumnReader.Read(&r.stored, first, n, rows); err != nil {
		return err
	}
	v.Reset(r.view.Type)
	return r.reshape(v, &r.stored, r.view)
}

func (r *viewReader) reshape(out, in *vector.Vector, view *format.Column) error {
	switch {
	case isConstant(view):
		repeatIn(out, in, r.partition.valueOf(view))
	case view.IsUUID:
		return spellUUIDs(out, in)
	case view.Origin != nil && view.Origin.Unsigned:
		return makeSigned(out, in)
	case view.Origin != nil && view.Type.Layout() == types.Nested:
		return r.reshapeChildren(out, in, view)
	default:
		out.AppendRange(in, 0, in.Len)
		return checkDigits(in, view.Type)
	}
	return nil
}

// checkDigits fails if a file has a number that is too large for the type that its table has.
func checkDigits(in *vector.Vector, to *types.Type) error {
	for i := 0; i < in.Len && to.IsExact() && in.Type.Layout() == to.Layout() && !in.Type.Equal(to); i++ {
		fits := in.IsNull(i) || to.IsInteger() && to.Holds(in.Ints[i]) || to.Kind == types.Decimal && in.Wides[i].HasDigits(to.Precision)
		if !fits {
			return fault.New(fault.ErrValue, "the file has the number %s in a column that the table has as %s", in.AppendText(nil, i), to)
		}
	}
	return nil
}

func (r *viewReader) reshapeChildren(out, in *vector.Vector, view *format.Column) error {
	out.Extend(in.Len)
	out.Nulls = append(out.Nulls[:0], in.Nulls...)
	out.Offsets = append(out.Offsets[:0], in.Offsets...)
	for i, child := range view.Children {
		if child == nil {
			n := in.Len
			if view.Type.Kind != types.Struct {
				n = in.Children[i].Len
			}
			out.Children[i].Fill(view.Type.Fields[i].Type, types.Value{Null: true}, n)
			continue
		}
		source := in
		if !isConstant(child) {
			at := slices.IndexFunc(view.Origin.Children, func(c *format.Column) bool { return c.ID == child.ID })
			source = in.Children[at]
		}
		if err := r.reshape(out.Children[i], source, child); err != nil {
			return err
		}
	}
	return nil
}

const uuidBytes = 16

func spellUUIDs(out, in *vector.Vector) error {
	var text []byte
	for i := range in.Len {
		switch {
		case in.IsNull(i):
			out.AppendNull()
		case len(in.Bytes(i)) != uuidBytes:
			return fault.New(fault.ErrCorrupt, "damaged file: a UUID has %d bytes", len(in.Bytes(i)))
		default:
			text = types.AppendUUID(text[:0], in.Bytes(i))
			out.AppendBytes(text)
		}
	}
	return nil
}

func makeSigned(out, in *vector.Vector) error {
	for i := range in.Len {
		value, fits := signed(in.Value(i), in.Type, out.Type)
		if !fits {
			return fault.New(fault.ErrValue, "the file has the unsigned number %s in a column that the table has as %s", in.AppendText(nil, i), out.Type)
		}
		out.AppendValue(value)
	}
	return nil
}

func signed(v types.Value, from, to *types.Type) (_ types.Value, fits bool) {
	narrow, match := types.Narrow(v, from, to)
	return narrow, v.Null || match == types.MatchOne && to.Holds(narrow.Int)
}

// keepsOrder reports whether the statistics of a view's Origin say anything of the view.
func keepsOrder(view *format.Column) bool {
	return view.Unreadable == nil && !view.IsUUID && view.Type.Layout() != types.Nested
}

// boundsOfView converts those of the Origin of a view that keeps their order.
func boundsOfView(view *format.Column, b prune.Bounds) prune.Bounds {
	if b.Type == nil {
		return b
	}
	if view.Origin.Unsigned {
		var minFits, maxFits bool
		b.Min, minFits = signed(b.Min, b.Type, view.Type)
		b.Max, maxFits = signed(b.Max, b.Type, view.Type)
		if !minFits || !maxFits {
			return prune.Bounds{}
		}
	}
	b.Type = view.Type
	return b
}
