package build

import (
	"context"
	"errors"
	"sync"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/sql/op"
)

// filtersOf builds one stripe. It takes a builder from builders, and gives it back unless that holds a part of the stripe.
func (b *build) filtersOf(ctx context.Context, task stripeTask, builders *sync.Pool) (hindex.Filters, error) {
	f := task.file
	if f.inputs.Stored == nil || task.rows() == 0 {
		// The file was described before it had settled, and the scan may not open it.
		if err := b.lake.CheckUnchanged(ctx, b.table, f.File); err != nil {
			return hindex.Filters{}, err
		}
	}
	if f.inputs.Type == nil || task.rows() == 0 {
		return hindex.Uniform(false), nil
	}
	input := &stripeInput{StripeScan: b.provider.PrepareStripe(b.table, b.schema, f.File, task.stripe, f.inputs.Columns)}
	values := &op.Project{Operator: input, Exprs: b.key.Values(f.inputs)}
	builder := builders.Get().(index.Builder)
	filters, err := builder.Build(ctx, format.Groups(task.rows(), f.Stride), func(add func(*vector.Vector), endGroup func()) error {
		input.endGroup = endGroup
		return values.Run(ctx, 0, func(batch *vector.Batch) error {
			for _, column := range batch.Columns {
				add(column)
			}
			return nil
		})
	})
	if err == nil {
		builders.Put(builder)
	}
	isBadValue := input.keyFailed || (b.table.Declared != nil || b.key.SpansColumns()) && errors.Is(err, fault.ErrValue)
	if isBadValue && !errors.Is(err, fault.ErrChanged) && ctx.Err() == nil {
		b.failedStripes.Add(1)
		return hindex.Uniform(true), nil
	}
	return filters, err
}

// stripeInput is an op.Operator as far as a projection that is only run needs one.
type stripeInput struct {
	op.Operator
	*scan.StripeScan
	endGroup func()
	// keyFailed tells a bad value from a bad file.
	keyFailed bool
}

func (s *stripeInput) Run(ctx context.Context, _ int, out op.Sink) error {
	return s.StripeScan.Run(ctx, func(b *vector.Batch) error {
		err := out(b)
		s.keyFailed = err != nil
		return err
	}, s.endGroup)
}
