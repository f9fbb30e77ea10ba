package text

import (
	"cmp"
	"encoding/base64"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/lazy"
	"github.com/minisql/minisql/internal/data/types"
)

// parseLazy reads a value as LazySimpleSerDe does, which gives NULL for text that is none.
// It fails only where Hive's versions and Trino give different values.
func parseLazy(text string, t *types.Type) (value types.Value, err error) {
	isValid := true
	switch {
	case t.IsText():
		value.Text = cutToLength(text, t)
	case t.Kind == types.Binary:
		value.Text = decodeIfBase64(text)
	case t.Kind == types.Boolean:
		value.Int, isValid = types.Bool(strings.EqualFold(text, "true")), isBoolean(text)
	case t.IsInteger():
		value.Int, isValid = parseWholePart(text)
		isValid = isValid && t.Holds(value.Int)
	case t.IsFloat():
		value, err = types.Parse(withoutFloatSuffix(trimAsJava(text)), t)
		isValid = err == nil
	case t.Kind == types.Decimal:
		value, err = types.Parse(text, t)
		isValid = err == nil && text == trimAsJava(text)
	default:
		return parseLazyTime(trimAsJava(text), t)
	}
	if !isValid {
		return types.Value{Null: true}, nil
	}
	return value, nil
}

// parseWholePart drops a fraction, as Hive does.
func parseWholePart(text string) (n int64, isValid bool) {
	whole, fraction, hasPoint := strings.Cut(text, ".")
	if hasPoint && text != "." && (whole == "" || whole == "-" || whole == "+") {
		whole = "0"
	}
	n, err := strconv.ParseInt(whole, 10, 64)
	return n, err == nil && types.AllDigits(fraction)
}

func trimAsJava(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return r <= ' ' })
}

// withoutFloatSuffix drops the letter that Java allows after a number, as in 1.5f.
func withoutFloatSuffix(text string) string {
	if number := strings.TrimRight(text, "dDfF"); len(number) == len(text)-1 && !strings.ContainsAny(number, "nN") {
		return number
	}
	return text
}

func cutToLength(text string, t *types.Type) string {
	characters := 0
	for at := range text {
		if characters == t.Length && t.Length > 0 {
			text = text[:at]
			break
		}
		characters++
	}
	if t.Kind == types.Char {
		return strings.TrimRight(text, " ")
	}
	return text
}

// base64Text has what Hive takes for base64: either alphabet, with padding and white space anywhere.
var base64Text = lazy.Regexp(`^[-_+/=0-9A-Za-z \t]*$`)

var toStandardBase64 = strings.NewReplacer("-", "+", "_", "/", " ", "", "\t", "")

func decodeIfBase64(text string) string {
	if !base64Text().MatchString(text) {
		return text
	}
	digits, _, _ := strings.Cut(toStandardBase64.Replace(text), "=")
	if len(digits)%4 == 1 { // one digit makes no byte
		digits = digits[:len(digits)-1]
	}
	decoded, _ := base64.RawStdEncoding.DecodeString(digits) // it has been checked
	return cmp.Or(string(decoded), text)
}

var (
	startOfDate = lazy.Regexp(`^[-+]?\d+-\d+-\d`)
	lazyClock   = lazy.Regexp(`^[\d-]+([ T]\d+:\d+:\d+(\.\d+)?)?$`)
)

// parseLazyTime fails for text such as 2024-02-30, which is NULL in some engines and a day in March in others.
func parseLazyTime(text string, t *types.Type) (types.Value, error) {
	wanted := text
	if t.Kind == types.Date {
		wanted, _, _ = strings.Cut(text, " ")
	}
	value, err := types.ParseInZone(wanted, t)
	switch {
	case err == nil && (t.Kind == types.Date || t.Instant || lazyClock().MatchString(text)):
		return value, nil
	case startOfDate().MatchString(text):
		return value, fault.New(fault.ErrValue, "'%s' is not a %s in Hive's form, and engines differ in what they make of it", fault.Shorten(text), t)
	default:
		return types.Value{Null: true}, nil
	}
}
