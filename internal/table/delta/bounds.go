package delta

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
)

// columnStats finds the statistics of a column, or of a field within one, in any file.
type columnStats struct {
	of *types.Type
	// numbers are those of the names of its least value, its greatest value and its count of NULLs.
	numbers    [3]int
	isInStruct bool
}

// statsOf returns nil for a field that can have no statistics.
func (s *state) statsOf(column int, fields []string) *columnStats {
	top := s.schema.stored[column]
	f := top.below(fields)
	if f == nil || f.sqlType.Kind == types.Unknown || f.sqlType.Layout() == types.Nested {
		return nil
	}
	c := &columnStats{of: f.sqlType, isInStruct: len(fields) > 0}
	for i, sort := range []string{minValues, maxValues, nullCount} {
		name := appendText(nil, sort)
		for depth := range len(fields) + 1 {
			name = appendText(name, top.below(fields[:depth]).physical)
		}
		c.numbers[i] = s.names.find(name)
	}
	return c
}

// boundsIn trusts the statistics that can be true. The log does not say which writer they came from.
func (c *columnStats) boundsIn(f *dataFile) (bounds prune.Bounds) {
	if c == nil {
		return bounds
	}
	texts, found := f.stats.of(c.numbers)
	if found[0] && found[1] {
		bounds = rangeOf(c.of, texts[0], texts[1])
	}
	// Writers disagree on whether a field of a NULL struct counts.
	if !found[2] || c.isInStruct {
		return bounds
	}
	nulls, err := strconv.ParseInt(texts[2], 10, 64)
	if err == nil {
		bounds.NoNulls, bounds.OnlyNulls = nulls == 0, nulls == f.Rows && nulls > 0 && !found[0] && !found[1]
	}
	return bounds
}

// sharedBounds returns bounds that lie within those of every file, if there are any.
func (s *state) sharedBounds(c *columnStats) (_ prune.Bounds, isShared bool) {
	if c == nil {
		return prune.Bounds{}, true
	}
	known, found := s.shared.Load(*c)
	if !found {
		var shared prune.Bounds
		for _, f := range s.files {
			shared = narrower(shared, c.boundsIn(f))
		}
		known, _ = s.shared.LoadOrStore(*c, shared)
	}
	shared := known.(prune.Bounds)
	return shared, !shared.OnlyNulls && (shared.Type == nil || types.Compare(shared.Type, shared.Min, shared.Max) <= 0)
}

func narrower(a, b prune.Bounds) prune.Bounds {
	a.NoNulls, a.OnlyNulls = a.NoNulls || b.NoNulls, a.OnlyNulls || b.OnlyNulls
	if b.Type == nil {
		return a
	}
	if a.Type == nil || types.Compare(b.Type, b.Min, a.Min) > 0 {
		a.Min = b.Min
	}
	if a.Type == nil || types.Compare(b.Type, b.Max, a.Max) < 0 {
		a.Max = b.Max
	}
	a.Type = b.Type
	return a
}

// rangeOf returns a range that is sure to hold the values, given the bounds as they were written.
// Floats have none, since most writers leave NaN out of them.
func rangeOf(t *types.Type, low, high string) prune.Bounds {
	b := prune.Bounds{Type: t}
	var isSound bool
	switch {
	case t.Kind == types.Varchar:
		b.Min, b.Max = textRange(low, high)
		isSound = true
	case t.Kind == types.Decimal:
		b.Min, b.Max, isSound = decimalRange(t, low, high)
	case t.IsInteger() || t.IsTime():
		b.Min, b.Max, isSound = parsedRange(t, low, high)
	}
	if !isSound || types.Compare(t, b.Min, b.Max) > 0 {
		return prune.Bounds{}
	}
	return b
}

// cutMarks end a text that was cut: what is left of half a character, or one that was added to raise the bound, and may not do so.
const cutMarks = "?\x7f\U0010ffff"

// textRange takes either bound for the start of a longer text.
func textRange(low, high string) (least, greatest types.Value) {
	return types.Value{Text: sureStart(low)}, types.Value{Text: sureStart(high) + "\xff"}
}

// sureStart leaves out all from the first bytes on that were not UTF-8, since a bound does not keep those.
func sureStart(bound string) string {
	bound, _, _ = strings.Cut(bound, "\ufffd")
	return strings.TrimRight(bound, cutMarks)
}

// decimalRange allows for writers that put a decimal through a double.
func decimalRange(t *types.Type, low, high string) (least, greatest types.Value, isSound bool) {
	const roundoff, mostExact = 1e-14, 1e18
	unscaled := func(text string, outwards float64) (types.Value, bool) {
		f, err := strconv.ParseFloat(text, 64)
		f *= math.Pow10(t.Scale)
		fits := err == nil && math.Abs(f) <= min(math.Pow10(t.Precision), mostExact)
		return types.Value{Wide: types.Wide(int64(math.Round(f + outwards*roundoff*math.Abs(f))))}, fits
	}
	least, lowFits := unscaled(low, -1)
	greatest, highFits := unscaled(high, 1)
	return least, greatest, lowFits && highFits
}

func parsedRange(t *types.Type, low, high string) (least, greatest types.Value, isSound bool) {
	least, lowErr := types.Parse(low, t)
	greatest, highErr := types.Parse(high, t)
	switch {
	case lowErr != nil || highErr != nil:
		return least, greatest, false
	case t.Kind == types.Date: // a file may be in the Julian calendar
		return least, greatest, least.Int >= types.GregorianStart
	case t.Kind == types.Timestamp:
		return moved(least, -1), moved(greatest, 1), least.Wide.Time().Year() >= firstStandardYear
	default:
		return least, greatest, true
	}
}

const (
	// Before firstStandardYear, Spark's calendars and zones have differed between its versions.
	firstStandardYear = 1901
	// Before firstWholeOffsetYear a zone's offset may have seconds, which the bounds leave out.
	firstWholeOffsetYear = 1973
)

// moved takes a bound outwards by what may have been cut from it.
func moved(bound types.Value, outwards time.Duration) types.Value {
	at, margin := bound.Wide.Time(), time.Millisecond
	if at.Year() < firstWholeOffsetYear {
		margin = time.Minute
	}
	return types.Value{Wide: types.FromTime(at.Add(outwards * margin))}
}
