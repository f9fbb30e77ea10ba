package bloom

import (
	"context"
	"math"
	"slices"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/sql/expr"
)

// Predicate answers equality with the key, or with the one text that the key is computed from.
func (Kind) Predicate(key index.Subject, c index.Condition) *prune.Predicate {
	switch {
	case c.Needles != nil:
		return nil
	case key.Equals(c.Subject):
		return c.In()
	case c.Type.Kind == types.Varchar && key.IsMadeFrom(c.Subject):
		return keysOfValues(key.Value, c)
	default:
		return nil
	}
}

// keysOfValues computes a key for each of the texts that its one input may be. It fails if one has none.
func keysOfValues(key *expr.Expr, c index.Condition) *prune.Predicate {
	input := &vector.Batch{Columns: make([]*vector.Vector, c.Value.Column+1)}
	texts := new(vector.Vector)
	input.Columns[c.Value.Column] = texts // the last column also serves as a lambda's parameter
	p := &prune.Predicate{Op: prune.In, Type: key.Type}
	var evaluator expr.Evaluator
	for values := range slices.Chunk(c.Values, vector.BatchRows) {
		texts.Reset(c.Value.Type)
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

// AnswersLike is true of any bloom index, whatever its properties.
func (Kind) AnswersLike(other index.Kind) bool { return other.Name() == name }

// WhyUnanswered has one reason for all filters.
func (Kind) WhyUnanswered(index.Subject, []index.Condition) string {
	return "the filter does not compare its key with a constant by = or IN"
}

// ProbeKeys leaves out the values that the stored type cannot hold.
func (Kind) ProbeKeys(leaf *prune.Predicate, stored *types.Type) (index.ProbeKeys, bool) {
	if !hindex.CanIndex(stored) {
		// An index of format version 1 may hold Spark's intervals, as the integers that store them.
		return nil, false
	}
	keys := make(valueKeys, 0, len(leaf.Values))
	for _, value := range leaf.Values {
		narrowed, match := types.Narrow(value, leaf.Type, stored)
		switch match {
		case types.MatchUnknown:
			return nil, false
		case types.MatchOne:
			keys = append(keys, hindex.KeyOf(stored, narrowed))
		}
	}
	return keys, true
}

type valueKeys []hindex.Key

func (k valueKeys) Len() int { return len(k) }

func (k valueKeys) Swap(i, j int) { k[i], k[j] = k[j], k[i] }

func (k valueKeys) Probe(ctx context.Context, p *hindex.Probe, from, to int, budget int64, workers int) (bool, error) {
	return p.AddValues(ctx, k[from:to], budget, workers)
}
