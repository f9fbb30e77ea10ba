package types

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/data/zone"
)

// Value is one value of a type that is not nested. The type's layout says which field holds it.
type Value struct {
	Null  bool
	Int   int64
	Float float64
	Wide  Int128
	Text  string
}

// Bool returns a boolean as its layout holds it.
func Bool(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// Compare orders two values of type t that are not NULL.
func Compare(t *Type, a, b Value) int {
	switch t.Layout() {
	case Floats:
		return CompareFloats(a.Float, b.Float)
	case Wides:
		return t.WideKey(a.Wide).Compare(t.WideKey(b.Wide))
	case Bytes:
		if t.Kind == Char {
			return CompareChars([]byte(a.Text), []byte(b.Text))
		}
		return strings.Compare(a.Text, b.Text)
	default:
		return cmp.Compare(a.Int, b.Int)
	}
}

// CompareFloats orders numbers for sorting: the zeros are equal and NaN is greatest.
func CompareFloats(a, b float64) int { return cmp.Compare(-b, -a) }

// CompareChars orders CHAR values as if the shorter were padded with spaces.
func CompareChars(a, b []byte) int {
	shared := min(len(a), len(b))
	if order := bytes.Compare(a[:shared], b[:shared]); order != 0 {
		return order
	}
	if rest := bytes.TrimLeft(a[shared:], " "); len(rest) > 0 {
		return cmp.Compare(rest[0], ' ')
	}
	if rest := bytes.TrimLeft(b[shared:], " "); len(rest) > 0 {
		return cmp.Compare(' ', rest[0])
	}
	return 0
}

// FloatKey returns bits that are the same for the two zeros, and for every NaN.
func FloatKey(f float64) uint64 {
	switch {
	case f == 0:
		return 0
	case math.IsNaN(f):
		return math.Float64bits(math.NaN())
	default:
		return math.Float64bits(f)
	}
}

// AppendText appends a value that is not NULL as output shows it.
func AppendText(dst []byte, t *Type, v Value) []byte {
	switch t.Kind {
	case Boolean:
		return strconv.AppendBool(dst, v.Int != 0)
	case Real, Double:
		return AppendFloat(dst, v.Float, t.FloatBits())
	case Decimal:
		return AppendDecimal(dst, v.Wide, t.Scale)
	case Date:
		return AppendDate(dst, v.Int)
	case Timestamp:
		return AppendTimestamp(dst, v.Wide)
	case Varchar, Char:
		return append(dst, v.Text...)
	case Binary:
		return hex.AppendEncode(dst, []byte(v.Text))
	case IPAddress:
		return v.Wide.Address().AppendTo(dst)
	case IntervalDay, IntervalMonth:
		return appendInterval(dst, t.Kind, v.Int)
	default:
		return AppendInt(dst, v.Int)
	}
}

// AppendFloat appends a real or a double with the fewest digits that read back as it.
func AppendFloat(dst []byte, f float64, bits int) []byte {
	magnitude := math.Abs(f)
	switch {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case f != 0 && (magnitude < 1e-6 || magnitude >= 1e16):
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	}
	if bits == 64 {
		if n, scale, ok := shortestDecimal(magnitude); ok {
			if f < 0 {
				dst = append(dst, '-')
			}
			return trimFraction(appendScaled(dst, n, scale))
		}
	}
	start := len(dst)
	dst = strconv.AppendFloat(dst, f, 'f', -1, bits)
	if bytes.IndexByte(dst[start:], '.') < 0 {
		dst = append(dst, ".0"...)
	}
	return dst
}

// trimFraction drops the zeros at the end of a fraction, apart from its first digit.
func trimFraction(text []byte) []byte {
	for text[len(text)-1] == '0' && text[len(text)-2] != '.' {
		text = text[:len(text)-1]
	}
	return text
}

func appendInterval(dst []byte, kind Kind, n int64) []byte {
	if n < 0 {
		dst, n = append(dst, '-'), -n
	}
	if kind == IntervalMonth {
		return fmt.Appendf(dst, "%d-%d", n/12, n%12)
	}
	s := n / 1000
	return fmt.Appendf(dst, "%d %02d:%02d:%02d.%03d", s/SecondsPerDay, s/3600%24, s/60%60, s%60, n%1000)
}

// Literal returns v as SQL text that reads back as the same value.
func Literal(t *Type, v Value) string {
	if v.Null {
		return "NULL"
	}
	text := string(AppendText(nil, t, v))
	switch {
	case t.IsText():
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case t.Kind == Binary:
		return "X'" + text + "'"
	case t.Kind == IntervalMonth:
		return fmt.Sprintf("INTERVAL '%d' MONTH", v.Int)
	case t.Kind == IntervalDay:
		return fmt.Sprintf("INTERVAL '%s' SECOND", AppendDecimal(nil, Wide(v.Int), 3))
	case t.Instant && v.Wide.Zone() == zone.UTC:
		return "TIMESTAMP '" + text + " UTC'"
	case t.IsTime() || t.IsFloat() || t.Kind == IPAddress:
		return strings.ToUpper(t.Kind.String()) + " '" + text + "'"
	default:
		return text
	}
}

// Quoted returns the literal for a text.
func Quoted(text string) string { return Literal(Of(Varchar), Value{Text: text}) }
