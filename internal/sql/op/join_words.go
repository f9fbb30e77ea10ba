package op

import (
	"context"
	"math"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// joinKeys are the key columns of one side's rows.
type joinKeys struct {
	columns    []*vector.Vector
	nullsMatch []bool
}

// areWords reports whether a row's word is its whole key, and no hash of it.
func (k joinKeys) areWords() bool {
	return len(k.columns) == 0 || len(k.columns) == 1 && !k.nullsMatch[0] && k.columns[0].Type.Layout() == types.Ints
}

// words returns a word for each of n rows, equal where their keys are. It may use buffer.
func (k joinKeys) words(n int, buffer *[]int64) []int64 {
	if len(k.columns) == 1 && k.areWords() {
		return k.columns[0].Ints
	}
	return hashRows(k.columns, n, buffer)
}

// unmatchable returns which of n rows have a NULL or NaN that equals nothing, or nil if none can. It may use buffer.
func (k joinKeys) unmatchable(n int, buffer *[]bool) (rows []bool) {
	for i, v := range k.columns {
		if k.nullsMatch[i] || len(v.Nulls) == 0 && !v.Type.IsFloat() {
			continue
		}
		if rows == nil {
			*buffer = vector.Resize(*buffer, n)
			rows = *buffer
			clear(rows)
		}
		for row, isNull := range v.Nulls {
			rows[row] = rows[row] || isNull
		}
		for row, x := range v.Floats {
			rows[row] = rows[row] || math.IsNaN(x)
		}
	}
	return rows
}

// equal compares the keys of two rows whose words are equal.
func (k joinKeys) equal(row int32, other joinKeys, otherRow int32) bool {
	return equalRows(k.columns, int(row), other.columns, int(otherRow))
}

// newTable indexes the keys of n rows.
func (k joinKeys) newTable(ctx context.Context, n, threads int) (*joinTable, error) {
	return newJoinTable(ctx, k.words(n, new([]int64)), k.unmatchable(n, new([]bool)), threads)
}

// keyLookup holds the buffers with which one goroutine looks batches up in a table.
type keyLookup struct {
	firsts []int32 // for each row of the batch, the first built row with its word, or noRow

	wordBuffer []int64
	skipBuffer []bool
	search     joinSearch
}

func (l *keyLookup) find(table *joinTable, keys joinKeys, n int) {
	l.firsts = vector.Resize(l.firsts, n)
	table.findAll(keys.words(n, &l.wordBuffer), l.firsts, &l.search)
	for row, skipped := range keys.unmatchable(n, &l.skipBuffer) {
		if skipped {
			l.firsts[row] = noRow
		}
	}
}
