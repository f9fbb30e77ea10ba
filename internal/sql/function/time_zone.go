package function

import (
	"math"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/data/zone"
	"github.com/minisql/minisql/internal/sql/calendar"
	"github.com/minisql/minisql/internal/sql/expr"
)

// bindWithTimeZone takes a plain timestamp for the wall clock in a zone.
func bindWithTimeZone(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, expr.ATime, expr.AText) || c.Args[0].Type.Instant {
		return nil, c.Mismatch()
	}
	return expr.ReturnsCompiled(c, instant, 1, calendar.FindZone, func(id zone.ID) expr.RowFunc {
		return func(out *vector.Vector, args []*vector.Vector, i int) error {
			clock := calendar.TimestampAt(args[0], i)
			// Of a time that comes twice, Trino takes the one whose offset holds at that time of UTC.
			return calendar.AppendTimestamp(out, calendar.InZone(clock, id, id.OffsetAt(clock.Hi)))
		}
	})
}

// offsetField binds a function that gives the hours or the minutes of a value's offset from UTC.
func offsetField(unit int64) expr.Binder {
	return simple(bigint, func(out *vector.Vector, args []*vector.Vector, i int) error {
		out.AppendInt(calendar.TimestampAt(args[0], i).Offset() / unit % 60)
		return nil
	}, 0, expr.ATime)
}

func bindFromUnixtime(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(1, aNumber, expr.AText) && !c.Takes(0, aNumber, expr.AnInteger, expr.AnInteger) {
		return nil, c.Mismatch()
	}
	seconds := &expr.Call{Name: c.Name, Args: []*expr.Expr{expr.Promote(c.Args[0], double)}, Span: c.Span}
	moment, err := seconds.Returns(instant, expr.PerRow(fromUnixtime))
	switch {
	case err != nil || len(c.Args) == 1:
		return moment, err
	case len(c.Args) == 2:
		return expr.Operator(expr.AtTimeZone, c.Span, moment, c.Args[1])
	default:
		offset := expr.Known("+", intervalOf(c.Args[1], "hour"), intervalOf(c.Args[2], "minute"))
		return expr.Operator(expr.AtTimeZone, c.Span, moment, offset)
	}
}

// intervalOf returns an integer as an interval of that many units.
func intervalOf(count *expr.Expr, unit string) *expr.Expr {
	return expr.Known("*", count, expr.Constant(dayInterval, types.Value{Int: timeUnits[unit].millis}, count.Span))
}

func fromUnixtime(out *vector.Vector, args []*vector.Vector, i int) error {
	const farthest = 1 << 51 // Trino's range
	millis := math.Floor(1000*args[0].Floats[i] + 0.5)
	if math.IsNaN(millis) || math.Abs(millis) >= farthest {
		return fault.New(fault.ErrValue, "%s seconds since 1970 are out of range", args[0].AppendText(nil, i))
	}
	return calendar.AppendTimestamp(out, types.FromTime(time.UnixMilli(int64(millis))))
}

func fromUnixNanos(out *vector.Vector, args []*vector.Vector, i int) error {
	return calendar.AppendTimestamp(out, types.FromTime(time.Unix(0, args[0].Ints[i])))
}

func toUnixtime(out *vector.Vector, args []*vector.Vector, i int) error {
	out.AppendFloat(types.DecimalToFloat(nanosOf(calendar.TimestampAt(args[0], i).Time()), 9, double))
	return nil
}

func nanosOf(t time.Time) types.Int128 {
	whole, _ := types.Wide(t.Unix()).Mul(types.Wide(1e9))
	nanos, _ := whole.Add(types.Wide(int64(t.Nanosecond())))
	return nanos
}
