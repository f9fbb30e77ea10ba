package index

import (
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/words"
)

// Condition is what a filter implies of a subject in the rows that pass it: that it is one of some values,
// that it holds some needles, or that has_token is true of it.
type Condition struct {
	Subject
	Type   *types.Type   // in which the values are compared
	Values []types.Value // neither NULL nor NaN
	// Needles, if set, stands in place of both. Each of its leaves has texts of which the subject holds one.
	Needles *prune.Predicate
	// Tokens, if set, does so too. The subject has one of them.
	Tokens *words.Set
}

// IsEquality reports whether the condition is that of Values.
func (c Condition) IsEquality() bool { return c.Needles == nil && c.Tokens == nil }

// In returns the values as a predicate.
func (c Condition) In() *prune.Predicate {
	return &prune.Predicate{Op: prune.In, Type: c.Type, Values: c.Values}
}
