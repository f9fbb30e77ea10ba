package op

import (
	"context"
	"math"
	"slices"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// GroupJoin gives each of Probe's rows with aggregates over its matching pairs. It serves correlated subqueries.
type GroupJoin struct {
	Sides
	Aggregates []*expr.Expr
}

// Types implements Operator.
func (j *GroupJoin) Types() []*types.Type {
	return slices.Concat(j.Probe.Types(), expr.Types(j.Aggregates))
}

// Open implements Operator.
func (j *GroupJoin) Open(ctx context.Context) (Tasks, error) {
	return j.open(ctx, needs{probeAlone: true})
}

// Run implements Operator.
func (j *GroupJoin) Run(ctx context.Context, task int, out Sink) error {
	held := j.Account.Reserve(j.Name)
	defer held.Release()
	arguments := argumentsOf(j.Aggregates)
	columns := expr.ColumnsOf(arguments...)
	results := vector.NewBatch(expr.Types(j.Aggregates))
	var computed projection
	return j.probe(ctx, task, func(p *prober) error {
		states := newAggregateStates(ctx, j.Aggregates, 1)
		states.grow(p.batch.Len)
		err := p.eachMatch(ctx, func(matches pairs, _ int32) error {
			if len(matches.probe) == 0 {
				return nil
			}
			groups := matches.probe
			return computed.each(ctx, arguments, p.pair(matches, columns), func(*vector.Batch) error {
				states.accumulate(groups[:computed.Len], computed.Columns)
				groups = groups[computed.Len:]
				return held.Resize(states.statesSize())
			})
		})
		if err != nil {
			return err
		}
		// The results are no larger than the states, which the memory limit has allowed.
		if err := states.results(results, 0, p.batch.Len, math.MaxInt); err != nil {
			return err
		}
		return out(&vector.Batch{Len: p.batch.Len, Columns: slices.Concat(p.batch.Columns, results.Columns)})
	})
}
