package expr

import (
	"bytes"
	"encoding/hex"
	"math"
	"net/netip"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/chars"
)

// Cast returns CAST(e AS to) or, with try, TRY_CAST.
func Cast(e *Expr, to *types.Type, try bool, span fault.Span) (*Expr, error) {
	if to.IsText() && !try {
		e = CheckedText(e)
	}
	from := e.Type
	if from.Equal(to) && !from.Digits && from.String() == to.String() {
		same := *e
		same.Type = from.WithoutKey()
		return &same, nil
	}
	if from.Kind == types.Unknown && (to.Layout() == types.Nested || to.IsJSON()) {
		return Promote(e, to), nil
	}
	if convert := converter(from, to); convert != nil {
		return converted(e, to, convert, try, span), nil
	}
	convertRow := rowConverter(from, to)
	if convertRow == nil {
		return nil, fault.At(span, fault.ErrInvalid, "cannot cast %s to %s%s", from, to, adviceOnCast(from, to))
	}
	return convertedByRow(e, to, convertRow, try, span), nil
}

func adviceOnCast(from, to *types.Type) string {
	switch {
	case from.IsText() && to.Layout() == types.Nested:
		return "; cast json_parse(text) instead"
	case from.Layout() == types.Nested && to.IsText():
		return "; write json_format(CAST(x AS json))"
	default:
		return ""
	}
}

func converted(e *Expr, to *types.Type, convert conversion, try bool, span fault.Span) *Expr {
	name := "cast"
	if try {
		name = "try_cast"
	}
	convertRow := func(out *vector.Vector, args []*vector.Vector, i int) error {
		value, err := convert(args[0].Value(i), e.Type, to)
		if err != nil && !try {
			return err
		}
		value.Null = err != nil
		out.AppendValue(value)
		return nil
	}
	return fold(&Expr{Op: OpCall, Name: name, Args: []*Expr{e}, Span: span, Type: to, kernel: PerRow(convertRow)})
}

type conversion func(v types.Value, from, to *types.Type) (types.Value, error)

func converter(from, to *types.Type) conversion {
	isNumeric := func(t *types.Type) bool { return t.IsNumber() || t.Kind == types.Boolean }
	switch {
	case from.Layout() == types.Nested || to.Layout() == types.Nested || from.IsJSON() || to.IsJSON():
		return nil
	case from.Kind == types.Binary && (to.Kind == types.IPAddress || to.Subtype != ""):
		return fromBytes
	case to.Kind == types.Binary && (from.Kind == types.IPAddress || from.Subtype != ""):
		return toBytes
	case to.Subtype != "" && from.Kind != types.Unknown:
		return fromAnyText
	case from.Layout() == types.Bytes && to.Layout() == types.Bytes, from.Kind == types.Unknown:
		return cutText
	case from.IsText():
		return fromText
	case to.IsText():
		return toText
	case isNumeric(from) && isNumeric(to):
		return convertNumber
	case from.IsTime() && to.IsTime():
		return convertTime
	default:
		return nil
	}
}

func cutText(v types.Value, _, to *types.Type) (types.Value, error) {
	if to.Length > 0 {
		v.Text = v.Text[:chars.Offset([]byte(v.Text), int64(to.Length))]
	}
	if to.Kind == types.Char {
		v.Text = strings.TrimRight(v.Text, " ")
	}
	return v, nil
}

func fromText(v types.Value, from, to *types.Type) (types.Value, error) {
	parsed, err := types.ParseInZone(v.Text, to)
	return parsed, inFolder(err, v, from)
}

func fromAnyText(v types.Value, from, to *types.Type) (types.Value, error) {
	return types.Parse(string(types.AppendText(nil, from, v)), to)
}

// fromBytes makes an address or a UUID.
func fromBytes(v types.Value, from, to *types.Type) (types.Value, error) {
	address, isAddress := netip.AddrFromSlice([]byte(v.Text))
	switch {
	case isAddress && to.Kind == types.IPAddress:
		return types.Value{Wide: types.FromAddress(address)}, nil
	case isAddress && !address.Is4():
		return types.Value{Text: string(types.AppendUUID(nil, []byte(v.Text)))}, nil
	default:
		return v, fault.New(fault.ErrValue, "cannot cast %s to %s: it has %s", types.Literal(from, v), to, fault.Counted(len(v.Text), "byte"))
	}
}

func toBytes(v types.Value, from, _ *types.Type) (types.Value, error) {
	if from.Kind == types.IPAddress {
		raw := v.Wide.Address().As16()
		return types.Value{Text: string(raw[:])}, nil
	}
	raw, err := hex.DecodeString(strings.ReplaceAll(v.Text, "-", ""))
	return types.Value{Text: string(raw)}, err
}

// CastToText returns what a cast to varchar makes of a value that is not text.
func CastToText(v types.Value, from *types.Type) []byte {
	switch {
	case from.IsFloat() && !math.IsNaN(v.Float) && !math.IsInf(v.Float, 0):
		return scientific(v.Float, from.FloatBits())
	case from.Instant:
		return types.AppendWithZone(nil, v.Wide)
	default:
		return types.AppendText(nil, from, v)
	}
}

func toText(v types.Value, from, to *types.Type) (types.Value, error) {
	text := CastToText(v, from)
	if to.Length > 0 && utf8.RuneCount(text) > to.Length {
		return v, outOfRange(v, from, to)
	}
	return types.Value{Text: string(text)}, nil
}

// scientific writes 1.5E0, as SQL asks of an approximate number cast to text.
func scientific(f float64, bits int) []byte {
	digits, exponent, _ := bytes.Cut(strconv.AppendFloat(nil, f, 'E', -1, bits), []byte("E"))
	power, _ := strconv.ParseInt(string(exponent), 10, 64)
	if f != 0 && !bytes.ContainsRune(digits, '.') {
		digits = append(digits, ".0"...)
	}
	return strconv.AppendInt(append(digits, 'E'), power, 10)
}

func outOfRange(v types.Value, from, to *types.Type) error {
	return fault.New(fault.ErrValue, "cannot cast %s to %s: it is out of range", types.AppendText(nil, from, v), to)
}

func convertTime(v types.Value, from, to *types.Type) (types.Value, error) {
	if to.Kind == types.Date {
		return types.Value{Int: types.FloorDiv(v.Wide.WallClock().Hi, types.SecondsPerDay)}, nil
	}
	v, _ = types.Promote(v, from, to)
	return v, nil
}

func convertNumber(v types.Value, from, to *types.Type) (types.Value, error) {
	if from.Kind == types.Boolean {
		from = bigint
	}
	var result types.Value
	fits := true
	switch {
	case to.Kind == types.Boolean:
		result.Int = types.Bool(v != types.Value{})
	case to.IsFloat():
		result, _ = types.Promote(v, from, to)
	case from.IsFloat() && to.IsInteger():
		rounded := math.Round(v.Float)
		result.Int, fits = int64(rounded), rounded >= math.MinInt64 && rounded < math.MaxInt64
	case from.IsFloat():
		parsed, err := types.Parse(strconv.FormatFloat(v.Float, 'e', -1, from.FloatBits()), to)
		result, fits = parsed, err == nil
	case to.Kind == types.Decimal:
		result, fits = types.Promote(v, from, to)
		fits = fits && result.Wide.HasDigits(to.Precision)
	case from.Kind == types.Decimal:
		whole, _ := v.Wide.Rescale(-from.Scale)
		result.Int, fits = whole.Int64()
	default:
		result = v
	}
	if !fits || !to.Holds(result.Int) {
		return v, outOfRange(v, from, to)
	}
	return result, nil
}
