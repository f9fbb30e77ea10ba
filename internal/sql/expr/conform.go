package expr

import (
	"math"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Conform fills the empty vector out with the stored values of in, as its declared type. Their fit is not types.Unfit.
func Conform(out, in *vector.Vector) error {
	stored, declared := in.Type, out.Type
	fit := types.FitOf(stored, declared)
	switch {
	case fit == types.Widened:
		return Widen(out, in)
	case declared.Layout() == types.Nested:
		return convertParts(out, in, Conform)
	case fit == types.Checked && isPlainlyWithin(in, declared):
		out.AppendRange(in, 0, in.Len)
		return nil
	}
	for i := range in.Len {
		if in.IsNull(i) {
			out.AppendNull()
			continue
		}
		value, from := in.Value(i), stored
		if stored.IsNumber() && declared.IsText() {
			value, from = types.Value{Text: hiveText(value, stored)}, types.Of(types.Varchar)
		}
		value, err := types.Conform(value, from, declared)
		if err != nil {
			return err
		}
		out.AppendValue(value)
	}
	return nil
}

// isPlainlyWithin spares the usual narrower declarations, such as varchar(20) or integer, a copy of each value.
func isPlainlyWithin(in *vector.Vector, declared *types.Type) bool {
	if !declared.IsText() && !declared.IsInteger() {
		return false
	}
	for i := range in.Len {
		switch {
		case in.IsNull(i):
		case declared.IsText() && !declared.HoldsText(len(in.Bytes(i))), declared.IsInteger() && !declared.Holds(in.Ints[i]):
			return false
		}
	}
	return true
}

// hiveText writes a number as Java does, which gives a float an exponent outside these bounds.
func hiveText(v types.Value, t *types.Type) string {
	const least, most = 1e-3, 1e7
	size := math.Abs(v.Float)
	if t.IsFloat() && size != 0 && !math.IsInf(size, 0) && (size < least || size >= most) {
		return string(scientific(v.Float, t.FloatBits()))
	}
	return string(types.AppendText(nil, t, v))
}
