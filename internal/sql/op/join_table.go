package op

import (
	"context"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/minisql/minisql/internal/base/hashset"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/vector"
)

// joinTable finds the rows that have a given word.
//
// The top bits of a word's hash choose a part. Parts are small enough for a core's cache, and are
// filled in parallel. A part knows the first row with each word; the others follow through next, in ascending order.
type joinTable struct {
	words   []int64
	parts   []joinPart
	shift   uint
	next    []int32 // 1 + a row, or 0
	repeats bool    // whether any word has several rows
}

// joinTableRowSize is the most bytes for one row: a word, two slots, a link, its share of a filter, and an entry while the table is made.
const joinTableRowSize = 8 + 16 + 4 + 1 + 12

// newJoinTable indexes the rows, apart from those that skipped, which may be nil, marks.
func newJoinTable(ctx context.Context, words []int64, skipped []bool, threads int) (*joinTable, error) {
	const mostPartBits = 10
	partBits := min(bits.Len(uint(len(words)/tuning.From(ctx).JoinPartRows)), mostPartBits)
	t := &joinTable{words: words, parts: make([]joinPart, 1<<partBits), shift: uint(64 - partBits), next: make([]int32, len(words))}
	entries, ends, err := t.sortIntoParts(ctx, skipped, min(threads, len(t.parts)))
	if err != nil {
		return nil, err
	}
	var repeats atomic.Bool
	scratches := sync.Pool{New: func() any { return new([]int32) }}
	err = work.Each(ctx, len(t.parts), threads, func(part int) error {
		scratch := scratches.Get().(*[]int32)
		defer scratches.Put(scratch)
		all := entries.slice(ends[part], ends[part+1])
		firsts := t.linkRepeats(all, scratch)
		if len(firsts.rows) < len(all.rows) {
			repeats.Store(true)
		}
		t.parts[part] = newJoinPart(firsts)
		return nil
	})
	t.repeats = repeats.Load()
	return t, err
}

// joinEntries are rows with the hashes of their words. No two words have one hash.
type joinEntries struct {
	hashes []uint64
	rows   []int32
}

func (e joinEntries) slice(from, to int) joinEntries {
	return joinEntries{e.hashes[from:to], e.rows[from:to]}
}

// sortIntoParts returns an entry for each row. Those of part p lie from ends[p] to ends[p+1], by row.
func (t *joinTable) sortIntoParts(ctx context.Context, skipped []bool, threads int) (entries joinEntries, ends []int, err error) {
	// Each thread takes a range of rows twice: to count them by part, and then to put them in their places.
	places := make([][]int, threads)
	pass := func(thread int) error {
		place, hashes, rows := places[thread], entries.hashes, entries.rows
		from, to := len(t.words)*thread/threads, len(t.words)*(thread+1)/threads
		for row := from; row < to; row++ {
			if skipped != nil && skipped[row] {
				continue
			}
			hash := hashset.Mix(uint64(t.words[row]))
			at := &place[hash>>t.shift]
			if rows != nil {
				hashes[*at], rows[*at] = hash, int32(row)
			}
			*at++
		}
		return nil
	}
	for thread := range places {
		places[thread] = make([]int, len(t.parts))
	}
	if err := work.Each(ctx, threads, threads, pass); err != nil {
		return entries, nil, err
	}
	ends = make([]int, len(t.parts)+1)
	total := 0
	for part := range t.parts {
		for _, place := range places {
			place[part], total = total, total+place[part]
		}
		ends[part+1] = total
	}
	entries = joinEntries{make([]uint64, total), make([]int32, total)}
	return entries, ends, work.Each(ctx, threads, threads, pass)
}

// linkRepeats sets next for a part's rows, and returns, in the same buffers, the first entry of each word.
func (t *joinTable) linkRepeats(e joinEntries, scratch *[]int32) joinEntries {
	*scratch = vector.Resize(*scratch, 2*len(e.rows)+1)
	seen := *scratch // 1 + the place of a kept entry, or 0
	clear(seen)
	kept := len(e.rows) // they gather at the end, behind the entries that are still to come
	for i := len(e.rows) - 1; i >= 0; i-- {
		hash, row := e.hashes[i], e.rows[i]
		at := homeOf(hash, len(seen))
		for seen[at] != 0 && e.hashes[seen[at]-1] != hash {
			at = nextSlot(at, len(seen))
		}
		if seen[at] != 0 {
			first := &e.rows[seen[at]-1]
			t.next[row] = *first + 1
			*first = row
			continue
		}
		seen[at] = int32(kept)
		kept--
		e.hashes[kept], e.rows[kept] = hash, row
	}
	return e.slice(kept, len(e.rows))
}

// after returns the next row with the same word, or noRow.
func (t *joinTable) after(row int32) int32 {
	if !t.repeats {
		return noRow
	}
	return t.next[row] - 1
}

// joinSearch is what one goroutine keeps from one findAll to the next.
type joinSearch struct {
	likely      []int32
	mostlyFound bool // so that the filters would only cost time
}

// likelyOnes returns the places of the words that may be in the table.
func (t *joinTable) likelyOnes(words []int64, search *joinSearch) []int32 {
	search.likely = vector.Resize(search.likely, len(words))
	likely := search.likely
	if search.mostlyFound {
		for i := range likely {
			likely[i] = int32(i)
		}
		return likely
	}
	// In one loop, the place of each store would wait for a filter, and the cache misses would not overlap.
	for i, word := range words {
		hash := hashset.Mix(uint64(word))
		likely[i] = int32(t.parts[hash>>t.shift].mayHave(hash))
	}
	var count int32
	for i, passes := range likely {
		likely[count] = int32(i)
		count += passes
	}
	return likely[:count]
}

// findAll sets firsts to the first row with each word, or noRow.
// Each pass over the words waits for one cache miss a word, and the processor overlaps those.
func (t *joinTable) findAll(words []int64, firsts []int32, search *joinSearch) {
	for i := range firsts {
		firsts[i] = noRow
	}
	likely := t.likelyOnes(words, search)
	for _, i := range likely {
		hash := hashset.Mix(uint64(words[i]))
		slots := t.parts[hash>>t.shift].slots
		firsts[i] = rowOf(slots[homeOf(hash, len(slots))])
	}
	for _, i := range likely {
		if firsts[i] != noRow {
			firsts[i] = t.find(words[i], false)
		}
	}
	found := 0
	for _, i := range likely {
		if firsts[i] == noRow {
			continue
		}
		found++
		if t.words[firsts[i]] != words[i] {
			firsts[i] = t.find(words[i], true)
		}
	}
	search.mostlyFound = found > len(words)/2
}

// find returns the first row with a word or, unless exact is set, with the low half of the word's hash.
func (t *joinTable) find(word int64, exact bool) int32 {
	hash := hashset.Mix(uint64(word))
	slots := t.parts[hash>>t.shift].slots
	at := homeOf(hash, len(slots))
	for slots[at] != 0 && (uint32(slots[at]>>32) != uint32(hash) || exact && t.words[rowOf(slots[at])] != word) {
		at = nextSlot(at, len(slots))
	}
	return rowOf(slots[at])
}
