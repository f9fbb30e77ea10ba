package op

import (
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// groupTable numbers groups as they appear, and holds their keys and the state of their aggregates.
type groupTable struct {
	*aggregateStates
	*groupNumbers
	codes  groupCodes
	groups []int32 // of the rows of the current batch
}

func newGroupTable(keys []*expr.Expr, states *aggregateStates) *groupTable {
	t := &groupTable{aggregateStates: states, groupNumbers: newGroupNumbers(expr.Types(keys))}
	if len(keys) == 0 {
		t.number(&vector.Batch{Len: 1}, make([]int32, 1)) // there is one group even without rows
		t.grow(1)
	}
	return t
}

// add takes a batch of the keys and then the aggregates' arguments.
func (t *groupTable) add(b *vector.Batch) {
	t.groups = vector.Resize(t.groups, b.Len)
	keys := &vector.Batch{Len: b.Len, Columns: b.Columns[:len(t.keys.Columns)]}
	switch {
	case len(keys.Columns) == 0:
		clear(t.groups)
	case t.codes.fits(keys.Columns):
		t.codes.number(t.groupNumbers, keys, t.groups)
	default:
		t.number(keys, t.groups)
	}
	t.grow(t.keys.Len)
	t.accumulate(t.groups, b.Columns[len(keys.Columns):])
}

func (t *groupTable) merge(partial *groupTable) {
	t.groups = vector.Resize(t.groups, partial.keys.Len)
	t.groupNumbers.merge(partial.groupNumbers, t.groups)
	t.grow(t.keys.Len)
	for i, accumulator := range t.accumulators {
		accumulator.Merge(t.groups, partial.accumulators[i], 0)
	}
}

func (t *groupTable) size() int { return t.groupNumbers.size() + t.statesSize() }
