package expr

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/data/zone"
	"github.com/minisql/minisql/internal/sql/calendar"
)

func bindTimeArithmetic(c *Call) (*Expr, error) {
	a, b := c.Args[0].Type, c.Args[1].Type
	if c.Name == "+" && a.IsInterval() && b.IsTime() || c.Name == "*" && b.IsInterval() {
		c.Args[0], c.Args[1], a, b = c.Args[1], c.Args[0], b, a
	}
	additive := c.Name == "+" || c.Name == "-"
	switch {
	case a.Kind == types.Unknown:
		return NullOf(b, c.Span), nil
	case b.Kind == types.Unknown:
		return NullOf(a, c.Span), nil
	case additive && a.IsTime() && b.IsInterval():
		sign := int64(1)
		if c.Name != "+" {
			sign = -1
		}
		return c.Returns(a, PerRow(shiftTime(sign)))
	case additive && a.IsInterval() && a.Kind == b.Kind, (c.Name == "*" || c.Name == "/") && a.IsInterval() && b.IsInteger():
		return c.Returns(a, integerArithmetic(c.Name[0]))
	case c.Name == "-":
		t, err := c.PromoteAll()
		if err != nil {
			return nil, err
		}
		if !t.IsTime() {
			return nil, c.Mismatch()
		}
		return c.Returns(types.Of(types.IntervalDay), PerRow(timeBetween))
	default:
		return nil, c.Mismatch()
	}
}

func shiftTime(sign int64) RowFunc {
	return func(out *vector.Vector, args []*vector.Vector, i int) error {
		x, amount := calendar.TimestampAt(args[0], i), sign*args[1].Ints[i]
		switch {
		case args[1].Type.Kind == types.IntervalMonth:
			return calendar.AppendTimestamp(out, calendar.MonthsLater(x, amount))
		case out.Type.Kind == types.Date && amount%calendar.MillisPerDay != 0:
			return calendar.ErrClockOnDate
		default:
			return calendar.AppendTimestamp(out, calendar.MillisLater(x, amount))
		}
	}
}

func timeBetween(out *vector.Vector, args []*vector.Vector, i int) error {
	a, b := calendar.TimestampAt(args[0], i).Time(), calendar.TimestampAt(args[1], i).Time()
	out.AppendInt((a.Unix()-b.Unix())*1000 + types.FloorDiv(int64(a.Nanosecond()-b.Nanosecond())+500_000, 1e6))
	return nil
}

var anOffset = Parameter{func(t *types.Type) bool { return t.Kind == types.IntervalDay }, types.Of(types.IntervalDay)}

// BindAtTimeZone gives an instant another zone. A date or a plain timestamp is taken to be in UTC.
func BindAtTimeZone(c *Call) (*Expr, error) {
	switch {
	case c.Takes(0, ATime, AText):
		c.Args[0] = Promote(c.Args[0], instant)
		return ReturnsCompiled(c, instant, 1, calendar.FindZone, func(id zone.ID) RowFunc {
			return func(out *vector.Vector, args []*vector.Vector, i int) error {
				return calendar.AppendTimestamp(out, args[0].Wides[i].In(id))
			}
		})
	case c.Takes(0, ATime, anOffset):
		c.Args[0] = Promote(c.Args[0], instant)
		return c.Returns(instant, PerRow(atOffset))
	default:
		return nil, c.Mismatch()
	}
}

func atOffset(out *vector.Vector, args []*vector.Vector, i int) error {
	millis := args[1].Ints[i]
	id, exists := zone.Offset(millis / 1000)
	if !exists || millis%60_000 != 0 {
		return fault.New(fault.ErrValue, "the offset of a time zone is whole minutes, and less than a day; it cannot be %s", args[1].AppendText(nil, i))
	}
	return calendar.AppendTimestamp(out, args[0].Wides[i].In(id))
}
