package hive

import (
	"strconv"
	"strings"
	"time"

	"github.com/minisql/minisql/internal/data/types"
)

// valueForms sums up the values of a partition key, as far as its type depends on them.
type valueForms struct {
	seen bool
	// The forms that some value does not have.
	notInteger, notDigits, notDate, notDay, notHour bool
	// What the values that are numbers or times need.
	decimal, float, clock bool
	whole, scale          int // digits before and after the point
}

func (f *valueForms) add(text string) {
	lacksLayout := func(layout string) bool {
		if len(text) != len(layout) {
			return true
		}
		_, err := time.Parse(layout, text)
		return err != nil
	}
	n, notNumber := strconv.ParseInt(text, 10, 64)
	digits := strings.TrimPrefix(text, "-")
	f.seen = true
	f.notInteger = f.notInteger || notNumber != nil || strconv.FormatInt(n, 10) != text
	f.notDigits = f.notDigits || digits == "" || len(digits) > types.MaxPrecision || !types.AllDigits(digits)
	f.notDate = f.notDate || lacksLayout(time.DateOnly)
	f.notDay = f.notDay || lacksLayout("20060102")
	f.notHour = f.notHour || lacksLayout("2006010215")
	if !f.clock && strings.Contains(text, ":") {
		_, f.clock = types.ParseTimestamp(text)
	}
	if _, t, isDecimal := types.ParseDecimal(text); isDecimal {
		f.decimal = f.decimal || notNumber != nil
		f.whole = max(f.whole, t.Precision-t.Scale)
		f.scale = max(f.scale, t.Scale)
	} else if !f.float && f.notDate {
		_, err := types.Parse(text, types.Of(types.Double))
		f.float = err == nil
	}
}

func (f *valueForms) typeOf(name string, spellings map[string]string) *types.Type {
	key := &types.Key{Name: name, Number: f.numberType(), Time: types.Of(types.Date), Spellings: spellings}
	if f.clock {
		key.Time = types.Of(types.Timestamp)
	}
	t := &types.Type{Kind: types.Varchar, Key: key}
	switch {
	case !f.seen:
		// Only NULLs so far: text that may be compared with a number rules out the least.
		t.Digits = true
	case !f.notInteger && !f.notDay:
		t.Kind, key.Shape = types.BigInt, "00000000"
	case !f.notInteger && !f.notHour:
		t.Kind, key.Shape = types.BigInt, "0000000000"
	case !f.notInteger:
		t.Kind = types.BigInt
	case !f.notDigits:
		t.Digits = true
	case !f.notDate:
		t.Kind, key.Shape = types.Date, "0000-00-00"
	}
	return t
}

// numberType holds each value that is a number, exactly if any type can.
func (f *valueForms) numberType() *types.Type {
	switch {
	case f.float || f.whole+f.scale > types.MaxPrecision:
		return types.Of(types.Double)
	case f.decimal:
		return types.DecimalOf(f.whole+f.scale, f.scale)
	default:
		return types.Of(types.BigInt)
	}
}
