package types

import (
	"time"

	"github.com/minisql/minisql/internal/data/zone"
)

// A timestamp with time zone is its instant, as Time has it, with a zone.ID in the upper half of Lo. So the zone goes
// wherever the value is copied, and a value from a file, which is in UTC, needs no mark. Whatever compares, hashes or
// stores such a value takes its WideKey first.

const zoneShift = 32

// NanosMask picks the nanoseconds from the Lo of a timestamp.
const NanosMask = 1<<zoneShift - 1

// Zone returns the zone of the timestamp x. That of a plain timestamp is UTC.
func (x Int128) Zone() zone.ID { return zone.ID(x.Lo >> zoneShift) }

// InUTC returns the instant of the timestamp x, without its zone.
func (x Int128) InUTC() Int128 { return Int128{Hi: x.Hi, Lo: x.Lo & NanosMask} }

// WideKey returns a value of t, which has the Wides layout, without what equal values may differ in.
func (t *Type) WideKey(x Int128) Int128 {
	if t.Kind == Timestamp {
		return x.InUTC()
	}
	return x
}

// In returns the instant of the timestamp x in another zone.
func (x Int128) In(id zone.ID) Int128 {
	return Int128{Hi: x.Hi, Lo: x.Lo&NanosMask | uint64(id)<<zoneShift}
}

// Offset returns how many seconds the wall clock of the timestamp x is ahead of UTC.
func (x Int128) Offset() int64 {
	if x.Zone() == zone.UTC {
		return 0
	}
	return x.Zone().OffsetAt(x.Hi)
}

// WallClock returns what clocks show at the timestamp x in its zone, as a plain timestamp.
func (x Int128) WallClock() Int128 { return Int128{Hi: x.Hi + x.Offset(), Lo: x.Lo & NanosMask} }

// AtOffset returns the instant at which the clocks of a zone show the plain timestamp x, if they then have the given offset.
func (x Int128) AtOffset(id zone.ID, offset int64) Int128 {
	return Int128{Hi: x.Hi - offset, Lo: x.Lo}.In(id)
}

// FromZonedTime returns t with its zone.
func FromZonedTime(t time.Time) Int128 { return FromTime(t).In(zone.Of(t)) }

// ZonedTime returns the timestamp x as a time in its zone.
func (x Int128) ZonedTime() time.Time { return x.Time().In(x.Zone().Location()) }

// appendZoned appends a timestamp that is not in UTC, so that it reads back as the same instant. A time that its
// region's clocks show for the second time has its offset in the place of the region's name.
func appendZoned(dst []byte, x Int128) []byte {
	clock, id := x.WallClock(), x.Zone()
	offset := clock.Hi - x.Hi
	if id.OffsetFor(clock.Hi) != offset {
		id, _ = zone.Offset(offset)
	}
	return appendClockIn(dst, clock, id)
}

// AppendWithZone appends a timestamp with time zone as a cast to text gives it: always with the name of its zone.
func AppendWithZone(dst []byte, x Int128) []byte { return appendClockIn(dst, x.WallClock(), x.Zone()) }

func appendClockIn(dst []byte, clock Int128, id zone.ID) []byte {
	dst = append(AppendTimestamp(dst, clock), ' ')
	return append(dst, id.String()...)
}
