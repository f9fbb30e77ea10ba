package orc

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/prune"
	"github.com/minisql/minisql/internal/types"
)

// writer is the program that wrote a file, which decides how far its statistics can be trusted.
type writer struct {
	id, version uint64
	software    string
}

const (
	writerJava   = 0
	writerCpp    = 1
	writerPresto = 2
	writerTrino  = 4
)

// FileBounds returns what the statistics say of a column in the whole file.
func (t *Tail) FileBounds(c *Column) prune.Bounds {
	return t.bounds(c, nth(t.footer, footerStatistics, c.ID), t.rows)
}

// StripeBounds returns what the statistics say of a column in one stripe.
func (t *Tail) StripeBounds(stripe int, c *Column) prune.Bounds {
	all := t.stripeStats()
	if len(all) != len(t.Stripes) {
		return prune.Bounds{}
	}
	return t.bounds(c, nth(all[stripe], 1, c.ID), t.Stripes[stripe].Rows)
}

// splitStripeStats returns nothing for damaged metadata: statistics only ever save work.
func (t *Tail) splitStripeStats(stored []byte) (stripes [][]byte) {
	metadata, err := t.expandAll(stored)
	m := message{rest: metadata}
	for err == nil && len(stripes) <= len(t.Stripes) && m.next() {
		stripes = append(stripes, m.bytes)
	}
	if m.broken {
		return nil
	}
	return stripes
}

// The fields of ColumnStatistics.
const (
	statsCount   = 1
	statsHasNull = 10
)

var statsFieldOf = map[types.Kind]int{
	types.TinyInt: 2, types.SmallInt: 2, types.Integer: 2, types.BigInt: 2, types.Real: 3, types.Double: 3,
	types.Varchar: 4, types.Boolean: 5, types.Decimal: 6, types.Date: 7, types.Timestamp: 9,
}

// bounds reads the ColumnStatistics of the given number of rows. Whatever is missing is unknown.
func (t *Tail) bounds(c *Column, statistics []byte, rows int64) (b prune.Bounds) {
	if c.Encrypted || t.writer.id == writerJava && t.writer.version == 0 {
		return b
	}
	count, hasNull, typedField := int64(-1), false, statsFieldOf[c.Type.Kind]
	var typed rangeFields
	m := message{rest: statistics}
	for m.next() {
		switch int(m.number) {
		case statsCount:
			count = m.size()
		case statsHasNull:
			hasNull = m.value != 0
		case typedField:
			typed.parse(m.bytes)
		}
	}
	if m.broken || count > rows {
		return b
	}
	// hasNull alone is not enough: older writers omit it, and it ignores a NULL in a struct above.
	b.NoNulls, b.OnlyNulls = count == rows && !hasNull, count == 0 && hasNull
	if count <= 0 {
		return b
	}
	var known bool
	if b.Min, b.Max, known = t.valueRange(c.Type, &typed, count); known && types.Compare(c.Type, b.Min, b.Max) <= 0 {
		b.Type = c.Type
	}
	return b
}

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

func (t *Tail) valueRange(typ *types.Type, f *rangeFields, count int64) (low, high types.Value, known bool) {
	least, most, both := &f.field[1], &f.field[2], f.present[1] && f.present[2]
	switch typ.Kind {
	case types.Boolean:
		trues := least.appendRepeated(nil)
		if !f.present[1] || len(trues) != 1 {
			return low, high, false
		}
		return types.Value{Int: types.Bool(trues[0] == uint64(count))}, types.Value{Int: types.Bool(trues[0] > 0)}, true
	case types.Real, types.Double:
		low.Float, high.Float = math.Float64frombits(least.value), math.Float64frombits(most.value)
		if typ.Kind == types.Real {
			// C++ takes the range of the doubles that it is given, and rounds only the values.
			low.Float, high.Float = float64(float32(low.Float)), float64(float32(high.Float))
		}
		// A NaN is left out of the range, or spoils it, but shows in the sum.
		// Trino and Presto keep no sum; they write no range when there is a NaN.
		noNaN := f.present[3] && !math.IsNaN(math.Float64frombits(f.field[3].value)) ||
			t.writer.id == writerTrino || t.writer.id == writerPresto
		return low, high, both && noNaN && !math.IsNaN(low.Float) && !math.IsNaN(high.Float)
	case types.Varchar:
		var lowKnown, highKnown bool
		low.Text, lowKnown = f.textBound(1, 4)
		high.Text, highKnown = f.textBound(2, 5)
		return low, high, lowKnown && highKnown
	case types.Decimal:
		// Java's version 6 got the range of short decimals wrong; before version 4 it mishandled their NULLs.
		if t.writer.id == writerJava && (t.writer.version < 4 || t.writer.version == 6 && typ.Precision <= 18) {
			return low, high, false
		}
		low, lowErr := types.Parse(string(least.bytes), typ)
		high, highErr := types.Parse(string(most.bytes), typ)
		return low, high, lowErr == nil && highErr == nil
	case types.Timestamp:
		low.Wide, high.Wide = timestampRange(f.field[3].signed(), f.field[4].signed())
		return low, high, f.present[3] && f.present[4] && t.writer.hasSoundTimestampRanges()
	case types.Date:
		if t.julian {
			return types.Value{Int: fromJulian(least.signed())}, types.Value{Int: fromJulian(most.signed())}, both
		}
	}
	return types.Value{Int: least.signed()}, types.Value{Int: most.signed()}, both
}

// textBound returns the exact end of a range or, for a long text, the bound that stands in for it.
func (f *rangeFields) textBound(exact, bound int) (string, bool) {
	if !f.present[exact] {
		exact = bound
	}
	text := string(f.field[exact].bytes)
	// Java replaces invalid UTF-8 when it writes a bound, and C++ has compared only up to a zero byte.
	return text, f.present[exact] && !strings.ContainsRune(text, utf8.RuneError) && !strings.Contains(text, "\x00")
}

func (w writer) hasSoundTimestampRanges() bool {
	if w.id != writerCpp {
		return w.version >= 6 && (w.id == writerJava || w.id == writerTrino)
	}
	// C++ 1.7.0 to 1.7.4 ignored the writer's zone, and the first of them did not name themselves.
	release, _, _ := strings.Cut(w.software, "-")
	patch, is17 := strings.CutPrefix(release, "1.7.")
	return release != "" && (!is17 || len(patch) > 1 || patch >= "5")
}

// timestampRange widens a range in milliseconds to one that is sure to hold the values as they are read.
func timestampRange(minMillis, maxMillis int64) (low, high types.Int128) {
	// Bounds are rounded, and before 1970 writers are off by a second. Before 1900 they also
	// differ on zone offsets and on the calendar.
	const slack, agreedFrom = 2, year1900 + 2*types.SecondsPerDay
	low = types.Time(types.FloorDiv(minMillis, 1000)-slack, 0)
	high = types.Time(max(agreedFrom, types.FloorDiv(maxMillis, 1000)+slack), 0)
	if low.Hi < agreedFrom {
		low.Hi = math.MinInt64
	}
	return low, high
}
