package function

import (
	"fmt"
	"math"
	"slices"

	"github.com/caio/go-tdigest/v5"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

func bindApproxPercentile(c *expr.Call) (*expr.Expr, error) {
	if len(c.Args) != 2 || !c.Takes(0, aNumber, expr.Anything) {
		return nil, c.Mismatch()
	}
	shares, err := sharesOf(c.Args[1])
	if err != nil {
		return nil, err
	}
	t := c.Args[0].Type.WithoutKey()
	switch {
	case t.IsInteger():
		t = bigint
	case t.Kind == types.Decimal:
		t = double
	}
	if c.Args[1].Type.Kind == types.List {
		t = types.ListOf(t)
	}
	c.Args = []*expr.Expr{expr.Promote(c.Args[0], double)}
	e, err := c.Aggregates(t, func() expr.Accumulator { return &percentiles{shares: shares} })
	e.Value = types.Value{Text: fmt.Sprint(shares)}
	return e, err
}

func sharesOf(arg *expr.Expr) (shares []float64, err error) {
	t, values, isConstant := arg.ConstantElements()
	if arg.Op == expr.OpConstant {
		t, values, isConstant = arg.Type, []types.Value{arg.Value}, true
	}
	valid := isConstant && t.IsNumber()
	for i := 0; valid && i < len(values); i++ {
		share, _ := types.Promote(values[i], t, double)
		shares = append(shares, share.Float)
		valid = !share.Null && share.Float >= 0 && share.Float <= 1
	}
	if !valid {
		return nil, fault.At(arg.Span, fault.ErrValue, "the percentile must be a constant from 0 to 1, or an array of those")
	}
	return shares, nil
}

// exactPercentileValues is how many values of a group are kept as they are. A digest takes about as much room.
const exactPercentileValues = 4096

type percentiles struct {
	shares []float64
	groups []distribution
	size   int
}

type distribution struct {
	few         []float64
	digest      *tdigest.TDigest
	least, most float64
	isInfinite  bool // or NaN
}

func (a *percentiles) Grow(n int) { a.groups = grown(a.groups, n) }

func (a *percentiles) Size() int { return 56*cap(a.groups) + a.size }

func (a *percentiles) add(d *distribution, x float64, count uint64) {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		d.isInfinite = true
		return
	}
	if d.digest == nil && count == 1 && len(d.few) < exactPercentileValues {
		d.few = append(d.few, x)
		a.size += 8
		return
	}
	if d.digest == nil {
		a.startDigest(d, x)
	}
	d.least, d.most = min(d.least, x), max(d.most, x)
	_ = d.digest.AddWeighted(x, count) // only NaN and a count of 0 fail
}

func (a *percentiles) startDigest(d *distribution, x float64) {
	few := d.few
	d.few, d.least, d.most = nil, x, x
	d.digest, _ = tdigest.New() // only options can make it fail
	a.size += 8 * (exactPercentileValues - len(few))
	for _, kept := range few {
		a.add(d, kept, 1)
	}
}

func (a *percentiles) Add(groups []int32, v *vector.Vector) {
	for i, group := range groups {
		if !v.IsNull(i) {
			a.add(&a.groups[group], v.Floats[i], 1)
		}
	}
}

func (a *percentiles) Merge(groups []int32, other expr.Accumulator, first int) {
	for i, group := range groups {
		d, part := &a.groups[group], other.(*percentiles).groups[first+i]
		d.isInfinite = d.isInfinite || part.isInfinite
		for _, x := range part.few {
			a.add(d, x, 1)
		}
		if part.digest == nil {
			continue
		}
		part.digest.ForEachCentroid(func(mean float64, count uint64) bool {
			a.add(d, mean, count)
			return true
		})
		d.least, d.most = min(d.least, part.least), max(d.most, part.most)
	}
}

func (a *percentiles) Result(out *vector.Vector, group int) error {
	d := &a.groups[group]
	switch {
	case d.isInfinite:
		return fault.New(fault.ErrValue, "a percentile needs finite values")
	case d.digest == nil && d.few == nil:
		out.AppendNull()
		return nil
	}
	slices.Sort(d.few)
	if out.Type.Kind != types.List {
		appendNumber(out, d.at(a.shares[0]))
		return nil
	}
	for _, share := range a.shares {
		appendNumber(out.Children[0], d.at(share))
	}
	out.EndRow()
	return nil
}

func (d *distribution) at(share float64) float64 {
	switch {
	case d.digest == nil:
		return d.few[min(int(share*float64(len(d.few))), len(d.few)-1)]
	case share == 0:
		return d.least
	case share == 1:
		return d.most
	default:
		return max(d.least, min(d.digest.Quantile(share), d.most))
	}
}

func appendNumber(out *vector.Vector, x float64) {
	switch {
	case out.Type.IsFloat():
		out.AppendFloat(x)
	case x >= math.MaxInt64:
		out.AppendInt(math.MaxInt64)
	default:
		out.AppendInt(int64(math.Round(x)))
	}
}
