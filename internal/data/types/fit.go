package types

import (
	"strings"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/fault"
)

// Fit says how the values that a file stores become those of a declared type.
type Fit uint8

// The fits, from the best to the worst.
const (
	Widened   Fit = iota // each value stays what it is, as Promote has it
	Checked              // so too, but one may be too large
	Converted            // values change, so their bounds and keys say nothing
	Unfit
)

// FitOf returns how a stored type is read as a declared one. Fields of structs match by name.
func FitOf(stored, declared *Type) Fit {
	switch {
	case stored.Kind == Unknown, stored.Equal(declared):
		return Widened
	case declared.Layout() == Nested:
		return nestedFit(stored, declared)
	case stored.IsExact() && declared.IsExact():
		return exactFit(stored, declared)
	case stored.IsNumber() && declared.Kind == Double, stored.IsTime() && declared.Kind == Timestamp:
		return Widened
	case stored.IsText() && declared.Kind == Varchar, stored.Kind == Char && declared.Kind == Char:
		return widenedIf(longer(stored, declared) == declared.Length)
	case stored.IsExact() && declared.Kind == Real, stored.IsNumber() && declared.IsText(), stored.Layout() == Bytes && declared.Layout() == Bytes:
		return Converted
	default:
		return Unfit
	}
}

func widenedIf(holdsAll bool) Fit {
	if holdsAll {
		return Widened
	}
	return Checked
}

func exactFit(stored, declared *Type) Fit {
	switch {
	case stored.IsInteger() && declared.IsInteger():
		return widenedIf(stored.Kind < declared.Kind)
	case declared.IsInteger() || declared.Scale < stored.Scale:
		return Converted
	default:
		return widenedIf(stored.AsDecimal().Precision-stored.Scale <= declared.Precision-declared.Scale)
	}
}

func nestedFit(stored, declared *Type) (worst Fit) {
	if stored.Kind != declared.Kind || stored.Kind != Struct && len(stored.Fields) != len(declared.Fields) {
		return Unfit
	}
	for at, field := range declared.Fields {
		if stored.Kind == Struct {
			at = FindField(stored.Fields, field.Name)
		}
		if at >= 0 {
			worst = max(worst, FitOf(stored.Fields[at].Type, field.Type))
		}
	}
	return worst
}

// Conform returns a stored value, which is not NULL, as one of a declared type that is not nested. A number
// for a text must be given as its text. Unlike a cast, it neither cuts a text nor rounds an exact number.
func Conform(v Value, stored, declared *Type) (Value, error) {
	result, fits := v, true
	switch {
	case declared.IsExact():
		var match Match
		result, match = narrowExact(v, stored, declared)
		fits = match == MatchOne && declared.Holds(result.Int) && (declared.IsInteger() || result.Wide.HasDigits(declared.Precision))
	case declared.IsText():
		if declared.Kind == Char {
			result.Text = strings.TrimRight(v.Text, " ")
		}
		fits = declared.HoldsText(len(result.Text)) || utf8.RuneCountInString(result.Text) <= declared.Length
	default:
		result, _ = Promote(v, stored, declared)
	}
	if !fits {
		return v, fault.New(fault.ErrValue, "'%s' does not fit the declared type %s", fault.Shorten(string(AppendText(nil, stored, v))), declared)
	}
	return result, nil
}

// HoldsText reports whether a text type has room for every text of so many bytes.
func (t *Type) HoldsText(bytes int) bool { return t.Length == 0 || bytes <= t.Length }

// ParseDeclared is Parse for the value of a partition key. It fails where that would round, or exceed a length.
func ParseDeclared(text string, declared *Type) (Value, error) {
	if declared.IsText() {
		return Conform(Value{Text: text}, Of(Varchar), declared)
	}
	if x, written, ok := ParseDecimal(text); ok && declared.Kind == Decimal {
		return Conform(Value{Wide: x}, written, declared)
	}
	return Parse(text, declared)
}
