package function

import (
	"cmp"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/calendar"
	"github.com/minisql/minisql/internal/sql/expr"
)

const longestSequence = 10_000

var (
	anInterval = expr.Parameter{Accepts: (*types.Type).IsInterval, Null: types.Of(types.IntervalDay)}

	errLongSequence = fault.New(fault.ErrLimit, "the sequence is over the limit of %d entries", longestSequence)
	errWrongStep    = fault.New(fault.ErrValue, "the step must not be zero, and must lead from the start towards the stop")
)

func bindSequence(c *expr.Call) (*expr.Expr, error) {
	ofTimes := slices.ContainsFunc(c.Args, func(arg *expr.Expr) bool { return arg.Type.IsTime() })
	if !ofTimes {
		return simple(types.ListOf(bigint), sequenceOfNumbers, 1, expr.AnInteger, expr.AnInteger, expr.AnInteger)(c)
	}
	if !c.Takes(1, expr.ATime, expr.ATime, anInterval) {
		return nil, c.Mismatch()
	}
	t, err := expr.Unify(c.Args[:2], c.Name)
	if err != nil {
		return nil, err
	}
	if len(c.Args) == 2 && t.Kind != types.Date {
		return nil, c.Mismatch()
	}
	return c.Returns(types.ListOf(t.WithoutKey()), expr.PerRow(sequenceOfTimes))
}

// stepOf returns the third argument or else one unit, with the sign of the way from start to stop.
func stepOf(args []*vector.Vector, i int, unit int64) (int64, error) {
	direction := vector.Compare(args[1], i, args[0], i)
	if len(args) < 3 {
		return unit * int64(cmp.Or(direction, 1)), nil
	}
	step := args[2].Ints[i]
	if step == 0 || direction == cmp.Compare(0, step) {
		return 0, errWrongStep
	}
	return step, nil
}

func sequenceOfNumbers(out *vector.Vector, args []*vector.Vector, i int) error {
	step, err := stepOf(args, i, 1)
	if err != nil {
		return err
	}
	start, stop := args[0].Ints[i], args[1].Ints[i]
	steps := uint64(max(start, stop)-min(start, stop)) / uint64(max(step, -step))
	if steps >= longestSequence {
		return errLongSequence
	}
	if err := expr.CheckGrowth(out, 8*int(steps)); err != nil {
		return err
	}
	for n := range int64(steps) + 1 {
		out.Children[0].AppendInt(start + n*step)
	}
	out.EndRow()
	return nil
}

func sequenceOfTimes(out *vector.Vector, args []*vector.Vector, i int) error {
	step, err := stepOf(args, i, calendar.MillisPerDay)
	if err != nil {
		return err
	}
	inMonths := len(args) == 3 && args[2].Type.Kind == types.IntervalMonth
	if !inMonths && args[0].Type.Kind == types.Date && step%calendar.MillisPerDay != 0 {
		return calendar.ErrClockOnDate
	}
	start, stop := calendar.TimestampAt(args[0], i), calendar.TimestampAt(args[1], i).InUTC()
	for n := int64(0); ; n++ {
		amount, fits := types.Product(n, step).Int64()
		entry := calendar.MillisLater(start, amount)
		if inMonths {
			entry = calendar.MonthsLater(start, amount)
		}
		if !fits || entry.InUTC().Compare(stop) == cmp.Compare(step, 0) {
			break
		}
		if n == longestSequence {
			return errLongSequence
		}
		if err := calendar.AppendTimestamp(out.Children[0], entry); err != nil {
			return err
		}
	}
	if err := expr.CheckGrowth(out, 0); err != nil {
		return err
	}
	out.EndRow()
	return nil
}
