package orc

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/zone"
)

// rangeFields holds the fields of the statistics of one type, by number.
type rangeFields struct {
	present [6]bool
	field   [6]message
}

func (f *rangeFields) parse(data []byte) {
	m := message{rest: data}
	for m.next() {
		if int(m.number) < len(f.field) {
			f.present[m.number], f.field[m.number] = true, m
		}
	}
	if m.broken {
		*f = rangeFields{}
	}
}

// hasEnd reports whether there is a minimum or a maximum.
func (f *rangeFields) hasEnd(c *Column) bool {
	hasTimeInUTC := c.Type.Kind == types.Timestamp && !c.Micros && (f.present[3] || f.present[4])
	return f.present[1] || f.present[2] || hasTimeInUTC
}

// trues returns how many values of a boolean column are true.
func (f *rangeFields) trues() (count uint64, known bool) {
	counts := f.field[1].appendRepeated(nil)
	if !f.present[1] || len(counts) != 1 {
		return 0, false
	}
	return counts[0], true
}

// storedRange returns the range that the writer gave, if it holds every value.
func (t *Tail) storedRange(c *Column, s *columnStatistics) (low, high types.Value, known bool) {
	f := &s.typed
	least, most, both := &f.field[1], &f.field[2], f.present[1] && f.present[2]
	switch typ := c.Type; {
	case typ.Kind == types.Boolean:
		var trues uint64
		trues, known = f.trues()
		low.Int, high.Int = types.Bool(trues == uint64(s.count)), types.Bool(trues > 0)
		return low, high, known
	case typ.IsFloat():
		low.Float, high.Float = math.Float64frombits(least.value), math.Float64frombits(most.value)
		if typ.Kind == types.Real {
			// C++ takes the range of the doubles that it is given, and rounds only the values.
			low.Float, high.Float = float64(float32(low.Float)), float64(float32(high.Float))
		}
		// A NaN is left out of the range, or spoils it, but shows in the sum.
		// Trino and Presto keep no sum; they write no range when there is a NaN.
		noNaN := f.present[3] && !math.IsNaN(math.Float64frombits(f.field[3].value)) || t.writer.isTrinoOrPresto()
		return low, high, both && noNaN && !math.IsNaN(low.Float) && !math.IsNaN(high.Float)
	case typ.Kind == types.Varchar:
		var lowKnown, highKnown bool
		low.Text, lowKnown = f.textBound(1, 4)
		high.Text, highKnown = f.textBound(2, 5)
		return low, high, lowKnown && highKnown
	case typ.Kind == types.Decimal:
		low, lowErr := types.Parse(string(least.bytes), typ)
		high, highErr := types.Parse(string(most.bytes), typ)
		return low, high, lowErr == nil && highErr == nil
	case typ.Kind == types.Timestamp && c.Micros:
		low.Wide, high.Wide = types.FromMicros(least.signed()), types.FromMicros(most.signed())
	case typ.Kind == types.Timestamp:
		low.Wide, high.Wide = fromMillis(f.field[3].signed()), fromMillis(f.field[4].signed())
		return low, high, f.present[3] && f.present[4]
	case typ.Kind == types.IntervalDay:
		low.Int, high.Int = least.signed()/1000, most.signed()/1000
		// An end with a fraction of a millisecond is refused when it is read, which pruning should not hide.
		return low, high, both && least.signed()%1000 == 0 && most.signed()%1000 == 0
	case typ.Kind == types.Date && t.isJulian(c) && typ.Holds(least.signed()) && typ.Holds(most.signed()):
		low.Int, high.Int = types.FromJulian(least.signed()), types.FromJulian(most.signed())
	default:
		low.Int, high.Int = least.signed(), most.signed()
	}
	return low, high, both
}

func fromMillis(millis int64) types.Int128 { return types.Time(millis/1e3, millis%1e3*1e6) }

// textBound returns the exact end of a range or, for a long text, the bound that stands in for it.
func (f *rangeFields) textBound(exact, bound int) (string, bool) {
	if !f.present[exact] {
		exact = bound
	}
	text := string(f.field[exact].bytes)
	// Java replaces invalid UTF-8 when it writes a bound, and C++ has compared only up to a zero byte.
	return text, f.present[exact] && !strings.ContainsRune(text, utf8.RuneError) && !strings.Contains(text, "\x00")
}

// holds reports whether a column can have a value. If it cannot, the range is not that of the values as they
// were stored: before 2.1, C++ on ARM took tinyints for unsigned.
func holds(t *types.Type, v types.Value) bool {
	if t.Kind == types.Varchar {
		return t.Length == 0 || utf8.RuneCountInString(v.Text) <= t.Length
	}
	return t.Holds(v.Int)
}

// isUTC is false for "": then the writer's zone is not known.
func isUTC(zoneName string) bool {
	if zoneName == "" {
		return false
	}
	z, err := loadZone(zoneName)
	return err == nil && z.fixed && z.standard == 0
}

// widenTimes widens a range to one that is sure to hold the values as they are read.
func widenTimes(low, high types.Int128, inUTC bool) (types.Int128, types.Int128) {
	// Bounds are rounded, and before 1970 writers are off by a second.
	slack := int64(2)
	if !inUTC {
		// The range is the wall clock by the writer's rules for its zone, and we read by ours. Rules get
		// changed and corrected, by as much as a move across the date line; offsets span -12 to +14 hours.
		slack += 26 * 60 * 60
	}
	// Before 1900 writers also differ on zone offsets and on the calendar.
	const agreedFrom = zone.Year1900 + 2*types.SecondsPerDay
	low = types.Time(low.Hi-slack, 0)
	high = types.Time(max(agreedFrom, high.Hi+slack), 0)
	if low.Hi < agreedFrom {
		low.Hi = math.MinInt64
	}
	return low, high
}
