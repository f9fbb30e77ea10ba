package expr

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

func toJSON(from *types.Type) rowConversion {
	if !hasJSON(from) {
		return nil
	}
	return func(out, in *vector.Vector, row int) error {
		out.Data = appendJSON(out.Data, in, from, row)
		out.EndRow()
		return CheckTextSize(out)
	}
}

func hasJSON(t *types.Type) bool {
	lacksJSON := func(f types.Field) bool { return !hasJSON(f.Type) }
	hasNestedKey := t.Kind == types.Map && t.Fields[0].Type.Layout() == types.Nested
	return t.Kind != types.Binary && t.Kind != types.Union && !t.IsInterval() && !hasNestedKey && !slices.ContainsFunc(t.Fields, lacksJSON)
}

// appendJSON goes by t, since a vector's own type may lack a subtype.
func appendJSON(dst []byte, v *vector.Vector, t *types.Type, row int) []byte {
	switch {
	case v.IsNull(row):
		return append(dst, "null"...)
	case t.IsJSON():
		return append(dst, v.Bytes(row)...)
	case t.Kind == types.List:
		dst = append(dst, '[')
		for at := v.Offsets[row]; at < v.Offsets[row+1]; at++ {
			dst = append(appendJSON(dst, v.Children[0], t.Fields[0].Type, at), ',')
		}
		return append(bytes.TrimSuffix(dst, []byte(",")), ']')
	case t.Layout() == types.Nested:
		dst = append(dst, '{')
		for _, m := range membersOf(v, t, row) {
			dst = append(appendQuoted(dst, m.name), ':')
			dst = append(appendJSON(dst, m.values, m.of, m.row), ',')
		}
		return append(bytes.TrimSuffix(dst, []byte(",")), '}')
	case t.IsFloat() && !math.IsNaN(v.Floats[row]) && !math.IsInf(v.Floats[row], 0):
		return append(dst, AsJavaPrints(v.Floats[row], t.FloatBits())...)
	case t.IsExact() || t.Kind == types.Boolean:
		return v.AppendText(dst, row)
	default:
		return appendQuoted(dst, CastToText(v.Value(row), t))
	}
}

// AsJavaPrints writes a number as Double.toString does: with an exponent only below a thousandth, and from ten million on.
func AsJavaPrints(f float64, bits int) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return string(types.AppendFloat(nil, f, bits))
	case size != 0 && (size < 1e-3 || size >= 1e7):
		return string(scientific(f, bits))
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, bits)
	default:
		return strconv.FormatFloat(f, 'f', -1, bits)
	}
}

func appendQuoted(dst, text []byte) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // it only reports the invalid characters that it has replaced
	return dst
}

// jsonMember is a field of a row, or an entry of a map.
type jsonMember struct {
	name   []byte
	values *vector.Vector
	of     *types.Type
	row    int
}

// membersOf has a map's in the order of their names.
func membersOf(v *vector.Vector, t *types.Type, row int) (members []jsonMember) {
	if t.Kind == types.Struct {
		for i, field := range t.Fields {
			name := field.Name
			if name == types.FieldName(i) {
				name = ""
			}
			members = append(members, jsonMember{[]byte(name), v.Children[i], field.Type, row})
		}
		return members
	}
	for at := v.Offsets[row]; at < v.Offsets[row+1]; at++ {
		members = append(members, jsonMember{v.Children[0].AppendText(nil, at), v.Children[1], t.Fields[1].Type, at})
	}
	slices.SortFunc(members, func(a, b jsonMember) int { return bytes.Compare(a.name, b.name) })
	return members
}

func fromJSON(to *types.Type) rowConversion {
	if !hasJSON(to) {
		return nil
	}
	return func(out, in *vector.Vector, row int) error {
		return appendFromJSON(out, to, bytes.TrimSpace(in.Bytes(row)))
	}
}

func appendFromJSON(out *vector.Vector, t *types.Type, value jsontext.Value) error {
	kind := value.Kind()
	isNested := kind == '[' || kind == '{'
	switch {
	case t.IsJSON():
		out.AppendBytes(value)
	case kind == 'n':
		out.AppendNull()
	case t.Kind == types.Struct && isNested, t.Kind == types.List && kind == '[', t.Kind == types.Map && kind == '{':
		return appendPartsFromJSON(out, t, value)
	case t.Layout() == types.Nested || isNested && !t.IsText():
		return fault.New(fault.ErrValue, "cannot cast the JSON %s to %s", fault.Shorten(string(value)), t)
	default:
		return appendScalarFromJSON(out, t, value)
	}
	return nil
}

// appendScalarFromJSON gives text the spelling of any value but a string.
func appendScalarFromJSON(out *vector.Vector, t *types.Type, value jsontext.Value) error {
	from, scalar := varchar, types.Value{Text: string(value)}
	switch kind := value.Kind(); {
	case kind == '"':
		text, _ := jsontext.AppendUnquote(nil, value) // as in appendQuoted
		scalar.Text = string(text)
	case !t.IsNumber() && t.Kind != types.Boolean:
	case kind != '0':
		from, scalar = boolean, types.Value{Int: types.Bool(kind == 't')}
	default:
		var isDecimal bool
		scalar.Wide, from, isDecimal = types.ParseDecimal(scalar.Text)
		scalar.Text = ""
		if !isDecimal {
			from = double
			scalar, _ = types.Parse(string(value), double) // JSON's numbers all are
		}
	}
	converted, err := converter(from, t)(scalar, from, t)
	out.AppendValue(converted)
	return err
}

// splitJSON returns the elements of an array, or the values of an object with their names.
func splitJSON(whole jsontext.Value) (names, values []jsontext.Value, err error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(whole), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	_, err = decoder.ReadToken()
	for err == nil && decoder.PeekKind() != ']' && decoder.PeekKind() != '}' {
		var part jsontext.Value
		part, err = decoder.ReadValue()
		if whole.Kind() == '{' && len(names) == len(values) {
			names = append(names, part.Clone())
		} else {
			values = append(values, part.Clone())
		}
	}
	return names, values, err
}

func appendPartsFromJSON(out *vector.Vector, t *types.Type, whole jsontext.Value) error {
	names, values, err := splitJSON(whole)
	if t.Kind == types.Struct && whole.Kind() == '{' && err == nil {
		values = inOrderOfFields(t, names, values)
	}
	if err != nil || t.Kind == types.Struct && len(values) != len(t.Fields) {
		return fault.New(fault.ErrValue, "cannot cast the JSON %s to %s", fault.Shorten(string(whole)), t)
	}
	for i, value := range values {
		part := len(t.Fields) - 1
		if t.Kind == types.Struct {
			part = i
		}
		if t.Kind == types.Map {
			err = appendFromJSON(out.Children[0], t.Fields[0].Type, names[i])
		}
		if err == nil {
			err = appendFromJSON(out.Children[part], t.Fields[part].Type, value)
		}
		if err != nil {
			return err
		}
	}
	return EndNested(out)
}

// inOrderOfFields matches names in any letter case. A field that the object lacks is null.
func inOrderOfFields(row *types.Type, names, values []jsontext.Value) []jsontext.Value {
	fields := slices.Repeat([]jsontext.Value{jsontext.Value("null")}, len(row.Fields))
	for i, quoted := range names {
		name, _ := jsontext.AppendUnquote(nil, quoted) // as in appendQuoted
		if at := types.FindField(row.Fields, string(name)); at >= 0 {
			fields[at] = values[i]
		}
	}
	return fields
}
