package bloom

import (
	"context"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/index"
)

// NewBuilder returns a builder of filters that hold each value.
func (k Kind) NewBuilder(_ *hindex.Writer, ofElements bool) index.Builder {
	return &builder{hindex.NewBuilder(k.options), ofElements}
}

type builder struct {
	filters    *hindex.Builder
	ofElements bool
}

func (b *builder) Build(ctx context.Context, _ int, read index.Reader) (hindex.Filters, error) {
	limits := tuning.From(ctx)
	if b.ofElements {
		b.filters.MostBytes = limits.StripeFilterBytes
	}
	return b.filters.Build(limits.StripeKeys, func() error { return read(b.filters.Add, b.filters.EndGroup) })
}
