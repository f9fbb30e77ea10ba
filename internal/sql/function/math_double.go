package function

import (
	"math"
	"sort"
	"strconv"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

func constantDouble(x float64) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if len(c.Args) > 0 {
			return nil, c.Mismatch()
		}
		return expr.Constant(double, types.Value{Float: x}, c.Span), nil
	}
}

func log2(x float64) float64 { return ln(x) / math.Ln2 }

func logarithm(base, x float64) float64 { return ln(x) / ln(base) }

func degrees(x float64) float64 { return x * (180 / math.Pi) }

func radians(x float64) float64 { return x * (math.Pi / 180) }

func isInfinite(x float64) bool { return math.IsInf(x, 0) }

func isFinite(x float64) bool { return !math.IsNaN(x) && !isInfinite(x) }

func testsDouble(test func(float64) bool) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !takesDoubles(c, 1) {
			return nil, c.Mismatch()
		}
		return c.Returns(boolean, expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
			out.AppendInt(types.Bool(test(args[0].Floats[i])))
			return nil
		}))
	}
}

var aListOfNumbers = expr.Parameter{
	Accepts: func(t *types.Type) bool { return t.Kind == types.List && t.Fields[0].Type.IsNumber() },
	Null:    types.ListOf(double),
}

func bindWidthBucket(c *expr.Call) (*expr.Expr, error) {
	if c.Takes(0, aNumber, aListOfNumbers) {
		c.Args = []*expr.Expr{expr.Promote(c.Args[0], double), expr.Promote(c.Args[1], types.ListOf(double))}
		return c.Returns(bigint, expr.PerRow(bucketAmongBounds))
	}
	if !c.Takes(0, aNumber, aNumber, aNumber, expr.AnInteger) {
		return nil, c.Mismatch()
	}
	for i, arg := range c.Args[:3] {
		c.Args[i] = expr.Promote(arg, double)
	}
	return c.Returns(bigint, expr.PerRow(equalBucket))
}

func bucketAmongBounds(out *vector.Vector, args []*vector.Vector, i int) error {
	x, bounds := args[0].Floats[i], args[1].Children[0].Floats[args[1].Offsets[i]:args[1].Offsets[i+1]]
	if len(bounds) == 0 || hasNullElement(args[1], i) || !sort.Float64sAreSorted(bounds) || math.IsNaN(x) {
		return fault.New(fault.ErrValue, "width_bucket needs a number, and bounds that ascend")
	}
	out.AppendInt(int64(sort.Search(len(bounds), func(at int) bool { return x < bounds[at] })))
	return nil
}

func equalBucket(out *vector.Vector, args []*vector.Vector, i int) error {
	x, first, second, count := args[0].Floats[i], args[1].Floats[i], args[2].Floats[i], args[3].Ints[i]
	if count <= 0 || count == math.MaxInt64 || math.IsNaN(x) || !isFinite(first) || !isFinite(second) || first == second {
		return fault.New(fault.ErrValue, "width_bucket needs a number, two finite bounds that differ, and 1 or more buckets")
	}
	lower, upper := min(first, second), max(first, second)
	bucket := count + 1
	switch {
	case x < lower:
		bucket = 0
	case x < upper:
		bucket = int64(float64(count)*(x-lower)/(upper-lower) + 1)
	}
	if first > second {
		bucket = count - bucket + 1
	}
	out.AppendInt(bucket)
	return nil
}

func checkRadix(radix int64) error {
	if radix < 2 || radix > 36 {
		return fault.New(fault.ErrValue, "the radix must be from 2 to 36, not %d", radix)
	}
	return nil
}

func toBase(out *vector.Vector, args []*vector.Vector, i int) error {
	if err := checkRadix(args[1].Ints[i]); err != nil {
		return err
	}
	out.Data = strconv.AppendInt(out.Data, args[0].Ints[i], int(args[1].Ints[i]))
	out.EndRow()
	return nil
}

func fromBase(out *vector.Vector, args []*vector.Vector, i int) error {
	text, radix := string(args[0].Bytes(i)), args[1].Ints[i]
	if err := checkRadix(radix); err != nil {
		return err
	}
	n, err := strconv.ParseInt(text, int(radix), 64)
	if err != nil {
		return fault.New(fault.ErrValue, "'%s' is not a bigint in base %d", fault.Shorten(text), radix)
	}
	out.AppendInt(n)
	return nil
}

// IsRandom reports whether name is that of random. Its call gets one more argument: a column of numbers from 0 up to 1.
func IsRandom(name string) bool { return name == "random" || name == "rand" }

func bindRandom(c *expr.Call) (*expr.Expr, error) {
	share := c.Args[len(c.Args)-1]
	c.Args = c.Args[:len(c.Args)-1]
	if len(c.Args) == 0 {
		return share, nil
	}
	if !c.Takes(1, expr.AnInteger, expr.AnInteger) {
		return nil, c.Mismatch()
	}
	t, err := c.PromoteAll()
	if err != nil {
		return nil, err
	}
	if len(c.Args) == 1 {
		c.Args = []*expr.Expr{expr.Constant(t, types.Value{}, c.Span), c.Args[0]}
	}
	c.Args = append(c.Args, share)
	return c.Returns(t, expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		start, end := args[0].Ints[i], args[1].Ints[i]
		if start >= end {
			return fault.New(fault.ErrValue, "there is no integer from %d up to %d", start, end)
		}
		width := uint64(end - start)
		out.AppendInt(start + int64(min(uint64(args[2].Floats[i]*float64(width)), width-1)))
		return nil
	}))
}
