package op

import (
	"context"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/vector"
)

// pile holds rows until it is known how many there are. One batch that grew with them would be copied some four times over.
type pile struct {
	batches    []*vector.Batch
	rows, size int
}

// add keeps b, which has no dictionaries.
func (p *pile) add(b *vector.Batch) {
	p.batches = append(p.batches, b)
	p.rows += b.Len
	p.size += b.Size()
}

// moveTo appends the rows to all. It lets go of each column once that is copied.
func (p *pile) moveTo(ctx context.Context, all *vector.Batch, threads int) error {
	parts := make([][]*vector.Vector, len(all.Columns))
	for _, b := range p.batches {
		for i, column := range b.Columns {
			parts[i] = append(parts[i], column)
		}
	}
	all.Len += p.rows
	threads = min(threads, 1+p.size/tuning.From(ctx).BatchBytes)
	*p = pile{}
	return work.Each(ctx, len(parts), threads, func(i int) error {
		all.Columns[i].AppendAll(parts[i])
		parts[i] = nil
		return nil
	})
}
