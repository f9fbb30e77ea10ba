package op

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/hashset"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// aggregateStates holds some aggregates for groups that are numbered from 0.
type aggregateStates struct {
	aggregates   []*expr.Expr
	accumulators []expr.Accumulator
	distinct     []hashset.Keys // for each other aggregate with DISTINCT than count, the pairs of group and value so far
	pair         []byte
}

func argumentsOf(aggregates []*expr.Expr) (arguments []*expr.Expr) {
	for _, aggregate := range aggregates {
		arguments = append(arguments, aggregate.Args...)
	}
	return arguments
}

// newAggregateStates takes the threads that an accumulator may use.
func newAggregateStates(ctx context.Context, aggregates []*expr.Expr, threads int) *aggregateStates {
	s := &aggregateStates{aggregates: aggregates, distinct: make([]hashset.Keys, len(aggregates))}
	for _, aggregate := range aggregates {
		accumulator := aggregate.NewAccumulator()
		if aggregate.CountsDistinct() {
			accumulator = newDistinctCount(ctx, threads)
		}
		s.accumulators = append(s.accumulators, accumulator)
	}
	return s
}

func (s *aggregateStates) grow(groups int) {
	for _, accumulator := range s.accumulators {
		accumulator.Grow(groups)
	}
}

// accumulate takes a row of the aggregates' arguments for each of groups.
func (s *aggregateStates) accumulate(groups []int32, arguments []*vector.Vector) {
	for i, aggregate := range s.aggregates {
		var values *vector.Vector
		if len(aggregate.Args) > 0 {
			values, arguments = arguments[0], arguments[1:]
		}
		groups := groups
		if aggregate.Distinct && !aggregate.CountsDistinct() {
			groups, values = s.firstOccurrences(&s.distinct[i], groups, values)
		}
		s.accumulators[i].Add(groups, values)
	}
}

func (s *aggregateStates) firstOccurrences(seen *hashset.Keys, groups []int32, values *vector.Vector) ([]int32, *vector.Vector) {
	var rows, firstGroups []int32
	for row, group := range groups {
		s.pair = binary.AppendUvarint(s.pair[:0], uint64(group))
		s.pair = values.AppendKey(s.pair, row)
		if _, isNew := seen.Add(s.pair); isNew {
			rows = append(rows, int32(row))
			firstGroups = append(firstGroups, group)
		}
	}
	first := new(vector.Vector)
	first.Take(values, rows)
	return firstGroups, first
}

func (s *aggregateStates) statesSize() (size int) {
	for i, accumulator := range s.accumulators {
		size += accumulator.Size() + s.distinct[i].Size()
	}
	return size
}

// results fills b with the aggregates of the groups from to end-1, or of as many as fit in the given bytes.
func (s *aggregateStates) results(b *vector.Batch, from, end, bytes int) error {
	b.Clear()
	canBeLarge := slices.ContainsFunc(s.aggregates, func(e *expr.Expr) bool { return e.Type.Layout() == types.Bytes || e.Type.Layout() == types.Nested })
	for ; from+b.Len < end && (b.Len == 0 || !canBeLarge || b.Size() < bytes); b.Len++ {
		for i, accumulator := range s.accumulators {
			if err := accumulator.Result(b.Columns[i], from+b.Len); err != nil {
				return fault.Place(err, s.aggregates[i].Span)
			}
		}
	}
	return nil
}
