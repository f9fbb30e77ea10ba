package op

import (
	"context"

	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// slidingAggregate aggregates a frame that moves forward, in constant time a row whatever its width.
//
// An aggregate cannot forget a row, so the frame is held in two parts. The rows from middle to end are
// one running state. Before middle there is a state for each row, of all from it up to middle. When
// the frame's start passes middle, those are made afresh, which takes each row in once more.
type slidingAggregate struct {
	ctx   context.Context
	call  *expr.Expr
	frame frameFinder
	args  sortedArguments
	held  *memory.Reservation

	lastFrom           int
	start, middle, end int
	suffixes           expr.Accumulator // group 0 is that of the row at start
	running, combined  stateSupply

	values vector.Vector
	groups []int32
}

// stateSupply has one current state, and makes a fresh one without an allocation each time.
type stateSupply struct {
	expr.Accumulator
	current [1]int32
}

func (s *stateSupply) renew(call *expr.Expr) {
	const mostBytes = 16 << 10
	s.current[0]++
	if s.Accumulator == nil || s.Size() > mostBytes {
		s.Accumulator, s.current[0] = call.NewAccumulator(), 0
	}
	s.Grow(int(s.current[0]) + 1)
}

func newSlidingAggregate(ctx context.Context, call *expr.Expr, frame frameFinder, args sortedArguments, held *memory.Reservation) *slidingAggregate {
	return &slidingAggregate{ctx: ctx, call: call, frame: frame, args: args, held: held}
}

func (s *slidingAggregate) next(out *vector.Vector, at *place) error {
	from, to := s.frame(at)
	// A bound that lies some months away can move back, at the ends of months.
	movesBack := from < s.lastFrom || to < s.end
	s.lastFrom = from
	switch {
	case from >= s.end || movesBack:
		s.restartAt(from)
	case from > s.middle:
		if err := s.makeSuffixes(from, to); err != nil {
			return err
		}
		s.restartAt(to)
	}
	for s.end < to {
		added, err := s.add(s.running, s.end, to, func(int) int32 { return s.running.current[0] })
		if err != nil {
			return err
		}
		s.end += added
	}
	if from == s.middle {
		return s.running.Result(out, int(s.running.current[0]))
	}
	s.combined.renew(s.call)
	s.combined.Merge(s.combined.current[:], s.suffixes, from-s.start)
	s.combined.Merge(s.combined.current[:], s.running.Accumulator, int(s.running.current[0]))
	return s.combined.Result(out, int(s.combined.current[0]))
}

func (s *slidingAggregate) restartAt(position int) {
	s.middle, s.end = position, position
	s.running.renew(s.call)
}

func (s *slidingAggregate) makeSuffixes(from, to int) error {
	s.start, s.suffixes = from, s.call.NewAccumulator()
	s.suffixes.Grow(to - from)
	for position := from; position < to; {
		added, err := s.add(s.suffixes, position, to, func(position int) int32 { return int32(position - from) })
		if err != nil {
			return err
		}
		position += added
	}
	for group := to - from - 2; group >= 0; group-- {
		s.groups = append(s.groups[:0], int32(group))
		s.suffixes.Merge(s.groups, s.suffixes, group+1)
		if err := s.held.Resize(s.suffixes.Size()); err != nil {
			return err
		}
	}
	return nil
}

// add takes in a batch of the positions from to to-1, and returns how many.
func (s *slidingAggregate) add(states expr.Accumulator, from, to int, groupOf func(position int) int32) (int, error) {
	rows := s.args.order[from:to]
	if len(rows) > 1 {
		if err := s.ctx.Err(); err != nil {
			return 0, err
		}
		limits := tuning.From(s.ctx)
		arguments := vector.Batch{Columns: s.args.columns}
		rows = arguments.LeadingWithin(rows[:min(len(rows), limits.BatchRows)], limits.BatchBytes)
	}
	s.groups = vector.Resize(s.groups, len(rows))
	for i := range s.groups {
		s.groups[i] = groupOf(from + i)
	}
	if len(s.args.columns) == 0 {
		states.Add(s.groups, nil)
	} else {
		s.values.Take(s.args.columns[0], rows)
		states.Add(s.groups, &s.values)
	}
	return len(rows), nil
}
