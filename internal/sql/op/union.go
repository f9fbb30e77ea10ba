package op

import (
	"context"
	"slices"

	"github.com/minisql/minisql/internal/data/types"
)

// Union gives the rows of each of its inputs in turn.
type Union struct {
	Inputs  []Operator
	Columns []*types.Type

	ends []int // for each input, the number of tasks up to its last
}

// Types implements Operator.
func (u *Union) Types() []*types.Type { return u.Columns }

// Open implements Operator.
func (u *Union) Open(ctx context.Context) (all Tasks, err error) {
	for _, input := range u.Inputs {
		tasks, err := input.Open(ctx)
		if err != nil {
			return all, err
		}
		all.Count += tasks.Count
		all.Threads = max(all.Threads, tasks.Threads)
		u.ends = append(u.ends, all.Count)
	}
	return all, nil
}

// Run implements Operator.
func (u *Union) Run(ctx context.Context, task int, out Sink) error {
	input, _ := slices.BinarySearch(u.ends, task+1)
	if input > 0 {
		task -= u.ends[input-1]
	}
	return u.Inputs[input].Run(ctx, task, out)
}

// Close implements Operator.
func (u *Union) Close() {
	for _, input := range u.Inputs {
		input.Close()
	}
}
