package expr

import (
	"math"
	"strings"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// timeUnit is some months, or else some milliseconds.
type timeUnit struct{ months, millis int64 }

var timeUnits = map[string]timeUnit{
	"year": {months: 12}, "quarter": {months: 3}, "month": {months: 1},
	"week": {millis: 7 * millisPerDay}, "day": {millis: millisPerDay},
	"hour": {millis: 3_600_000}, "minute": {millis: 60_000}, "second": {millis: 1000}, "millisecond": {millis: 1},
}

// isOfClock reports whether the unit is shorter than a day. Those measure time that has passed, and the
// others go by the calendar, on which a day has 23 or 25 hours when a zone's clocks change.
func (u timeUnit) isOfClock() bool { return u.millis%millisPerDay != 0 }

// start returns the start of the unit in which a wall clock lies. A week starts on Monday.
func (u timeUnit) start(t time.Time) time.Time {
	switch {
	case u.months > 0:
		year, month, _ := t.Date()
		return time.Date(year, month-(month-1)%time.Month(u.months), 1, 0, 0, 0, 0, time.UTC)
	case u.isOfClock():
		return t.Truncate(time.Duration(u.millis) * time.Millisecond)
	case u.millis == millisPerDay:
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

// addMonths makes a day that the new month lacks its last.
func addMonths(t time.Time, months int64) time.Time {
	shifted := t.AddDate(0, int(months), 0)
	if shifted.Day() != t.Day() {
		return shifted.AddDate(0, 0, -shifted.Day())
	}
	return shifted
}

func monthsLater(x types.Int128, months int64) types.Int128 {
	return withClock(x, addMonths(x.WallClock().Time(), months))
}

func millisLater(x types.Int128, millis int64) types.Int128 {
	return types.Time(x.Hi+millis/1000, int64(x.InUTC().Lo)+millis%1000*1e6).In(x.Zone())
}

func bindDateAdd(c *call) (*Expr, error) {
	if !c.takes(0, aText, aWhole, aTime) {
		return nil, c.mismatch()
	}
	t := c.args[2].Type
	return returnsWith(c, t, 0, unitOf(t), func(unit timeUnit) rowFunc {
		return func(out *vector.Vector, args []*vector.Vector, i int) error {
			amount, fits := integerOperation('*', args[1].Ints[i], unit.months+unit.millis)
			switch x := stampAt(args[2], i); {
			case !fits || unit.months > 0 && max(amount, -amount) > math.MaxInt32:
				return overflow(t)
			case unit.months > 0:
				return appendStamp(out, monthsLater(x, amount))
			case unit.isOfClock() || !x.Zone().IsRegion():
				return appendStamp(out, millisLater(x, amount))
			default:
				return appendStamp(out, withClock(x, millisLater(x.WallClock(), amount).Time()))
			}
		}
	})
}

func bindDateDiff(c *call) (*Expr, error) {
	if !c.takes(0, aText, aTime, aTime) {
		return nil, c.mismatch()
	}
	t, err := Unify(c.args[1:], c.name)
	if err != nil {
		return nil, err
	}
	return returnsWith(c, bigint, 0, unitOf(t), func(unit timeUnit) rowFunc {
		return func(out *vector.Vector, args []*vector.Vector, i int) error {
			start, end := stampAt(args[1], i), stampAt(args[2], i)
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
	if addMonths(from, months).After(to) {
		months--
	}
	return months
}

func week(t time.Time) int {
	_, number := t.ISOWeek()
	return number
}

func lastDayOfMonth(out *vector.Vector, args []*vector.Vector, i int) error {
	t := clockAt(args[0], i)
	return appendStamp(out, types.FromTime(time.Date(t.Year(), t.Month()+1, 0, 0, 0, 0, 0, time.UTC)))
}

func bindDate(c *call) (*Expr, error) {
	if len(c.args) != 1 || !c.takes(0, aTime) && !c.takes(0, aText) {
		return nil, c.mismatch()
	}
	return Cast(c.args[0], date, false, c.span)
}
