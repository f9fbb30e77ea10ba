package expr

import (
	"cmp"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

const longestSequence = 10_000

var (
	anInterval = parameter{(*types.Type).IsInterval, types.Of(types.IntervalDay)}

	errLongSequence = fault.New(fault.ErrLimit, "the sequence is over the limit of %d entries", longestSequence)
	errWrongStep    = fault.New(fault.ErrValue, "the step must not be zero, and must lead from the start towards the stop")
)

func bindSequence(c *call) (*Expr, error) {
	ofTimes := slices.ContainsFunc(c.args, func(arg *Expr) bool { return arg.Type.IsTime() })
	if !ofTimes {
		return simple(types.ListOf(bigint), sequenceOfNumbers, 1, aWhole, aWhole, aWhole)(c)
	}
	if !c.takes(1, aTime, aTime, anInterval) {
		return nil, c.mismatch()
	}
	t, err := Unify(c.args[:2], c.name)
	if err != nil {
		return nil, err
	}
	if len(c.args) == 2 && t.Kind != types.Date {
		return nil, c.mismatch()
	}
	return c.returns(types.ListOf(t.WithoutKey()), perRow(sequenceOfTimes))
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
	if err := checkRoom(out, 8*int(steps)); err != nil {
		return err
	}
	for n := range int64(steps) + 1 {
		out.Children[0].AppendInt(start + n*step)
	}
	out.EndRow()
	return nil
}

func sequenceOfTimes(out *vector.Vector, args []*vector.Vector, i int) error {
	step, err := stepOf(args, i, millisPerDay)
	if err != nil {
		return err
	}
	inMonths := len(args) == 3 && args[2].Type.Kind == types.IntervalMonth
	if !inMonths && args[0].Type.Kind == types.Date && step%millisPerDay != 0 {
		return errClockOnDate
	}
	start, stop := stampAt(args[0], i), stampAt(args[1], i).InUTC()
	for n := int64(0); ; n++ {
		amount, fits := integerOperation('*', n, step)
		entry := millisLater(start, amount)
		if inMonths {
			entry = monthsLater(start, amount)
		}
		if !fits || entry.InUTC().Compare(stop) == cmp.Compare(step, 0) {
			break
		}
		if n == longestSequence {
			return errLongSequence
		}
		if err := appendStamp(out.Children[0], entry); err != nil {
			return err
		}
	}
	if err := checkRoom(out, 0); err != nil {
		return err
	}
	out.EndRow()
	return nil
}
