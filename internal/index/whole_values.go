package index

import (
	"math"
	"slices"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// WholeValues is embedded in a Kind that finds values by equality, whatever structure it keeps their keys in.
type WholeValues struct{}

// CanIndex is true of the types that have a hindex.Key.
func (WholeValues) CanIndex(t *types.Type) bool { return hindex.CanIndex(t) }

// KeyTypes names those.
func (WholeValues) KeyTypes() string {
	return "booleans, numbers, dates, timestamps, text and varbinary"
}

// HoldsWholeValues is true.
func (WholeValues) HoldsWholeValues() bool { return true }

// SpansColumns is false.
func (WholeValues) SpansColumns() bool { return false }

// Predicate answers equality with the key, or with the one text that the key is computed from.
func (WholeValues) Predicate(key Subject, c Condition) *prune.Predicate {
	switch {
	case !c.IsEquality():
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
func keysOfValues(key *expr.Expr, c Condition) *prune.Predicate {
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

// AnswersLike is true of any other such kind, whatever its properties.
func (WholeValues) AnswersLike(other Kind) bool { return other.HoldsWholeValues() }

// WhyUnanswered has one reason for all filters.
func (WholeValues) WhyUnanswered(Subject, []Condition) string {
	return "the filter does not compare its key with a constant by = or IN"
}

// ValueKeys are the keys of some values. With a method to probe for them, they are ProbeKeys.
type ValueKeys []hindex.Key

func (k ValueKeys) Len() int { return len(k) }

func (k ValueKeys) Swap(i, j int) { k[i], k[j] = k[j], k[i] }

// KeysOf is for Kind.ProbeKeys. It leaves out the values that the stored type cannot hold.
func KeysOf(leaf *prune.Predicate, stored *types.Type) (_ ValueKeys, isExact bool) {
	if !hindex.CanIndex(stored) {
		// An index of format version 1 may hold Spark's intervals, as the integers that store them.
		return nil, false
	}
	keys := make(ValueKeys, 0, len(leaf.Values))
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
