package words

import (
	"encoding/hex"
	"math"
	"strings"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// valueAs reads what a user typed as a value of a type that is neither text nor nested, unless that would change it.
func valueAs(typed string, t *types.Type) (_ types.Value, canHold bool) {
	switch {
	case t.Kind == types.Binary:
		// As output shows it, or as a UUID.
		raw, err := hex.DecodeString(strings.ReplaceAll(strings.TrimPrefix(strings.ToLower(typed), "0x"), "-", ""))
		return types.Value{Text: string(raw)}, err == nil && len(raw) > 0
	case t.Kind == types.Boolean:
		isTrue := strings.EqualFold(typed, "true")
		return types.Value{Int: types.Bool(isTrue)}, isTrue || strings.EqualFold(typed, "false")
	case t.IsExact():
		x, written, isNumber := types.ParseDecimal(typed)
		if !isNumber {
			return types.Value{}, false
		}
		v, match := types.Narrow(types.Value{Wide: x}, written, t)
		return v, match == types.MatchOne
	case t.IsFloat():
		v, err := types.Parse(typed, t)
		return v, err == nil && !math.IsNaN(v.Float) && !math.IsInf(v.Float, 0)
	case t.IsTime():
		v, err := types.Parse(typed, t)
		return v, err == nil
	default:
		return types.Value{}, false
	}
}

// scalars are the values of a Set that one type can hold.
type scalars struct {
	values []types.Value
	// Each has, for a value of the type, the positions of those in the Set that stand for it.
	byNumber map[types.Int128][]int32
	byBytes  map[string][]int32
}

func newScalars(typed []string, t *types.Type) *scalars {
	s := &scalars{byNumber: map[types.Int128][]int32{}, byBytes: map[string][]int32{}}
	one := new(vector.Vector)
	for position, text := range typed {
		value, canHold := valueAs(text, t)
		if !canHold {
			continue
		}
		s.values = append(s.values, value)
		if t.Kind == types.Binary {
			s.byBytes[value.Text] = append(s.byBytes[value.Text], int32(position))
			continue
		}
		one.Reset(t)
		one.AppendValue(value)
		number := numberAt(one, 0)
		s.byNumber[number] = append(s.byNumber[number], int32(position))
	}
	return s
}

// numberAt is the same for values that are equal.
func numberAt(v *vector.Vector, row int) types.Int128 {
	switch v.Type.Layout() {
	case types.Floats:
		return types.Int128{Lo: types.FloatKey(v.Floats[row])}
	case types.Wides:
		return v.WideKey(row)
	default:
		return types.Wide(v.Ints[row])
	}
}

func (s *scalars) appendMatches(matches []Match, v *vector.Vector) []Match {
	if len(s.values) == 0 {
		return matches
	}
	for row := range v.Len {
		var positions []int32
		if v.Type.Kind == types.Binary {
			positions = s.byBytes[string(v.Bytes(row))]
		} else {
			positions = s.byNumber[numberAt(v, row)]
		}
		for _, position := range positions {
			matches = append(matches, Match{int32(row), position})
		}
	}
	return matches
}
