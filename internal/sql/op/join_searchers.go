package op

import (
	"cmp"
	"context"
	"slices"

	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// searcher is one goroutine's state of a search.
type searcher interface {
	// start takes the values of the search's probing side. After an error, all pairs of that batch are tried.
	start(ctx context.Context, values *vector.Batch) error
	// appendCandidates appends the built rows that may match a row of that batch. It may stop after most of them.
	appendCandidates(rows []int32, row, most int) []int32
	// finish frees what was held for the batch.
	finish()
}

func (s *Sides) newSearcher(search *builtSearch) searcher {
	switch {
	case search.ProbesPattern:
		return &textSearcher{builtSearch: search, held: s.Account.Reserve(s.Name)}
	case search.Patterns != nil:
		return &patternSearcher{patterns: search.Patterns}
	default:
		return &keySearcher{builtSearch: search}
	}
}

// keySearcher looks keys up in a hash table.
type keySearcher struct {
	*builtSearch
	keyLookup
}

func (k *keySearcher) start(_ context.Context, values *vector.Batch) error {
	k.find(k.table, joinKeys{values.Columns, k.NullsMatch}, values.Len)
	return nil
}

func (k *keySearcher) appendCandidates(rows []int32, row, most int) []int32 {
	for built := k.firsts[row]; built != noRow && most > 0; built = k.table.after(built) {
		rows = append(rows, built)
		most--
	}
	return rows
}

func (k *keySearcher) finish() {}

// patternSearcher finds the built patterns for each probing text.
type patternSearcher struct {
	patterns *expr.PatternSet
	texts    *vector.Vector
	buffer   []byte
}

func (p *patternSearcher) start(_ context.Context, values *vector.Batch) error {
	p.texts = values.Columns[0]
	return nil
}

func (p *patternSearcher) appendCandidates(rows []int32, row, most int) []int32 {
	if p.texts.IsNull(row) {
		return rows
	}
	unfiltered := p.patterns.Unfiltered
	rows = append(rows, unfiltered[:min(most, len(unfiltered))]...)
	return p.patterns.AppendCandidates(rows, p.texts.Bytes(row), &p.buffer)
}

func (p *patternSearcher) finish() {}

// textSearcher passes over all built texts once for each batch of probing patterns.
type textSearcher struct {
	*builtSearch
	held       *memory.Reservation
	found      [][]int32 // for each pattern
	unfiltered []int32
}

func (t *textSearcher) start(ctx context.Context, values *vector.Batch) error {
	patterns, err := expr.NewPatternSet(t.Pattern, values.Columns, t.held.Resize)
	if err != nil {
		return err
	}
	t.found, t.unfiltered = make([][]int32, values.Len), patterns.Unfiltered
	var candidates []int32
	var buffer []byte
	size, reserved := patterns.Size(), 0
	for text := range t.texts.Len {
		if t.texts.IsNull(text) {
			continue
		}
		candidates = patterns.AppendCandidates(candidates[:0], t.texts.Bytes(text), &buffer)
		for _, pattern := range candidates {
			t.found[pattern] = append(t.found[pattern], int32(text))
		}
		size += 4 * len(candidates)
		if size > reserved {
			reserved = size + size/4
			err = t.held.Resize(reserved)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (t *textSearcher) appendCandidates(rows []int32, row, most int) []int32 {
	if _, isUnfiltered := slices.BinarySearch(t.unfiltered, int32(row)); !isUnfiltered {
		return append(rows, t.found[row][:min(most, len(t.found[row]))]...)
	}
	for text := range min(most, t.texts.Len) {
		rows = append(rows, int32(text))
	}
	return rows
}

func (t *textSearcher) finish() {
	t.found = nil
	t.held.Release()
}
