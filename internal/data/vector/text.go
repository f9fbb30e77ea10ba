package vector

import (
	"encoding/hex"
	"math"
	"strconv"

	"github.com/minisql/minisql/internal/base/jsontext"
	"github.com/minisql/minisql/internal/data/types"
)

// AppendText appends row i, which is not NULL, as output shows it. A nested value is JSON.
func (v *Vector) AppendText(dst []byte, i int) []byte {
	switch {
	case v.Type.IsText():
		return append(dst, v.Bytes(i)...)
	case v.Type.Kind == types.Binary:
		return hex.AppendEncode(dst, v.Bytes(i))
	case v.Type.Layout() == types.Nested:
		return v.appendJSON(dst, i)
	default:
		return types.AppendText(dst, v.Type, v.Value(i))
	}
}

// AppendTexts is AppendText for a row from from on for each of ends, which gets the length of dst after it. A NULL has no text.
func (v *Vector) AppendTexts(dst []byte, ends []int, from int) []byte {
	t := v.Type
	isInteger, isText, isFloat := t.IsInteger(), t.IsText(), t.IsFloat()
	for i := range ends {
		row := from + i
		switch {
		case v.IsNull(row):
		case isInteger:
			dst = types.AppendInt(dst, v.Ints[row])
		case isText:
			dst = append(dst, v.Bytes(row)...)
		case isFloat:
			dst = types.AppendFloat(dst, v.Floats[row], t.FloatBits())
		case t.Kind == types.Decimal:
			dst = types.AppendDecimal(dst, v.Wides[row], t.Scale)
		case t.Kind == types.Date:
			dst = types.AppendDate(dst, v.Ints[row])
		case t.Kind == types.Timestamp:
			dst = types.AppendTimestamp(dst, v.Wides[row])
		case t.Kind == types.Boolean:
			dst = appendBoolean(dst, v.Ints[row])
		default:
			dst = v.AppendText(dst, row)
		}
		ends[i] = len(dst)
	}
	return dst
}

// appendBoolean has no branch on the value, which a processor could not predict.
func appendBoolean(dst []byte, value int64) []byte {
	isTrue := types.Bool(value != 0)
	texts := [2][5]byte{{'f', 'a', 'l', 's', 'e'}, {'t', 'r', 'u', 'e'}}
	text := &texts[isTrue&1]
	dst = append(dst, text[0], text[1], text[2], text[3], text[4])
	return dst[:len(dst)-int(isTrue)]
}

func (v *Vector) appendJSON(dst []byte, i int) []byte {
	switch t := v.Type; {
	case v.IsNull(i):
		return append(dst, "null"...)
	case t.Kind == types.Struct:
		dst = append(dst, '{')
		for c, child := range v.Children {
			dst = jsontext.AppendString(separate(dst, c), []byte(t.Fields[c].Name))
			dst = child.appendJSON(append(dst, ':'), i)
		}
		return append(dst, '}')
	case t.Kind == types.Union:
		dst = strconv.AppendInt(append(dst, `{"tag":`...), v.Ints[i], 10)
		return append(v.Children[v.Ints[i]].appendJSON(append(dst, `,"value":`...), i), '}')
	case t.Kind == types.List || t.Kind == types.Map:
		dst = append(dst, '[')
		for row := v.Offsets[i]; row < v.Offsets[i+1]; row++ {
			dst = v.appendElement(separate(dst, row-v.Offsets[i]), row)
		}
		return append(dst, ']')
	case t.IsText():
		return jsontext.AppendString(dst, v.Bytes(i))
	case t.Kind == types.Boolean, t.IsExact(), t.IsFloat() && !math.IsNaN(v.Floats[i]) && !math.IsInf(v.Floats[i], 0):
		return v.AppendText(dst, i)
	default:
		return append(v.AppendText(append(dst, '"'), i), '"')
	}
}

func (v *Vector) appendElement(dst []byte, row int) []byte {
	if v.Type.Kind == types.List {
		return v.Children[0].appendJSON(dst, row)
	}
	dst = v.Children[0].appendJSON(append(dst, `{"key":`...), row)
	return append(v.Children[1].appendJSON(append(dst, `,"value":`...), row), '}')
}

func separate(dst []byte, position int) []byte {
	if position > 0 {
		return append(dst, ',')
	}
	return dst
}

// Literal returns row i for a message: as SQL, or as JSON if it is nested.
func (v *Vector) Literal(i int) string {
	if v.Type.Layout() == types.Nested {
		return string(v.AppendText(nil, i))
	}
	return types.Literal(v.Type, v.Value(i))
}
