package function

import (
	"math"
	"strings"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/calendar"
	"github.com/minisql/minisql/internal/sql/expr"
)

// timeUnit is some months, or else some milliseconds.
type timeUnit struct{ months, millis int64 }

var timeUnits = map[string]timeUnit{
	"year": {months: 12}, "quarter": {months: 3}, "month": {months: 1},
	"week": {millis: 7 * calendar.MillisPerDay}, "day": {millis: calendar.MillisPerDay},
	"hour": {millis: 3_600_000}, "minute": {millis: 60_000}, "second": {millis: 1000}, "millisecond": {millis: 1},
}

// isOfClock reports whether the unit is shorter than a day. Those measure time that has passed, and the
// others go by the calendar, on which a day has 23 or 25 hours when a zone's clocks change.
func (u timeUnit) isOfClock() bool { return u.millis%calendar.MillisPerDay != 0 }

// start returns the start of the unit in which a wall clock lies. A week starts on Monday.
func (u timeUnit) start(t time.Time) time.Time {
	switch {
	case u.months > 0:
		year, month, _ := t.Date()
		return time.Date(year, month-(month-1)%time.Month(u.months), 1, 0, 0, 0, 0, time.UTC)
	case u.isOfClock():
		return t.Truncate(time.Duration(u.millis) * time.Millisecond)
	case u.millis == calendar.MillisPerDay:
		return startOfDay(t)
	default:
		return daysLater(startOfDay(t), 1-dayOfWeek(t))
	}
}

// unitOf returns a function that reads the name of a unit that values of type t have.
func unitOf(t *types.Type) func(string) (timeUnit, error) {
	return func(name string) (timeUnit, error) {
		unit, known := timeUnits[strings.ToLower(name)]
		if !known || t.Kind == types.Date && unit.isOfClock() {
			return unit, fault.New(fault.ErrValue, "'%s' is not a unit of a %s", fault.Shorten(name), t.Kind)
		}
		return unit, nil
	}
}

func bindDateAdd(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, expr.AText, expr.AnInteger, expr.ATime) {
		return nil, c.Mismatch()
	}
	t := c.Args[2].Type
	return expr.ReturnsCompiled(c, t, 0, unitOf(t), func(unit timeUnit) expr.RowFunc {
		return func(out *vector.Vector, args []*vector.Vector, i int) error {
			amount, fits := types.Product(args[1].Ints[i], unit.months+unit.millis).Int64()
			switch x := calendar.TimestampAt(args[2], i); {
			case !fits || unit.months > 0 && max(amount, -amount) > math.MaxInt32:
				return expr.Overflow(t)
			case unit.months > 0:
				return calendar.AppendTimestamp(out, calendar.MonthsLater(x, amount))
			case unit.isOfClock() || !x.Zone().IsRegion():
				return calendar.AppendTimestamp(out, calendar.MillisLater(x, amount))
			default:
				return calendar.AppendTimestamp(out, calendar.WithWallClock(x, calendar.MillisLater(x.WallClock(), amount).Time()))
			}
		}
	})
}

func bindDateDiff(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, expr.AText, expr.ATime, expr.ATime) {
		return nil, c.Mismatch()
	}
	t, err := expr.Unify(c.Args[1:], c.Name)
	if err != nil {
		return nil, err
	}
	return expr.ReturnsCompiled(c, bigint, 0, unitOf(t), func(unit timeUnit) expr.RowFunc {
		return func(out *vector.Vector, args []*vector.Vector, i int) error {
			start, end := calendar.TimestampAt(args[1], i), calendar.TimestampAt(args[2], i)
			if !unit.isOfClock() {
				start, end = start.WallClock(), end.In(start.Zone()).WallClock()
			}
			from, to := start.Time(), end.Time()
			if unit.months > 0 {
				out.AppendInt(monthsBetween(from, to) / unit.months)
			} else {
				out.AppendInt((to.UnixMilli() - from.UnixMilli()) / unit.millis)
			}
			return nil
		}
	})
}

// monthsBetween counts whole months. From the 31st to a shorter month's last day is one.
func monthsBetween(from, to time.Time) int64 {
	if to.Before(from) {
		return -monthsBetween(to, from)
	}
	months := int64(12*(to.Year()-from.Year()) + month(to) - month(from))
	if calendar.AddMonths(from, months).After(to) {
		months--
	}
	return months
}

func week(t time.Time) int {
	_, number := t.ISOWeek()
	return number
}

func lastDayOfMonth(out *vector.Vector, args []*vector.Vector, i int) error {
	t := calendar.WallClockAt(args[0], i)
	return calendar.AppendTimestamp(out, types.FromTime(time.Date(t.Year(), t.Month()+1, 0, 0, 0, 0, 0, time.UTC)))
}

func bindDate(c *expr.Call) (*expr.Expr, error) {
	if len(c.Args) != 1 || !c.Takes(0, expr.ATime) && !c.Takes(0, expr.AText) {
		return nil, c.Mismatch()
	}
	return expr.Cast(c.Args[0], date, false, c.Span)
}

func bindDateTrunc(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, expr.AText, expr.ATime) {
		return nil, c.Mismatch()
	}
	t := c.Args[1].Type
	return expr.ReturnsCompiled(c, t, 0, unitOf(t), func(unit timeUnit) expr.RowFunc {
		return func(out *vector.Vector, args []*vector.Vector, i int) error {
			x := calendar.TimestampAt(args[1], i)
			start := unit.start(x.WallClock().Time())
			if unit.isOfClock() {
				return calendar.AppendTimestamp(out, types.FromTime(start).AtOffset(x.Zone(), x.Offset()))
			}
			return calendar.AppendTimestamp(out, calendar.WithWallClock(x, start))
		}
	})
}
