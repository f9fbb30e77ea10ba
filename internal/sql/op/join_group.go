package op

import (
	"context"
	"math"
	"slices"

	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/spill"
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
	tasks, err := j.open(ctx, needs{probeAlone: true})
	if err != nil || j.spilled == nil {
		return tasks, err
	}
	return j.joinInParts(ctx, tasks, func(probing, built *spill.Run) error { return j.groupPart(ctx, probing, built) })
}

// Run implements Operator.
func (j *GroupJoin) Run(ctx context.Context, task int, out Sink) error {
	if j.spilled != nil {
		return inOrderOfNumbers(ctx, j.spilled.results, out)
	}
	g := j.newGrouper()
	defer g.held.Release()
	return j.probe(ctx, task, func(p *prober) error {
		if err := g.aggregate(ctx, p); err != nil {
			return err
		}
		return out(&vector.Batch{Len: p.batch.Len, Columns: slices.Concat(p.batch.Columns, g.results.Columns)})
	})
}

// grouper is the state of one task.
type grouper struct {
	aggregates, arguments []*expr.Expr
	columns               []int
	held                  *memory.Reservation
	computed              projection
	results               *vector.Batch
}

func (j *GroupJoin) newGrouper() *grouper {
	arguments := argumentsOf(j.Aggregates)
	return &grouper{
		aggregates: j.Aggregates, arguments: arguments, columns: expr.ColumnsOf(arguments...),
		held: j.Account.Reserve(j.Name), results: vector.NewBatch(expr.Types(j.Aggregates)),
	}
}

// aggregate gives results a row for each of the prober's batch.
func (g *grouper) aggregate(ctx context.Context, p *prober) error {
	states := newAggregateStates(ctx, g.aggregates, 1)
	states.grow(p.batch.Len)
	err := p.eachMatch(ctx, func(matches pairs, _ int32) error {
		if len(matches.probe) == 0 {
			return nil
		}
		groups := matches.probe
		return g.computed.each(ctx, g.arguments, p.pair(matches, g.columns), func(*vector.Batch) error {
			states.accumulate(groups[:g.computed.Len], g.computed.Columns)
			groups = groups[g.computed.Len:]
			return g.held.Resize(states.statesSize())
		})
	})
	if err != nil {
		return err
	}
	// The results are no larger than the states, which the memory limit has allowed.
	return states.results(g.results, 0, p.batch.Len, math.MaxInt)
}
