// Package hash is the kind of index whose lookups do not grow with the table. It keeps the hash of each value
// with the row groups that have it, sorted by hash.
package hash

import (
	"context"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/index"
)

const name = "hash"

// Kind is the index.Kind of USING hash.
type Kind struct {
	index.WholeValues
	index.PlainRuns
}

// Name returns the word after USING.
func (Kind) Name() string { return name }

// Restore is the inverse of Parameters.
func (k Kind) Restore(stored hindex.Parameters) (index.Kind, bool) {
	return k, stored == k.Parameters()
}

// Recipe is part of the index format.
func (Kind) Recipe(expression string) string { return name + " " + expression }

// NewBuilder returns a builder of postings.
func (Kind) NewBuilder(w *hindex.Writer, _ bool) index.Builder { return w.NewPostingBuilder() }

// ProbeKeys are those of the values.
func (Kind) ProbeKeys(leaf *prune.Predicate, stored *types.Type) (index.ProbeKeys, bool) {
	keys, isExact := index.KeysOf(leaf, stored)
	return valueKeys{keys}, isExact
}

type valueKeys struct{ index.ValueKeys }

func (k valueKeys) Probe(ctx context.Context, p *hindex.Probe, from, to int, budget int64, workers int) (bool, error) {
	return p.AddHashes(ctx, k.ValueKeys[from:to], budget, workers)
}

func (k valueKeys) Conjunctions() []hindex.Conjunction {
	each := make([]hindex.Conjunction, len(k.ValueKeys))
	for i := range each {
		each[i] = hindex.Conjunction(k.ValueKeys[i : i+1])
	}
	return each
}
