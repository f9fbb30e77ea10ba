package op

import (
	"context"
	"errors"
	"slices"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/spill"
)

func isDistinct(aggregate *expr.Expr) bool { return aggregate.Distinct }

// openWithFiles starts over with the keys and the arguments, since a table of groups cannot be written out.
func (a *Aggregate) openWithFiles(ctx context.Context, rows source, columns []*types.Type) (err error) {
	a.files = newSpiller(ctx, a.total.size())
	a.total = nil
	a.held.Release()
	aggregates := slices.Clone(a.Aggregates)
	column := len(a.Keys)
	firsts := map[int]rowFlags{}
	for i, aggregate := range aggregates {
		if aggregate.Distinct {
			keys := append(firstPositions(len(a.Keys)), column)
			if firsts[column], err = a.files.firstOccurrences(ctx, rows.only(keys), picked(columns, keys), a.held); err != nil {
				return err
			}
			plain := *aggregate
			plain.Distinct = false
			aggregates[i] = &plain
		}
		column += len(aggregate.Args)
	}
	rows = rows.withOnlyFirst(firsts)
	if len(firsts) > 0 {
		if err := a.aggregateWhole(ctx, rows, aggregates); !errors.Is(err, errOutgrown) {
			return err
		}
		a.total = nil
	}
	defer a.held.Release()
	err = a.files.inParts(ctx, rows.numbered(), withNumber(columns), firstPositions(len(a.Keys)), 0, func(part source, isLast bool) error {
		return a.aggregatePart(ctx, part, aggregates, isLast)
	})
	if err == nil {
		a.results, err = spill.Reduce(ctx, a.results, spill.ByNumber, a.files.ways)
	}
	return err
}

func (rows source) only(columns []int) source {
	return func(out Sink) error {
		return rows(func(b *vector.Batch) error {
			return out(&vector.Batch{Len: b.Len, Columns: picked(b.Columns, columns)})
		})
	}
}

// withOnlyFirst makes some columns NULL, which aggregates skip, in the rows that their flags lack.
func (rows source) withOnlyFirst(firsts map[int]rowFlags) source {
	return func(out Sink) error {
		var number int64
		return rows(func(b *vector.Batch) error {
			columns := slices.Clone(b.Columns)
			for column, flags := range firsts {
				thinned := *columns[column]
				thinned.Nulls = make([]bool, b.Len)
				for row := range thinned.Nulls {
					thinned.Nulls[row] = columns[column].IsNull(row) || !flags.has(number+int64(row))
				}
				columns[column] = &thinned
			}
			number += int64(b.Len)
			return out(&vector.Batch{Len: b.Len, Columns: columns})
		})
	}
}

func (a *Aggregate) aggregateWhole(ctx context.Context, rows source, aggregates []*expr.Expr) error {
	a.total = newGroupTable(a.Keys, newAggregateStates(ctx, aggregates, 1))
	return rows(func(b *vector.Batch) error {
		a.total.add(b)
		return hold(ctx, a.held, a.total.size(), len(a.Keys) == 0)
	})
}

func (a *Aggregate) aggregatePart(ctx context.Context, part source, aggregates []*expr.Expr, isLast bool) error {
	table := newGroupTable(a.Keys, newAggregateStates(ctx, aggregates, 1))
	var firsts []int64 // the number of each group's first row
	var groups []int32
	err := part(func(b *vector.Batch) error {
		groups = vector.Resize(groups, b.Len)
		table.number(&vector.Batch{Len: b.Len, Columns: b.Columns[:len(a.Keys)]}, groups)
		for _, row := range table.fresh {
			firsts = append(firsts, numbersIn(b)[row])
		}
		table.grow(table.keys.Len)
		table.accumulate(groups, b.Columns[len(a.Keys):])
		return hold(ctx, a.held, table.size()+8*len(firsts), isLast || len(firsts) == 1)
	})
	if err != nil {
		return err
	}
	run, err := a.files.write(withNumber(a.Types()), func(out Sink) error {
		return a.giveGroups(ctx, table, func(b *vector.Batch) error {
			numbers := firsts[:b.Len]
			firsts = firsts[b.Len:]
			return out(besideNumbers(b, numbers))
		})
	})
	a.results = append(a.results, run)
	return err
}
