package index

import (
	"encoding/hex"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
)

// FindCondition compares the key with the value that was typed.
func (WholeValues) FindCondition(key string, value *expr.Expr, typed string) (condition string, canHold bool) {
	t := value.Type
	v, canHold := valueOf(typed, t)
	switch {
	case t.IsText():
		literal := types.Literal(types.Of(types.Varchar), v)
		return key + " = " + normalisedLike(value, literal), canHold
	case t.IsFloat() && math.IsNaN(v.Float):
		return "", false
	default:
		return key + " = " + types.Literal(t, v), canHold
	}
}

// normalisedLike puts a literal through the lower, upper and trim that a key ends with.
func normalisedLike(key *expr.Expr, literal string) string {
	isTrim := key.IsCall("trim") || key.IsCall("ltrim") || key.IsCall("rtrim")
	if !isTrim && !key.IsCall("lower") && !key.IsCall("upper") {
		return literal
	}
	inner := normalisedLike(key.Args[0], literal)
	if len(key.Args) == 2 && key.Args[1].Op == expr.OpConstant {
		inner += ", " + types.Literal(key.Args[1].Type, key.Args[1].Value)
	}
	return key.Name + "(" + inner + ")"
}

// valueOf reads what a user typed as a value of type t, unless that would change it.
func valueOf(typed string, t *types.Type) (_ types.Value, canHold bool) {
	trimmed := strings.TrimSpace(typed)
	switch {
	case t.IsText():
		return types.Value{Text: typed}, t.Length == 0 || utf8.RuneCountInString(strings.TrimRight(typed, " ")) <= t.Length
	case t.Kind == types.Binary:
		// As output shows it, or as a UUID.
		raw, err := hex.DecodeString(strings.ReplaceAll(strings.TrimPrefix(trimmed, "0x"), "-", ""))
		return types.Value{Text: string(raw)}, err == nil && len(raw) > 0
	case t.Kind == types.Boolean:
		isTrue := strings.EqualFold(trimmed, "true")
		return types.Value{Int: types.Bool(isTrue)}, isTrue || strings.EqualFold(trimmed, "false")
	case t.IsExact():
		x, written, isNumber := types.ParseDecimal(trimmed)
		if !isNumber {
			return types.Value{}, false
		}
		v, match := types.Narrow(types.Value{Wide: x}, written, t)
		return v, match == types.MatchOne && t.Holds(v.Int) && (t.Kind != types.Decimal || v.Wide.HasDigits(t.Precision))
	default:
		v, err := types.Parse(trimmed, t)
		return v, err == nil
	}
}
