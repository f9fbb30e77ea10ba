package types

import (
	"math"
	"strings"
)

// Promote converts v to a type that Common or Widen gave for its own. It keeps the order of
// stored values, so it takes bounds to bounds. It fails only if a decimal outgrows 128 bits.
func Promote(v Value, from, to *Type) (Value, bool) {
	if v.Null {
		return v, true
	}
	if from.IsInteger() && to.IsNumber() && !to.IsInteger() {
		v = Value{Wide: Wide(v.Int)}
	}
	switch {
	case from.IsExact() && to.Kind == Decimal:
		wide, ok := v.Wide.Rescale(to.Scale - from.Scale)
		return Value{Wide: wide}, ok
	case from.IsExact() && to.IsFloat():
		return Value{Float: DecimalToFloat(v.Wide, from.Scale, to)}, true
	case from.Kind == Date && to.Kind == Timestamp:
		return Value{Wide: Time(v.Int*SecondsPerDay, 0)}, true
	case from.Instant && !to.Instant:
		return Value{Wide: v.Wide.WallClock()}, true
	case to.Kind == Char:
		return Value{Text: strings.TrimRight(v.Text, " ")}, true
	default:
		return v, true
	}
}

// Match says which values of a narrower type equal a given value.
type Match uint8

// The answers of Narrow.
const (
	MatchNone    Match = iota // no value does
	MatchOne                  // only the one returned does
	MatchUnknown              // several may
)

// Narrow undoes Promote: it finds the value of type to that equals v, of the wider type from. An instant comes back in UTC.
func Narrow(v Value, from, to *Type) (Value, Match) {
	switch {
	case v.Null || from.IsFloat() && math.IsNaN(v.Float):
		return v, MatchNone
	case from.IsExact() && to.IsExact():
		return narrowExact(v, from, to)
	case from.IsFloat() && to.IsFloat():
		return v, oneIf(to.Kind == Double || float64(float32(v.Float)) == v.Float)
	case from.IsFloat() && to.IsInteger():
		// Past its mantissa, a float is what several integers round to.
		if limit := float64(1 << 53); math.Abs(v.Float) >= limit || from.Kind == Real && math.Abs(v.Float) >= 1<<24 {
			return v, MatchUnknown
		}
		n := int64(v.Float)
		return Value{Int: n}, oneIf(float64(n) == v.Float)
	case from.Kind == Timestamp && to.Kind == Date:
		x := v.Wide.InUTC()
		if from.Parameter {
			x = v.Wide.WallClock()
		}
		return Value{Int: x.Hi / SecondsPerDay}, oneIf(x.Lo == 0 && x.Hi%SecondsPerDay == 0)
	case from.Kind == Date && to.Kind == Timestamp:
		return Value{Wide: Time(v.Int*SecondsPerDay, 0)}, MatchOne
	case from.Parameter && to.Kind == Timestamp && !to.Instant:
		return Value{Wide: v.Wide.WallClock()}, MatchOne
	case from.Kind == Timestamp && to.Kind == Timestamp:
		return Value{Wide: v.Wide.InUTC()}, MatchOne
	case from.Kind == to.Kind, from.Kind == Varchar && to.Kind == Char:
		return v, MatchOne
	default:
		return v, MatchUnknown
	}
}

func narrowExact(v Value, from, to *Type) (Value, Match) {
	wide := v.Wide
	if from.IsInteger() {
		wide = Wide(v.Int)
	}
	scaled, fits := wide.Rescale(to.Scale - from.Scale)
	back, _ := scaled.Rescale(from.Scale - to.Scale)
	if !fits || back != wide {
		return v, MatchNone
	}
	if to.Kind == Decimal {
		return Value{Wide: scaled}, MatchOne
	}
	// No range check: a damaged or lax file may hold an integer wider than its type.
	n, fits := scaled.Int64()
	return Value{Int: n}, oneIf(fits)
}

func oneIf(exact bool) Match {
	if exact {
		return MatchOne
	}
	return MatchNone
}
