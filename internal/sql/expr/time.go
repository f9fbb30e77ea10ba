package expr

import (
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/data/zone"
)

const millisPerDay = 1000 * types.SecondsPerDay

// stampAt returns a row of dates or timestamps as a timestamp, with its zone.
func stampAt(v *vector.Vector, i int) types.Int128 {
	if v.Type.Kind == types.Date {
		return types.Int128{Hi: v.Ints[i] * types.SecondsPerDay}
	}
	return v.Wides[i]
}

// clockAt returns the wall clock of such a row. Calendars are reckoned with these, as times in UTC.
func clockAt(v *vector.Vector, i int) time.Time { return stampAt(v, i).WallClock().Time() }

// withClock returns the timestamp in the zone of x that has another wall clock. Of two such, it is the one with the offset of x.
func withClock(x types.Int128, clock time.Time) types.Int128 {
	if x.Zone() == zone.UTC {
		return types.FromTime(clock)
	}
	return inZone(types.FromTime(clock), x.Zone(), x.Offset())
}

// inZone returns the instant at which a zone has a wall clock, with the preferred offset if it can.
func inZone(clock types.Int128, id zone.ID, preferred int64) types.Int128 {
	if id.Shows(clock.Hi, preferred) {
		return clock.AtOffset(id, preferred)
	}
	return clock.AtOffset(id, id.OffsetFor(clock.Hi))
}

// appendStamp adds a row to a vector of dates or timestamps.
func appendStamp(out *vector.Vector, x types.Int128) error {
	day := types.FloorDiv(x.Hi, types.SecondsPerDay)
	if !date.Holds(day) {
		return overflow(out.Type)
	}
	if out.Type.Kind == types.Date {
		out.AppendInt(day)
	} else {
		out.AppendWide(x)
	}
	return nil
}

func bindTimeArithmetic(c *call) (*Expr, error) {
	a, b := c.args[0].Type, c.args[1].Type
	if c.name == "+" && a.IsInterval() && b.IsTime() || c.name == "*" && b.IsInterval() {
		c.args[0], c.args[1], a, b = c.args[1], c.args[0], b, a
	}
	additive := c.name == "+" || c.name == "-"
	switch {
	case a.Kind == types.Unknown:
		return nullOf(b, c.span), nil
	case b.Kind == types.Unknown:
		return nullOf(a, c.span), nil
	case additive && a.IsTime() && b.IsInterval():
		sign := int64(1)
		if c.name != "+" {
			sign = -1
		}
		return c.returns(a, perRow(shiftTime(sign)))
	case additive && a.IsInterval() && a.Kind == b.Kind, (c.name == "*" || c.name == "/") && a.IsInterval() && b.IsInteger():
		return c.returns(a, integerArithmetic(c.name[0]))
	case c.name == "-":
		t, err := c.promoteAll()
		if err != nil {
			return nil, err
		}
		if !t.IsTime() {
			return nil, c.mismatch()
		}
		return c.returns(types.Of(types.IntervalDay), perRow(timeBetween))
	default:
		return nil, c.mismatch()
	}
}

var errClockOnDate = fault.New(fault.ErrValue, "cannot add hours, minutes or seconds to a date")

func shiftTime(sign int64) rowFunc {
	return func(out *vector.Vector, args []*vector.Vector, i int) error {
		x, amount := stampAt(args[0], i), sign*args[1].Ints[i]
		switch {
		case args[1].Type.Kind == types.IntervalMonth:
			return appendStamp(out, monthsLater(x, amount))
		case out.Type.Kind == types.Date && amount%millisPerDay != 0:
			return errClockOnDate
		default:
			return appendStamp(out, millisLater(x, amount))
		}
	}
}

func timeBetween(out *vector.Vector, args []*vector.Vector, i int) error {
	a, b := stampAt(args[0], i).Time(), stampAt(args[1], i).Time()
	out.AppendInt((a.Unix()-b.Unix())*1000 + types.FloorDiv(int64(a.Nanosecond()-b.Nanosecond())+500_000, 1e6))
	return nil
}

// timeField binds a function that gives one field of a date or a timestamp.
func timeField(field func(time.Time) int) func(*call) (*Expr, error) {
	return simple(bigint, func(out *vector.Vector, args []*vector.Vector, i int) error {
		out.AppendInt(int64(field(clockAt(args[0], i))))
		return nil
	}, 0, aTime)
}

// timeOrIntervalField binds a function that also gives a field of one kind of interval: its whole
// units, less those that make up a larger unit, which has the given number of them.
func timeOrIntervalField(field func(time.Time) int, kind types.Kind, unit, perLarger int64) func(*call) (*Expr, error) {
	return func(c *call) (*Expr, error) {
		if len(c.args) != 1 || c.args[0].Type.Kind != kind {
			return timeField(field)(c)
		}
		return c.returns(bigint, perRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
			out.AppendInt(args[0].Ints[i] / unit % perLarger)
			return nil
		}))
	}
}

func month(t time.Time) int { return int(t.Month()) }

func quarter(t time.Time) int { return (month(t) + 2) / 3 }

// dayOfWeek counts from Monday, which is 1.
func dayOfWeek(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 }

func bindDateTrunc(c *call) (*Expr, error) {
	if !c.takes(0, aText, aTime) {
		return nil, c.mismatch()
	}
	t := c.args[1].Type
	return returnsWith(c, t, 0, unitOf(t), func(unit timeUnit) rowFunc {
		return func(out *vector.Vector, args []*vector.Vector, i int) error {
			x := stampAt(args[1], i)
			start := unit.start(x.WallClock().Time())
			if unit.isOfClock() {
				return appendStamp(out, types.FromTime(start).AtOffset(x.Zone(), x.Offset()))
			}
			return appendStamp(out, withClock(x, start))
		}
	})
}
