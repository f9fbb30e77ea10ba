package index

import (
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
)

// Condition is what a filter implies of a subject in the rows that pass it: that it is one of some values,
// or that it holds some needles.
type Condition struct {
	Subject
	Type   *types.Type   // in which the values are compared
	Values []types.Value // neither NULL nor NaN
	// Needles, if set, stands in place of both. Each of its leaves has texts of which the subject holds one.
	Needles *prune.Predicate
}

// In returns the values as a predicate.
func (c Condition) In() *prune.Predicate {
	return &prune.Predicate{Op: prune.In, Type: c.Type, Values: c.Values}
}
