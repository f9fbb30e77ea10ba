package op

import (
	"context"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// windowFunction appends its value for a row. It is called for each row in order.
type windowFunction func(out *vector.Vector, at *place) error

// sortedArguments are the arguments of one call, by sorted position.
type sortedArguments struct {
	columns []*vector.Vector
	order   []int32
	// present has the positions of the values that are not NULL, if the call ignores the others.
	present []int32
}

func (w *Window) newFunction(ctx context.Context, call *expr.Expr, bounds Frame, held *memory.Reservation) windowFunction {
	rows, frame := &w.sorter, w.finderOf(bounds)
	args := sortedArguments{order: rows.order}
	for _, arg := range call.Args {
		args.columns = append(args.columns, rows.rows.Columns[arg.Column])
	}
	if bounds.IgnoresNulls {
		args.findPresent()
	}
	switch call.WindowFunction() {
	case expr.PercentRank:
		return sharing(func(at *place) (int, int) { return at.peersStart - at.start, max(at.end-at.start-1, 1) })
	case expr.CumeDist:
		return sharing(func(at *place) (int, int) { return at.peersEnd - at.start, at.end - at.start })
	case expr.NthValue:
		return args.nthOf(frame)
	case expr.RowNumber:
		return counting(func(at *place) int { return at.row - at.start + 1 })
	case expr.Rank:
		return counting(func(at *place) int { return at.peersStart - at.start + 1 })
	case expr.DenseRank:
		return counting(func(at *place) int { return at.peerGroups })
	case expr.Ntile:
		return args.ntile
	case expr.Lag:
		return args.shifted(-1)
	case expr.Lead:
		return args.shifted(1)
	case expr.FirstValue:
		return args.edgeOf(frame, func(from, _ int) int { return from })
	case expr.LastValue:
		return args.edgeOf(frame, func(_, to int) int { return to - 1 })
	default:
		return newSlidingAggregate(ctx, call, frame, args, held).next
	}
}

func counting(number func(*place) int) windowFunction {
	return func(out *vector.Vector, at *place) error {
		out.AppendInt(int64(number(at)))
		return nil
	}
}

func sharing(share func(*place) (part, whole int)) windowFunction {
	return func(out *vector.Vector, at *place) error {
		part, whole := share(at)
		out.AppendFloat(float64(part) / float64(whole))
		return nil
	}
}

func (a *sortedArguments) findPresent() {
	a.present = []int32{}
	for position, row := range a.order {
		if !a.columns[0].IsNull(int(row)) {
			a.present = append(a.present, int32(position))
		}
	}
}

// seenBefore counts the rows before a position that the call sees.
func (a sortedArguments) seenBefore(position int) int {
	if a.present != nil {
		position, _ = slices.BinarySearch(a.present, int32(position))
	}
	return position
}

// appendSeen appends the first argument in the row that the call sees after so many others.
func (a sortedArguments) appendSeen(out *vector.Vector, number int) {
	if a.present != nil {
		number = int(a.present[number])
	}
	a.appendTo(out, 0, number)
}

// number returns a whole-number argument at a position, and whether it is not NULL.
func (a sortedArguments) number(argument, position int) (int64, bool) {
	v, row := a.columns[argument], int(a.order[position])
	return v.Ints[row], !v.IsNull(row)
}

func (a sortedArguments) appendTo(out *vector.Vector, argument, position int) {
	out.AppendRow(a.columns[argument], int(a.order[position]))
}

// ntile gives the spare rows to the first buckets, one each.
func (a sortedArguments) ntile(out *vector.Vector, at *place) error {
	buckets, known := a.number(0, at.row)
	if !known {
		out.AppendNull()
		return nil
	}
	if buckets <= 0 {
		return fault.New(fault.ErrValue, "ntile needs 1 bucket or more, not %d", buckets)
	}
	rows, row := int64(at.end-at.start), int64(at.row-at.start)
	size, spare := rows/buckets, rows%buckets
	if row < spare*(size+1) {
		out.AppendInt(1 + row/(size+1))
	} else {
		out.AppendInt(1 + (row-spare)/size)
	}
	return nil
}

// shifted is lag or lead, whose arguments are a value, an optional offset and an optional default.
func (a sortedArguments) shifted(direction int64) windowFunction {
	return func(out *vector.Vector, at *place) error {
		offset, known := int64(1), true
		if len(a.columns) > 1 {
			offset, known = a.number(1, at.row)
		}
		if known && offset < 0 {
			return fault.New(fault.ErrValue, "the offset must be 0 or more, not %d", offset)
		}
		steps := int(min(offset, int64(len(a.order))))
		number := a.seenBefore(at.row) - steps
		if direction > 0 {
			number = a.seenBefore(at.row+1) + steps - 1
		}
		switch {
		case known && offset == 0:
			a.appendTo(out, 0, at.row)
		case known && number >= a.seenBefore(at.start) && number < a.seenBefore(at.end):
			a.appendSeen(out, number)
		case known && len(a.columns) > 2:
			a.appendTo(out, 2, at.row)
		default:
			out.AppendNull()
		}
		return nil
	}
}

func (a sortedArguments) edgeOf(frame frameFinder, edge func(from, to int) int) windowFunction {
	return func(out *vector.Vector, at *place) error {
		from, to := frame(at)
		if from, to = a.seenBefore(from), a.seenBefore(to); from == to {
			out.AppendNull()
		} else {
			a.appendSeen(out, edge(from, to))
		}
		return nil
	}
}

func (a sortedArguments) nthOf(frame frameFinder) windowFunction {
	return func(out *vector.Vector, at *place) error {
		n, known := a.number(1, at.row)
		if known && n < 1 {
			return fault.New(fault.ErrValue, "nth_value counts from 1, not %d", n)
		}
		from, to := frame(at)
		if from, to = a.seenBefore(from), a.seenBefore(to); !known || n > int64(to-from) {
			out.AppendNull()
		} else {
			a.appendSeen(out, from+int(n)-1)
		}
		return nil
	}
}
