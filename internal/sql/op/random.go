package op

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Random adds a column of random numbers from 0 up to 1.
type Random struct {
	Operator
	// Seed gives a task the same numbers each time that it runs.
	Seed uint64
}

// Types implements Operator.
func (r *Random) Types() []*types.Type {
	return append(slices.Clip(r.Operator.Types()), types.Of(types.Double))
}

// Run implements Operator.
func (r *Random) Run(ctx context.Context, task int, out Sink) error {
	random, numbers := rand.New(rand.NewPCG(r.Seed, uint64(task))), new(vector.Vector)
	return r.Operator.Run(ctx, task, func(b *vector.Batch) error {
		numbers.Reset(types.Of(types.Double))
		for range b.Len {
			numbers.AppendFloat(random.Float64())
		}
		return out(&vector.Batch{Len: b.Len, Columns: append(slices.Clip(b.Columns), numbers)})
	})
}
