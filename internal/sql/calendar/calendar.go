// Package calendar is the arithmetic on dates and timestamps that operators and functions share.
package calendar

import (
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/data/zone"
)

var date = types.Of(types.Date)

// MillisPerDay is the length of a day in an interval.
const MillisPerDay = 1000 * types.SecondsPerDay

// ErrClockOnDate is the error for moving a date by a part of a day.
var ErrClockOnDate = fault.New(fault.ErrValue, "cannot add hours, minutes or seconds to a date")

// TimestampAt returns a row of dates or timestamps as a timestamp, with its zone.
func TimestampAt(v *vector.Vector, i int) types.Int128 {
	if v.Type.Kind == types.Date {
		return types.Int128{Hi: v.Ints[i] * types.SecondsPerDay}
	}
	return v.Wides[i]
}

// WallClockAt returns the wall clock of such a row. Calendars are reckoned with these, as times in UTC.
func WallClockAt(v *vector.Vector, i int) time.Time { return TimestampAt(v, i).WallClock().Time() }

// AppendTimestamp adds a row to a vector of dates or timestamps.
func AppendTimestamp(out *vector.Vector, x types.Int128) error {
	day := types.FloorDiv(x.Hi, types.SecondsPerDay)
	if !date.Holds(day) {
		return fault.New(fault.ErrValue, "%s overflow", out.Type)
	}
	if out.Type.Kind == types.Date {
		out.AppendInt(day)
	} else {
		out.AppendWide(x)
	}
	return nil
}

// WithWallClock returns the timestamp in the zone of x that has another wall clock. Of two such, it is the one with the offset of x.
func WithWallClock(x types.Int128, clock time.Time) types.Int128 {
	if x.Zone() == zone.UTC {
		return types.FromTime(clock)
	}
	return InZone(types.FromTime(clock), x.Zone(), x.Offset())
}

// InZone returns the instant at which a zone has a wall clock, with the preferred offset if it can.
func InZone(clock types.Int128, id zone.ID, preferred int64) types.Int128 {
	if id.Shows(clock.Hi, preferred) {
		return clock.AtOffset(id, preferred)
	}
	return clock.AtOffset(id, id.OffsetFor(clock.Hi))
}

// FindZone returns the time zone with a name.
func FindZone(name string) (zone.ID, error) {
	id, found := zone.Named(name)
	if !found {
		return id, types.NoSuchZone(name)
	}
	return id, nil
}

// AddMonths moves a wall clock. A day that the new month lacks becomes its last.
func AddMonths(t time.Time, months int64) time.Time {
	shifted := t.AddDate(0, int(months), 0)
	if shifted.Day() != t.Day() {
		return shifted.AddDate(0, 0, -shifted.Day())
	}
	return shifted
}

// MonthsLater moves a timestamp by the calendar of its zone.
func MonthsLater(x types.Int128, months int64) types.Int128 {
	return WithWallClock(x, AddMonths(x.WallClock().Time(), months))
}

// MillisLater moves a timestamp by elapsed time, and keeps its zone.
func MillisLater(x types.Int128, millis int64) types.Int128 {
	return types.Time(x.Hi+millis/1000, int64(x.InUTC().Lo)+millis%1000*1e6).In(x.Zone())
}
