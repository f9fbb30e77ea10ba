package function

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

func bindArrayAgg(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, expr.Anything) {
		return nil, c.Mismatch()
	}
	packed := expr.Pack(c.Args[0], c.OrderBy, expr.KeepsAllRows)
	return collects(c, types.ListOf(c.Args[0].Type), packed, func(out, rows *vector.Vector, chosen []int) error {
		appendArray(out, rows.Children[0], chosen)
		return nil
	})
}

// joinsTexts binds listagg or string_agg.
func joinsTexts(usualSeparator string) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !c.Takes(1, expr.Anything, expr.AText) {
			return nil, c.Mismatch()
		}
		separator := types.Value{Text: usualSeparator}
		if len(c.Args) == 2 {
			separator = c.Args[1].Value
			if c.Args[1].Op != expr.OpConstant || separator.Null {
				return nil, fault.At(c.Args[1].Span, fault.ErrInvalid, "the separator must be a constant text")
			}
		}
		text, err := expr.Cast(c.Args[0], varchar, false, c.Span)
		if err != nil {
			return nil, err
		}
		e, err := collects(c, varchar, expr.Pack(text, c.OrderBy, 0), func(out, rows *vector.Vector, chosen []int) error {
			if len(chosen)*len(separator.Text) > expr.MaxValueBytes {
				return expr.ErrValueTooLarge
			}
			for _, row := range chosen[:len(chosen)-1] {
				out.Data = append(out.Data, rows.Children[0].Bytes(row)...)
				out.Data = append(out.Data, separator.Text...)
			}
			out.AppendBytes(rows.Children[0].Bytes(chosen[len(chosen)-1]))
			return nil
		})
		e.Value = separator
		return e, err
	}
}

// finisher appends the result for a group's rows, which are in order and at least one.
type finisher func(out, rows *vector.Vector, chosen []int) error

// collects makes an aggregate that needs all its rows at once.
func collects(c *expr.Call, t *types.Type, packed *expr.Expr, finish finisher) (*expr.Expr, error) {
	c.Args = []*expr.Expr{packed}
	return c.Aggregates(t, func() expr.Accumulator {
		return &collector{order: byPackedKeys(c.OrderBy), finish: finish, rows: vector.New(packed.Type)}
	})
}

// collector keeps all rows in one vector. Those of a group are linked from the last to the first.
type collector struct {
	order  rowOrder
	finish finisher
	rows   *vector.Vector
	before []int // for each row, 1 + the one before it in its group, or 0
	last   []int // for each group, likewise
}

func (a *collector) Grow(n int) { a.last = grown(a.last, n) }

// Size counts the rows twice, since a result is a copy of them.
func (a *collector) Size() int { return 2*a.rows.Size() + 8*(2*cap(a.before)+cap(a.last)) }

func (a *collector) keep(group int32, v *vector.Vector, i int) {
	a.rows.AppendRow(v, i)
	a.before = append(a.before, a.last[group])
	a.last[group] = a.rows.Len
}

func (a *collector) rowsOf(group int) (rows []int) {
	for link := a.last[group]; link > 0; link = a.before[link-1] {
		rows = append(rows, link-1)
	}
	slices.Reverse(rows)
	return rows
}

func (a *collector) Add(groups []int32, v *vector.Vector) {
	for i, group := range groups {
		if !v.IsNull(i) {
			a.keep(group, v, i)
		}
	}
}

func (a *collector) Merge(groups []int32, other expr.Accumulator, first int) {
	part := other.(*collector)
	for i, group := range groups {
		for _, row := range part.rowsOf(first + i) {
			a.keep(group, part.rows, row)
		}
	}
}

func (a *collector) Result(out *vector.Vector, group int) error {
	rows := a.rowsOf(group)
	if rows == nil {
		out.AppendNull()
		return nil
	}
	slices.SortStableFunc(rows, func(i, j int) int { return a.order(a.rows, i, a.rows, j) })
	return a.finish(out, a.rows, rows)
}
