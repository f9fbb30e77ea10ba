package bloom

import (
	"context"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/index"
)

// ProbeKeys are those of the values.
func (Kind) ProbeKeys(leaf *prune.Predicate, stored *types.Type) (index.ProbeKeys, bool) {
	keys, isExact := index.KeysOf(leaf, stored)
	return valueKeys{keys}, isExact
}

type valueKeys struct{ index.ValueKeys }

func (k valueKeys) Probe(ctx context.Context, p *hindex.Probe, from, to int, budget int64, workers int) (bool, error) {
	return p.AddValues(ctx, k.ValueKeys[from:to], budget, workers)
}
