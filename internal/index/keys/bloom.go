package keys

import (
	"context"
	"math"
	"slices"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// bloom finds whole values.
type bloom struct{}

func (bloom) accepts(t *types.Type) bool { return hindex.CanIndex(t) }

func (bloom) ask(key subject, c claim) *prune.Predicate {
	switch {
	case c.needles != nil:
		return nil
	case key.equals(c.subject):
		return c.predicate()
	case c.as.Kind == types.Varchar && key.isMadeFrom(c.subject):
		return keysOfValues(key.value, c)
	default:
		return nil
	}
}

// keysOfValues computes a key for each of the texts that its one input may be. It fails if one has none.
func keysOfValues(key *expr.Expr, c claim) *prune.Predicate {
	input := &vector.Batch{Columns: make([]*vector.Vector, c.value.Column+1)}
	texts := new(vector.Vector)
	input.Columns[c.value.Column] = texts // the last column also serves as a lambda's parameter
	p := &prune.Predicate{Op: prune.In, Type: key.Type}
	var evaluator expr.Evaluator
	for values := range slices.Chunk(c.values, vector.BatchRows) {
		texts.Reset(c.value.Type)
		for _, value := range values {
			texts.AppendValue(value)
		}
		input.Len = texts.Len
		evaluator.Reset()
		results, err := evaluator.Eval(key, input)
		if err != nil || slices.Contains(results.Nulls, true) {
			return nil
		}
		for i := range results.Len {
			if results.Type.IsFloat() && math.IsNaN(results.Floats[i]) {
				return nil
			}
			p.Values = append(p.Values, results.Value(i))
		}
	}
	return p
}

func (bloom) whyNoKeys(bool) string {
	return "the filter does not compare its key with a constant by = or IN"
}

func (bloom) sought(test *prune.Predicate, stored *types.Type) (Sought, bool) {
	if !hindex.CanIndex(stored) {
		// An index of format version 1 may hold Spark's intervals, as the integers that store them.
		return nil, false
	}
	keys := make(soughtValues, 0, len(test.Values))
	for _, value := range test.Values {
		narrowed, match := types.Narrow(value, test.Type, stored)
		switch match {
		case types.MatchUnknown:
			return nil, false
		case types.MatchOne:
			keys = append(keys, hindex.KeyOf(stored, narrowed))
		}
	}
	return keys, true
}

type soughtValues []hindex.Key

func (s soughtValues) Len() int { return len(s) }

func (s soughtValues) Swap(i, j int) { s[i], s[j] = s[j], s[i] }

func (s soughtValues) Probe(ctx context.Context, p *hindex.Probe, from, to int, budget int64, workers int) (bool, error) {
	return p.AddWithin(ctx, s[from:to], budget, workers)
}

func (bloom) newBuilder(d *hindex.Definition, ofElements bool) Builder {
	return &bloomBuilder{hindex.NewBuilder(d.Properties), ofElements}
}

type bloomBuilder struct {
	filters    *hindex.Builder
	ofElements bool
}

func (b *bloomBuilder) Build(ctx context.Context, _ int, read Reader) (hindex.Filters, error) {
	limits := tuning.From(ctx)
	if b.ofElements {
		b.filters.MostBytes = limits.StripeFilterBytes
	}
	return b.filters.Build(limits.StripeKeys, func() error { return read(b.filters.Add, b.filters.EndGroup) })
}
