package orc

import (
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
)

// FileBounds returns what the statistics say of a column in the whole file.
func (t *Tail) FileBounds(c *Column) prune.Bounds {
	return t.bounds(c, nth(t.footer, footerStatistics, c.ID), t.rows, t.zoneOfFile)
}

// StripeBounds returns what the statistics say of a column in one stripe.
func (t *Tail) StripeBounds(stripe int, c *Column) prune.Bounds {
	all := t.stripeStats()
	if len(all) != len(t.Stripes) {
		return prune.Bounds{}
	}
	zoneName := t.zoneOfFile
	if stripe == len(t.Stripes)-1 {
		zoneName = t.lastZone
	}
	return t.bounds(c, nth(all[stripe], 1, c.ID), t.Stripes[stripe].Rows, zoneName)
}

// Distrust implements format.Contents.
func (t *Tail) Distrust(_ int, c *Column) format.Distrust {
	const unknownWriter = "the writer is not known to get them right"
	switch {
	case !t.writer.hasSoundStatistics():
		return format.Distrust{Range: unknownWriter, Nulls: unknownWriter}
	case statsFieldOf[c.Type.Kind] == 0:
		return format.Distrust{Range: "ORC has no sound range for this type"}
	case !t.writer.hasSoundRanges(c):
		return format.Distrust{Range: "the writer's release is not known to get this type's range right"}
	default:
		return format.Distrust{}
	}
}

// zoneOfFile returns the zone of all the stripes, or "" if the tail does not show it.
// Only Java joins the stripes of several files, which may come from different zones.
func (t *Tail) zoneOfFile() string {
	if len(t.Stripes) > 1 && t.writer.id == writerJava {
		return ""
	}
	return t.lastZone()
}

// zoneIn returns the zone that a stored stripe footer names, or "".
func (t *Tail) zoneIn(stored []byte) (name string) {
	footer, err := t.expandAll(stored)
	m := message{rest: footer}
	for err == nil && m.next() {
		if m.number == stripeFooterZone {
			name = string(m.bytes)
		}
	}
	return name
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
	statsCount    = 1
	statsIntegers = 2
	statsHasNull  = 10
)

var statsFieldOf = map[types.Kind]int{
	types.TinyInt: statsIntegers, types.SmallInt: statsIntegers, types.Integer: statsIntegers, types.BigInt: statsIntegers,
	types.IntervalDay: statsIntegers, types.IntervalMonth: statsIntegers, types.Real: 3, types.Double: 3,
	types.Varchar: 4, types.Boolean: 5, types.Decimal: 6, types.Date: 7, types.Timestamp: 9,
}

// columnStatistics is what a file says of a column in some rows.
type columnStatistics struct {
	count               int64 // of values that are not NULL; -1 if it is missing
	hasNull, deniesNull bool  // neither is set if the writer does not say
	typed               rangeFields
}

func (s *columnStatistics) parse(c *Column, encoded []byte) (ok bool) {
	typedField := statsFieldOf[c.Type.Kind]
	if c.Micros {
		typedField = statsIntegers
	}
	s.count = -1
	m := message{rest: encoded}
	for m.next() {
		switch int(m.number) {
		case statsCount:
			s.count = m.size()
		case statsHasNull:
			s.hasNull, s.deniesNull = m.value != 0, m.value == 0
		case typedField:
			s.typed.parse(m.bytes)
		}
	}
	return !m.broken
}

// countsFit reports whether the counts can be those of the given number of rows.
func (s *columnStatistics) countsFit(c *Column, rows int64) bool {
	// Further down, rows also go uncounted where a struct above is NULL.
	atTop := c.Parent == nil || c.Parent.Parent == nil
	switch {
	case s.count < 0 || s.count > rows:
		return false
	case s.count < rows && s.deniesNull && atTop:
		return false
	case c.Type.Kind == types.Boolean:
		trues, _ := s.typed.trues()
		return trues <= uint64(s.count)
	default:
		return s.count > 0 || !s.typed.hasEnd(c)
	}
}

// bounds reads the ColumnStatistics of the given number of rows. Whatever is missing is unknown, and
// so is everything if a part cannot be true. zoneName gives the writer's zone for those rows, or "".
func (t *Tail) bounds(c *Column, encoded []byte, rows int64, zoneName func() string) prune.Bounds {
	if c.Encrypted || !t.writer.hasSoundStatistics() {
		return prune.Bounds{}
	}
	var s columnStatistics
	if !s.parse(c, encoded) || !s.countsFit(c, rows) {
		return prune.Bounds{}
	}
	// hasNull alone is not enough: older writers omit it, and it ignores a NULL in a struct above.
	b := prune.Bounds{NoNulls: s.count == rows && !s.hasNull, OnlyNulls: s.count == 0 && s.hasNull}
	if s.count == 0 {
		return b
	}
	low, high, known := t.storedRange(c, &s)
	if !known || !t.writer.hasSoundRanges(c) {
		return b
	}
	if types.Compare(c.Type, low, high) > 0 || !holds(c.Type, low) || !holds(c.Type, high) {
		return prune.Bounds{}
	}
	if c.Type.Kind == types.Timestamp && !c.Micros {
		low.Wide, high.Wide = widenTimes(low.Wide, high.Wide, c.Type.Instant || isUTC(zoneName()))
	}
	b.Type, b.Min, b.Max = c.Type, low, high
	return b
}
