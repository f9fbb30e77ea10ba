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

// joinTableRowSize is the most bytes for one row: an entry whose place the slots take, a link, its share of a filter, and a word.
const joinTableRowSize = 4*entrySize + 4 + 1 + 8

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
	linkers := sync.Pool{New: func() any { return new(linker) }}
	err = work.Each(ctx, len(t.parts), threads, func(part int) error {
		l := linkers.Get().(*linker)
		defer linkers.Put(l)
		room := entries[entrySize*ends[part] : entrySize*ends[part+1]]
		all := room[:len(room)-entrySize]
		firsts := l.link(all, t.next)
		if firsts.len() < all.len() {
			repeats.Store(true)
		}
		t.parts[part] = newJoinPart(firsts, room)
		return nil
	})
	t.repeats = repeats.Load()
	return t, err
}

// sortIntoParts returns an entry for each row. Those of part p lie from ends[p] on, by row, and a spare one ends at ends[p+1].
func (t *joinTable) sortIntoParts(ctx context.Context, skipped []bool, threads int) (entries joinEntries, ends []int, err error) {
	// Each thread takes a range of rows twice: to count them by part, and then to put them in their places.
	places := make([][]int, threads)
	pass := func(thread int) error {
		t.place(entries, places[thread], skipped, len(t.words)*thread/threads, len(t.words)*(thread+1)/threads)
		return nil
	}
	for thread := range places {
		places[thread] = make([]int, len(t.parts))
	}
	if err := work.Each(ctx, threads, threads, pass); err != nil {
		return nil, nil, err
	}
	ends = make([]int, len(t.parts)+1)
	total := 0
	for part := range t.parts {
		for _, place := range places {
			place[part], total = total, total+place[part]
		}
		total++
		ends[part+1] = total
	}
	entries = make(joinEntries, entrySize*total)
	return entries, ends, work.Each(ctx, threads, threads, pass)
}

// place advances the place of each row's part, and puts the row there unless entries is nil.
func (t *joinTable) place(entries joinEntries, places []int, skipped []bool, from, to int) {
	words, shift := t.words[:to], t.shift
	for row := from; row < len(words); row++ {
		if skipped != nil && skipped[row] {
			continue
		}
		hash := hashset.Mix(uint64(words[row]))
		at := &places[hash>>shift]
		if entries != nil {
			entries.set(*at, hash, int32(row))
		}
		*at++
	}
}

// linker has the buffers with which one goroutine links the rows of a word.
type linker struct {
	firsts joinEntries
	seen   []int32 // 1 + a place in firsts, or 0
	links  [2048]rowLink
}

type rowLink struct{ row, later int32 }

// link sets next for a part's rows, and returns the first entry of each word.
func (l *linker) link(all joinEntries, next []int32) joinEntries {
	l.seen = vector.Resize(l.seen, 2*all.len()+1)
	clear(l.seen)
	seen, firsts, links := l.seen, l.firsts[:0], l.links[:0]
	for i := all.len() - 1; i >= 0; i-- {
		hash, row := all.get(i)
		at := homeOf(hash, len(seen))
		for ; seen[at] != 0; at = nextSlot(at, len(seen)) {
			if other, later := firsts.get(int(seen[at] - 1)); other == hash {
				links = append(links, rowLink{row, later})
				break
			}
		}
		if seen[at] == 0 {
			firsts = append(firsts, 0, 0, 0)
			seen[at] = int32(firsts.len())
		}
		firsts.set(int(seen[at]-1), hash, row)
		if len(links) == cap(links) || i == 0 {
			setLinks(next, links)
			links = links[:0]
		}
	}
	l.firsts = firsts
	return firsts
}

// setLinks misses the cache for each, and only in a loop of their own do the misses overlap.
func setLinks(next []int32, links []rowLink) {
	for _, link := range links {
		next[link.row] = link.later + 1
	}
}

// after returns the next row with the same word, or noRow.
func (t *joinTable) after(row int32) int32 {
	if !t.repeats {
		return noRow
	}
	return t.next[row] - 1
}
