package expr

import (
	"math"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/data/zone"
)

var (
	date      = types.Of(types.Date)
	timestamp = types.Of(types.Timestamp)
	instant   = &types.Type{Kind: types.Timestamp, Instant: true}
)

// ReadsClock reports whether name is that of a function that tells the time.
func ReadsClock(name string) bool {
	return name == "now" || name == "current_timestamp" || name == "current_date"
}

// Clock returns the value that such a function has at a time. Both the date and the instant are in UTC, on any machine.
func Clock(name string, now time.Time, span fault.Span) *Expr {
	if name == "current_date" {
		return Constant(date, types.Value{Int: types.Day(now)}, span)
	}
	return Constant(instant, types.Value{Wide: types.FromTime(now.Truncate(time.Millisecond))}, span)
}

// bindClock meets only the calls that have arguments; the others go to Clock.
func bindClock(c *call) (*Expr, error) { return nil, c.mismatch() }

func findZone(name string) (zone.ID, error) {
	id, found := zone.Named(name)
	if !found {
		return id, types.NoSuchZone(name)
	}
	return id, nil
}

var anOffset = parameter{func(t *types.Type) bool { return t.Kind == types.IntervalDay }, types.Of(types.IntervalDay)}

// bindAtTimeZone gives an instant another zone. A date or a plain timestamp is taken to be in UTC.
func bindAtTimeZone(c *call) (*Expr, error) {
	switch {
	case c.takes(0, aTime, aText):
		c.args[0] = promote(c.args[0], instant)
		return returnsWith(c, instant, 1, findZone, func(id zone.ID) rowFunc {
			return func(out *vector.Vector, args []*vector.Vector, i int) error {
				return appendStamp(out, args[0].Wides[i].In(id))
			}
		})
	case c.takes(0, aTime, anOffset):
		c.args[0] = promote(c.args[0], instant)
		return c.returns(instant, perRow(atOffset))
	default:
		return nil, c.mismatch()
	}
}

func atOffset(out *vector.Vector, args []*vector.Vector, i int) error {
	millis := args[1].Ints[i]
	id, exists := zone.Offset(millis / 1000)
	if !exists || millis%60_000 != 0 {
		return fault.New(fault.ErrValue, "the offset of a time zone is whole minutes, and less than a day; it cannot be %s", args[1].AppendText(nil, i))
	}
	return appendStamp(out, args[0].Wides[i].In(id))
}

const withTimeZone = "with_timezone"

// bindWithTimeZone takes a plain timestamp for the wall clock in a zone.
func bindWithTimeZone(c *call) (*Expr, error) {
	if !c.takes(0, aTime, aText) || c.args[0].Type.Instant {
		return nil, c.mismatch()
	}
	return returnsWith(c, instant, 1, findZone, func(id zone.ID) rowFunc {
		return func(out *vector.Vector, args []*vector.Vector, i int) error {
			clock := stampAt(args[0], i)
			// Of a time that comes twice, Trino takes the one whose offset holds at that time of UTC.
			return appendStamp(out, inZone(clock, id, id.OffsetAt(clock.Hi)))
		}
	})
}

// offsetField binds a function that gives the hours or the minutes of a value's offset from UTC.
func offsetField(unit int64) func(*call) (*Expr, error) {
	return simple(bigint, func(out *vector.Vector, args []*vector.Vector, i int) error {
		out.AppendInt(stampAt(args[0], i).Offset() / unit % 60)
		return nil
	}, 0, aTime)
}

func bindFromUnixtime(c *call) (*Expr, error) {
	if !c.takes(1, aNumber, aText) && !c.takes(0, aNumber, aWhole, aWhole) {
		return nil, c.mismatch()
	}
	seconds := &call{name: c.name, args: []*Expr{promote(c.args[0], double)}, span: c.span}
	moment, err := seconds.returns(instant, perRow(fromUnixtime))
	switch {
	case err != nil || len(c.args) == 1:
		return moment, err
	case len(c.args) == 2:
		return Operator(atTimeZone, c.span, moment, c.args[1])
	default:
		offset := Known("+", intervalOf(c.args[1], "hour"), intervalOf(c.args[2], "minute"))
		return Operator(atTimeZone, c.span, moment, offset)
	}
}

// intervalOf returns an integer as an interval of that many units.
func intervalOf(count *Expr, unit string) *Expr {
	return Known("*", count, Constant(anOffset.null, types.Value{Int: timeUnits[unit].millis}, count.Span))
}

func fromUnixtime(out *vector.Vector, args []*vector.Vector, i int) error {
	const farthest = 1 << 51 // Trino's range
	millis := math.Floor(1000*args[0].Floats[i] + 0.5)
	if math.IsNaN(millis) || math.Abs(millis) >= farthest {
		return fault.New(fault.ErrValue, "%s seconds since 1970 are out of range", args[0].AppendText(nil, i))
	}
	return appendStamp(out, types.FromTime(time.UnixMilli(int64(millis))))
}

func toUnixtime(out *vector.Vector, args []*vector.Vector, i int) error {
	out.AppendFloat(types.DecimalToFloat(nanosOf(stampAt(args[0], i).Time()), 9, double))
	return nil
}

func nanosOf(t time.Time) types.Int128 {
	whole, _ := types.Wide(t.Unix()).Mul(types.Wide(1e9))
	nanos, _ := whole.Add(types.Wide(int64(t.Nanosecond())))
	return nanos
}
