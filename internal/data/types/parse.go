package types

import (
	"errors"
	"math/big"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/minisql/minisql/internal/base/fault"
)

// Parse reads text as a value of type t, as CAST does. A decimal is rounded to t's scale, and a timestamp is moved to UTC.
// As in Trino, only floats, dates and timestamps may have white space around them.
func Parse(text string, t *Type) (Value, error) {
	var v Value
	var ok bool
	switch trimmed := strings.TrimSpace(text); {
	case t.Kind == Boolean:
		b, err := strconv.ParseBool(strings.ToLower(text))
		v.Int, ok = Bool(b), err == nil
	case t.IsInteger():
		n, err := strconv.ParseInt(text, 10, 64)
		v.Int, ok = n, err == nil && t.Holds(n)
	case t.IsFloat():
		f, err := strconv.ParseFloat(trimmed, t.FloatBits())
		// Go also reads hexadecimal floats, digits with underscores, and words such as inf.
		word := strings.TrimLeft(trimmed, "+-")
		misspelled := strings.ContainsAny(word, "xX_nN") && word != "NaN" && word != "Infinity"
		v.Float, ok = f, (err == nil || errors.Is(err, strconv.ErrRange)) && !misspelled
	case t.Kind == Decimal:
		v.Wide, ok = parseAtScale(text, t.Scale)
		ok = ok && v.Wide.HasDigits(t.Precision)
	case t.Kind == Date:
		v.Int, ok = ParseDate(trimmed)
	case t.Kind == Timestamp:
		x, err := parseTimestamp(text, t)
		return Value{Wide: x.InUTC()}, err
	case t.Kind == IPAddress:
		v.Wide, ok = parseAddress(text)
	case t.Subtype == UUID.Subtype:
		id, err := uuid.Parse(text)
		v.Text, ok = id.String(), err == nil && len(text) == len(id.String())
	case t.IsJSON():
		return ParseJSON([]byte(text))
	case t.Layout() == Bytes:
		return Value{Text: text}, nil
	}
	if !ok {
		return v, notValid(text, t)
	}
	return v, nil
}

// ParseInZone is Parse, except that a timestamp with time zone stays in the zone that its text names.
func ParseInZone(text string, t *Type) (Value, error) {
	if !t.Instant {
		return Parse(text, t)
	}
	x, err := parseTimestamp(text, t)
	return Value{Wide: x}, err
}

// ParseLiteral is Parse for the text after the name of a type. It also returns the literal's type.
func ParseLiteral(text string, named *Type) (*Type, Value, error) {
	if named.Kind == Timestamp {
		return parseTimestampLiteral(text)
	}
	v, err := Parse(text, named)
	return named, v, err
}

func notValid(text string, t *Type) error {
	return fault.New(fault.ErrValue, "'%s' is not a valid %s", fault.Shorten(text), t)
}

// parseAtScale reads a number with any count of digits and an optional exponent.
func parseAtScale(text string, scale int) (Int128, bool) {
	if x, t, ok := ParseDecimal(text); ok {
		return x.Rescale(scale - t.Scale)
	}
	const longest = 1000
	mantissa, exponent, scientific := strings.Cut(strings.ToLower(text), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	if len(text) > longest || !AllDigits(fraction) {
		return Int128{}, false
	}
	n, ok := new(big.Int).SetString(whole+fraction, 10)
	shift, err := strconv.ParseInt(exponent, 10, 12)
	if !ok || scientific && err != nil {
		return Int128{}, false
	}
	by := int(shift) + scale - len(fraction)
	if by < 0 {
		return FromBig(BigDivRound(n, BigPow10(-by)))
	}
	return FromBig(n.Mul(n, BigPow10(by)))
}

// ParseJSON returns a value of the type JSON: without spaces, and with the members of each object in the order of their names.
func ParseJSON(text []byte) (Value, error) {
	compact, err := jsontext.AppendFormat(nil, text, jsontext.AllowDuplicateNames(true), jsontext.ReorderRawObjects(true))
	if err != nil {
		return Value{}, notValid(string(text), JSON)
	}
	return Value{Text: string(compact)}, nil
}
