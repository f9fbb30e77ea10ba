package expr

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/hashset"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// rowConversion appends a row of in, which is not NULL, to out. If it fails, it may leave a part of the row there.
type rowConversion func(out, in *vector.Vector, row int) error

func (convert rowConversion) orNull(out, in *vector.Vector, row int) error {
	if in.IsNull(row) {
		out.AppendNull()
		return nil
	}
	return convert(out, in, row)
}

func convertedByRow(e *Expr, to *types.Type, convert rowConversion, try bool, span fault.Span) *Expr {
	name := "cast"
	if try {
		name = "try_cast"
	}
	kernel := func(out *vector.Vector, args []*vector.Vector) error {
		one := new(vector.Vector)
		for row := range args[0].Len {
			one.Reset(to)
			switch err := convert.orNull(one, args[0], row); {
			case err == nil:
				out.AppendRow(one, 0)
			case try:
				out.AppendNull()
			default:
				return err
			}
		}
		return CheckGrowth(out, -args[0].Size())
	}
	return fold(&Expr{Op: OpCall, Name: name, Args: []*Expr{e}, Span: span, Type: to, kernel: kernel})
}

// rowConverter returns nil if there is no such cast.
func rowConverter(from, to *types.Type) rowConversion {
	switch {
	case from.Kind == types.Unknown || from.String() == to.String():
		return func(out, in *vector.Vector, row int) error {
			out.AppendRow(in, row)
			return nil
		}
	case to.IsJSON():
		return toJSON(from)
	case from.IsJSON():
		return fromJSON(to)
	case from.Layout() == types.Nested || to.Layout() == types.Nested:
		return partsConverter(from, to)
	}
	convert := converter(from, to)
	if convert == nil {
		return nil
	}
	return func(out, in *vector.Vector, row int) error {
		value, err := convert(in.Value(row), from, to)
		out.AppendValue(value)
		return err
	}
}

// partsConverter matches the fields of rows by position.
func partsConverter(from, to *types.Type) rowConversion {
	if from.Kind != to.Kind || from.Kind == types.Union || len(from.Fields) != len(to.Fields) {
		return nil
	}
	parts := make([]rowConversion, len(to.Fields))
	for i := range parts {
		if parts[i] = rowConverter(from.Fields[i].Type, to.Fields[i].Type); parts[i] == nil {
			return nil
		}
	}
	return func(out, in *vector.Vector, row int) error {
		first, end := row, row+1
		if to.Kind != types.Struct {
			first, end = in.Offsets[row], in.Offsets[row+1]
		}
		for i, convert := range parts {
			for at := first; at < end; at++ {
				if err := convert.orNull(out.Children[i], in.Children[i], at); err != nil {
					return err
				}
			}
		}
		return EndNested(out)
	}
}

// EndNested ends a row, an array or a map whose parts have been appended. It fails for a map with a key that is NULL or repeated.
func EndNested(out *vector.Vector) error {
	if out.Type.Kind == types.Struct {
		out.Extend(1)
		return nil
	}
	if keys := out.Children[0]; out.Type.Kind == types.Map {
		var seen hashset.Keys
		var key []byte
		for at := out.Offsets[out.Len]; at < keys.Len; at++ {
			if keys.IsNull(at) {
				return fault.New(fault.ErrValue, "the key of a map cannot be NULL")
			}
			key = keys.AppendKey(key[:0], at)
			if _, isNew := seen.Add(key); !isNew {
				return fault.New(fault.ErrValue, "the map would have the key %s twice", fault.Shorten(keys.Literal(at)))
			}
		}
	}
	out.EndRow()
	return nil
}
