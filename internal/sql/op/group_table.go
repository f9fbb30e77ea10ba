package op

import (
	"sync"

	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// groupTable numbers groups as they appear, and holds their keys and the state of their aggregates.
type groupTable struct {
	*aggregateStates
	*groupNumbers
	codes groupCodes
}

// rowGroups has buffers for the group of each row of a batch. Each task has a table of its own, so tables share them.
var rowGroups = sync.Pool{New: func() any { return new([]int32) }}

func takeRowGroups(rows int) *[]int32 {
	groups := rowGroups.Get().(*[]int32)
	*groups = vector.Resize(*groups, rows)
	return groups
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
	groups := takeRowGroups(b.Len)
	defer rowGroups.Put(groups)
	keys := &vector.Batch{Len: b.Len, Columns: b.Columns[:len(t.keys.Columns)]}
	switch {
	case len(keys.Columns) == 0:
		clear(*groups)
	case t.codes.fits(keys.Columns):
		t.codes.number(t.groupNumbers, keys, *groups)
	default:
		t.number(keys, *groups)
	}
	t.grow(t.keys.Len)
	t.accumulate(*groups, b.Columns[len(keys.Columns):])
}

func (t *groupTable) merge(partial *groupTable) {
	groups := takeRowGroups(partial.keys.Len)
	defer rowGroups.Put(groups)
	t.groupNumbers.merge(partial.groupNumbers, *groups)
	t.grow(t.keys.Len)
	for i, accumulator := range t.accumulators {
		accumulator.Merge(*groups, partial.accumulators[i], 0)
	}
}

func (t *groupTable) size() int { return t.groupNumbers.size() + t.statesSize() }
