package op

import (
	"context"
	"slices"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// Unnest gives a row for each element of a row's collections, which it reads side by side.
// Its columns are the Kept ones of the input, those of each collection, and the element's number from 1.
type Unnest struct {
	Operator
	Kept        []int
	Collections []*expr.Expr
	// KeepsEmpty gives one row of NULLs where there is no element, as a LEFT JOIN does.
	KeepsEmpty bool
}

// Types implements Operator.
func (u *Unnest) Types() []*types.Type {
	columns := picked(u.Operator.Types(), u.Kept)
	for _, collection := range u.Collections {
		for _, field := range collection.Type.Unnested() {
			columns = append(columns, field.Type)
		}
	}
	return append(columns, types.Of(types.BigInt))
}

func picked[T any](all []T, positions []int) []T {
	some := make([]T, len(positions))
	for i, position := range positions {
		some[i] = all[position]
	}
	return some
}

// unnester is the state of one task.
type unnester struct {
	*Unnest
	collections projection
	kept        vector.Batch
	// parents has the input's row for each row to give, and numbers the element's, from 0, or noRow.
	parents, numbers []int32
	elements         []int32
	picker           rowPicker
	result           *vector.Batch
}

// Run implements Operator.
func (u *Unnest) Run(ctx context.Context, task int, out Sink) error {
	state := &unnester{Unnest: u, result: vector.NewBatch(u.Types())}
	expand := func(b *vector.Batch) error { return state.expand(ctx, b, out) }
	return u.Operator.Run(ctx, task, func(b *vector.Batch) error { return state.collections.each(ctx, u.Collections, b, expand) })
}

func (u *unnester) expand(ctx context.Context, b *vector.Batch, out Sink) error {
	u.kept.Columns = picked(b.Columns, u.Kept)
	most := tuning.From(ctx).BatchRows
	for row := range b.Len {
		longest := 0
		for _, v := range u.collections.Columns {
			longest = max(longest, elementCount(v, row))
		}
		first := 0
		if longest == 0 && u.KeepsEmpty {
			first = noRow
		}
		for number := first; number < longest; number++ {
			u.parents = append(u.parents, int32(row))
			u.numbers = append(u.numbers, int32(number))
			if len(u.parents) < most {
				continue
			}
			if err := u.flush(ctx, out); err != nil {
				return err
			}
		}
	}
	return u.flush(ctx, out)
}

func elementCount(v *vector.Vector, row int) int {
	if v.IsNull(row) {
		return 0
	}
	return v.Offsets[row+1] - v.Offsets[row]
}

func (u *unnester) flush(ctx context.Context, out Sink) error {
	for from := 0; from < len(u.parents); from += u.result.Len {
		if err := ctx.Err(); err != nil {
			return err
		}
		parents := u.kept.LeadingWithin(u.parents[from:], tuning.From(ctx).BatchBytes)
		u.fill(parents, u.numbers[from:from+len(parents)])
		if err := out(u.result); err != nil {
			return err
		}
	}
	u.parents, u.numbers = u.parents[:0], u.numbers[:0]
	return nil
}

func (u *unnester) fill(parents, numbers []int32) {
	u.result.Len = len(parents)
	columns := u.result.Columns
	for i, v := range u.kept.Columns {
		columns[i].Take(v, parents)
	}
	columns = columns[len(u.Kept):]
	for _, v := range u.collections.Columns {
		u.elements = slices.Grow(u.elements[:0], len(parents))
		for i, row := range parents {
			element := int32(noRow)
			if numbers[i] != noRow && int(numbers[i]) < elementCount(v, int(row)) {
				element = int32(v.Offsets[row]) + numbers[i]
			}
			u.elements = append(u.elements, element)
		}
		u.picker.choose(u.elements)
		for _, child := range unnestedChildren(v) {
			u.picker.take(columns[0], child)
			columns = columns[1:]
		}
	}
	ordinality := columns[0]
	ordinality.Reset(ordinality.Type)
	for _, number := range numbers {
		ordinality.AppendValue(types.Value{Int: int64(number) + 1, Null: number == noRow})
	}
}

// unnestedChildren returns a vector for each of the fields that Type.Unnested gives.
func unnestedChildren(v *vector.Vector) []*vector.Vector {
	if v.Type.Kind == types.List && v.Children[0].Type.Kind == types.Struct {
		return v.Children[0].Children
	}
	return v.Children
}
