package function

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/hashset"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

func bindHistogram(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, expr.Anything) {
		return nil, c.Mismatch()
	}
	return countsByValue(c, c.Args[0], 0)
}

// bindMostFrequent counts exactly, so it has no use for Trino's capacity.
func bindMostFrequent(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, expr.AnInteger, expr.Anything, expr.AnInteger) {
		return nil, c.Mismatch()
	}
	count := c.Args[0]
	if count.Op != expr.OpConstant || count.Value.Int < 1 {
		return nil, fault.At(count.Span, fault.ErrValue, "the number of values must be a constant of 1 or more")
	}
	e, err := countsByValue(c, c.Args[1], int(count.Value.Int))
	e.Value = count.Value
	return e, err
}

func countsByValue(c *expr.Call, value *expr.Expr, most int) (*expr.Expr, error) {
	packed := expr.Pack(value, nil, 0)
	c.Args = []*expr.Expr{packed}
	return c.Aggregates(types.MapOf(value.Type, bigint).WithoutKey(), func() expr.Accumulator {
		return &entries{kept: collector{rows: vector.New(packed.Type)}, most: most}
	})
}

// packedEntry returns the first two arguments and any ORDER BY in one struct, which is NULL where the first is.
func packedEntry(c *expr.Call) (packed *expr.Expr, order []expr.SortKey) {
	order = append(slices.Clone(c.OrderBy), expr.SortKey{Value: c.Args[1]})
	return expr.Pack(c.Args[0], order, 0), c.OrderBy
}

func bindMapAgg(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, expr.Anything, expr.Anything) {
		return nil, c.Mismatch()
	}
	t := types.MapOf(c.Args[0].Type, c.Args[1].Type).WithoutKey()
	packed, order := packedEntry(c)
	if order != nil {
		return collects(c, t, packed, func(out, rows *vector.Vector, chosen []int) error {
			return appendFirstEntries(out, rows.Children[0], rows.Children[len(order)+1], chosen)
		})
	}
	c.Args = []*expr.Expr{packed}
	return c.Aggregates(t, func() expr.Accumulator { return &entries{kept: collector{rows: vector.New(packed.Type)}} })
}

func appendFirstEntries(out, keys, values *vector.Vector, rows []int) error {
	for _, row := range distinctElements(keys, rows) {
		out.Children[0].AppendRow(keys, row)
		out.Children[1].AppendRow(values, row)
	}
	out.EndRow()
	return nil
}

func bindMultimapAgg(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, expr.Anything, expr.Anything) {
		return nil, c.Mismatch()
	}
	t := types.MapOf(c.Args[0].Type, types.ListOf(c.Args[1].Type)).WithoutKey()
	packed, order := packedEntry(c)
	return collects(c, t, packed, func(out, rows *vector.Vector, chosen []int) error {
		appendMultimap(out, rows.Children[0], rows.Children[len(order)+1], chosen)
		return nil
	})
}

func bindMapUnion(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, aMap) {
		return nil, c.Mismatch()
	}
	return collects(c, c.Args[0].Type, expr.Pack(c.Args[0], c.OrderBy, 0), func(out, rows *vector.Vector, chosen []int) error {
		maps := rows.Children[0]
		var all []int
		for _, row := range chosen {
			all = append(all, elementsOf(maps, row)...)
		}
		return appendFirstEntries(out, maps.Children[0], maps.Children[1], all)
	})
}

// entries keeps a group's first row for each key, and counts them all. The result has the row's value, or else that count.
type entries struct {
	kept   collector
	seen   hashset.Keys // of a group and a key, numbered like the rows that are kept
	counts []int64
	most   int // how many of the most frequent keys are wanted, or 0
	key    []byte
}

func (a *entries) Grow(n int) { a.kept.Grow(n) }

func (a *entries) Size() int { return a.kept.Size() + a.seen.Size() + 8*cap(a.counts) }

func (a *entries) add(group int32, v *vector.Vector, i int, count int64) {
	a.key = binary.LittleEndian.AppendUint32(a.key[:0], uint32(group))
	a.key = v.Children[0].AppendKey(a.key, i)
	number, isNew := a.seen.Add(a.key)
	if isNew {
		a.kept.keep(group, v, i)
		a.counts = append(a.counts, 0)
	}
	a.counts[number] += count
}

func (a *entries) Add(groups []int32, v *vector.Vector) {
	for i, group := range groups {
		if !v.IsNull(i) {
			a.add(group, v, i, 1)
		}
	}
}

func (a *entries) Merge(groups []int32, other expr.Accumulator, first int) {
	part := other.(*entries)
	for i, group := range groups {
		for _, row := range part.kept.rowsOf(first + i) {
			a.add(group, part.kept.rows, row, part.counts[row])
		}
	}
}

func (a *entries) Result(out *vector.Vector, group int) error {
	rows, fields := a.kept.rowsOf(group), a.kept.rows.Children
	if rows == nil {
		out.AppendNull()
		return nil
	}
	if a.most > 0 {
		slices.SortStableFunc(rows, func(i, j int) int { return cmp.Compare(a.counts[j], a.counts[i]) })
		rows = rows[:min(a.most, len(rows))]
	}
	for _, row := range rows {
		out.Children[0].AppendRow(fields[0], row)
		if len(fields) > 1 {
			out.Children[1].AppendRow(fields[1], row)
		} else {
			out.Children[1].AppendInt(a.counts[row])
		}
	}
	out.EndRow()
	return nil
}
