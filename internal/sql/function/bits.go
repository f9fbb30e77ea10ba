package function

import (
	"math/bits"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

func bitFunctions() []Function {
	return []Function{
		scalar("bitwise_and", "integer, integer", "bigint", "the bits that both have", ofBits(bitsOfBoth)),
		scalar("bitwise_or", "integer, integer", "bigint", "the bits that either has", ofBits(bitsOfEither)),
		scalar("bitwise_xor", "integer, integer", "bigint", "the bits that just one has", ofBits(func(a, b int64) int64 { return a ^ b })),
		scalar("bitwise_not", "integer", "bigint", "with each bit inverted", simple(bigint, invertBits, 0, expr.AnInteger)),
		scalar("bitwise_left_shift", "integer, places", "the same", "shifted left", shifter(shiftLeft)),
		scalar("bitwise_right_shift", "integer, places", "the same", "shifted right, with zeros", shifter(shiftRight)),
		scalar("bitwise_right_shift_arithmetic", "integer, places", "the same", "shifted right, with its sign", shifter(shiftRightWithSign)),
		scalar("bit_count", "integer, width", "bigint", "the bits that are set, at that width", simple(bigint, bitCount, 0, expr.AnInteger, expr.AnInteger)),
		aggregate("bitwise_and_agg", "integer", "bigint", "the bits that all have", foldsBits(bitsOfBoth)),
		aggregate("bitwise_or_agg", "integer", "bigint", "the bits that any has", foldsBits(bitsOfEither)),
	}
}

func bitsOfBoth(a, b int64) int64 { return a & b }

func bitsOfEither(a, b int64) int64 { return a | b }

func ofBits(combine func(a, b int64) int64) expr.Binder {
	return simple(bigint, func(out *vector.Vector, args []*vector.Vector, i int) error {
		out.AppendInt(combine(args[0].Ints[i], args[1].Ints[i]))
		return nil
	}, 0, expr.AnInteger, expr.AnInteger)
}

func invertBits(out *vector.Vector, args []*vector.Vector, i int) error {
	out.AppendInt(^args[0].Ints[i])
	return nil
}

// The shifts get a narrow integer in the highest bits, so that it loses what its own width would.
func shiftLeft(x int64, places uint64) int64 { return x << places }

func shiftRight(x int64, places uint64) int64 { return int64(uint64(x) >> places) }

func shiftRightWithSign(x int64, places uint64) int64 { return x >> places }

var bitsBelow = map[types.Kind]int{types.TinyInt: 56, types.SmallInt: 48, types.Integer: 32}

func shifter(shift func(x int64, places uint64) int64) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !c.Takes(0, expr.AnInteger, expr.AnInteger) {
			return nil, c.Mismatch()
		}
		spare := bitsBelow[c.Args[0].Type.Kind]
		return c.Returns(c.Args[0].Type, expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
			places := args[1].Ints[i]
			if places < 0 {
				return fault.New(fault.ErrValue, "the shift must be 0 or more, not %d", places)
			}
			out.AppendInt(shift(args[0].Ints[i]<<spare, uint64(places)) >> spare)
			return nil
		}))
	}
}

func bitCount(out *vector.Vector, args []*vector.Vector, i int) error {
	x, width := args[0].Ints[i], args[1].Ints[i]
	if width < 2 || width > 64 {
		return fault.New(fault.ErrValue, "the width must be from 2 to 64, not %d", width)
	}
	raised := x << (64 - width)
	if raised>>(64-width) != x {
		return fault.New(fault.ErrValue, "%d does not fit in %d bits", x, width)
	}
	out.AppendInt(int64(bits.OnesCount64(uint64(raised))))
	return nil
}

func foldsBits(combine func(a, b int64) int64) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !c.Takes(0, expr.AnInteger) {
			return nil, c.Mismatch()
		}
		return c.Aggregates(bigint, func() expr.Accumulator { return &foldedBits{combine: combine} })
	}
}

type foldedBits struct {
	combine func(a, b int64) int64
	bits    []int64
	hasRows []bool
}

func (a *foldedBits) Grow(n int) { a.bits, a.hasRows = grown(a.bits, n), grown(a.hasRows, n) }

func (a *foldedBits) Size() int { return 9 * cap(a.bits) }

func (a *foldedBits) add(group int32, x int64) {
	if a.hasRows[group] {
		x = a.combine(a.bits[group], x)
	}
	a.bits[group], a.hasRows[group] = x, true
}

func (a *foldedBits) Add(groups []int32, v *vector.Vector) {
	for i, group := range groups {
		if !v.IsNull(i) {
			a.add(group, v.Ints[i])
		}
	}
}

func (a *foldedBits) Merge(groups []int32, other expr.Accumulator, first int) {
	part := other.(*foldedBits)
	for i, group := range groups {
		if part.hasRows[first+i] {
			a.add(group, part.bits[first+i])
		}
	}
}

func (a *foldedBits) Result(out *vector.Vector, group int) error {
	out.AppendValue(types.Value{Int: a.bits[group], Null: !a.hasRows[group]})
	return nil
}
