package op

import (
	"slices"

	"github.com/minisql/minisql/internal/base/hashset"
	"github.com/minisql/minisql/internal/base/sysmem"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// groupNumbers numbers the different keys of rows from 0, in the order in which they first appear.
type groupNumbers struct {
	keys *vector.Batch
	// A slot holds the high half of a word's hash above 1 + a group. At least half are free, and 0.
	slots []uint64
	words []int64 // of each group
	// hasHashes says that some word is a hash, and not the key itself.
	hasHashes bool

	fresh      []int32 // the rows of the last batch that began a group
	wordBuffer []int64
	taken      vector.Batch
}

func newGroupNumbers(keys []*types.Type) *groupNumbers {
	return &groupNumbers{keys: vector.NewBatch(keys)}
}

func (g *groupNumbers) size() int { return 8*(cap(g.slots)+cap(g.words)) + g.keys.Size() }

// reset forgets all keys, and keeps the buffers.
func (g *groupNumbers) reset() {
	g.keys.Clear()
	clear(g.slots)
	g.words, g.hasHashes = g.words[:0], false
}

// number sets groups for the rows of b, whose columns are the keys.
func (g *groupNumbers) number(b *vector.Batch, groups []int32) {
	isPlainInteger := len(b.Columns) == 1 && b.Columns[0].Type.Layout() == types.Ints && len(b.Columns[0].Nulls) == 0
	if isPlainInteger {
		g.numberWords(b, b.Columns[0].Ints, groups)
		return
	}
	g.hasHashes = true
	g.numberWords(b, hashRows(b.Columns, b.Len, &g.wordBuffer), groups)
}

// merge sets groups for those of another.
func (g *groupNumbers) merge(other *groupNumbers, groups []int32) {
	g.hasHashes = g.hasHashes || other.hasHashes
	g.numberWords(other.keys, other.words, groups)
}

func (g *groupNumbers) numberWords(b *vector.Batch, words []int64, groups []int32) {
	// Few enough that the slots which one pass has touched are still in the cache for the next.
	const rowsAtOnce = 256
	g.fresh = g.fresh[:0]
	for from := 0; from < len(words); from += rowsAtOnce {
		to := min(from+rowsAtOnce, len(words))
		g.makeRoom(to - from)
		// The processor overlaps the cache misses of this loop, and could not those of the next.
		for row := from; row < to; row++ {
			groups[row] = rowOf(g.slots[g.homeOf(hashset.Mix(uint64(words[row])))])
		}
		for row := from; row < to; row++ {
			candidate := groups[row]
			if candidate == noRow || g.words[candidate] != words[row] || g.hasHashes && !g.isKeyOf(candidate, b, row) {
				groups[row] = g.findOrAdd(b, row, words[row])
			}
		}
	}
	if len(g.fresh) < b.Len {
		g.taken.Take(b, g.fresh)
		b = &g.taken
	}
	g.keys.AppendRange(b, 0, b.Len)
}

// homeOf keeps the order of hashes, so that moving to a larger table writes it from start to end.
func (g *groupNumbers) homeOf(hash uint64) int { return homeOf(hash>>32, len(g.slots)) }

func (g *groupNumbers) findOrAdd(b *vector.Batch, row int, word int64) int32 {
	hash := hashset.Mix(uint64(word))
	at := g.homeOf(hash)
	for ; g.slots[at] != 0; at = nextSlot(at, len(g.slots)) {
		group := rowOf(g.slots[at])
		if g.slots[at]>>32 == hash>>32 && g.words[group] == word && (!g.hasHashes || g.isKeyOf(group, b, row)) {
			return group
		}
	}
	g.words = append(g.words, word)
	g.fresh = append(g.fresh, int32(row))
	g.slots[at] = hash>>32<<32 | uint64(len(g.words))
	return int32(len(g.words) - 1)
}

func (g *groupNumbers) isKeyOf(group int32, b *vector.Batch, row int) bool {
	if int(group) >= g.keys.Len {
		return equalRows(b.Columns, row, b.Columns, int(g.fresh[int(group)-g.keys.Len]))
	}
	return equalRows(b.Columns, row, g.keys.Columns, int(group))
}

func (g *groupNumbers) makeRoom(more int) {
	wanted := 2 * (len(g.words) + more)
	if wanted <= len(g.slots) {
		return
	}
	const fewGroups = 32 // that the first slots have room for beside a pass
	old := g.slots
	g.slots = sysmem.Zeros[uint64](max(wanted+2*fewGroups, 2*len(old)))
	g.words = slices.Grow(g.words, len(g.slots)/2-len(g.words))
	for _, slot := range old {
		if slot == 0 {
			continue
		}
		at := g.homeOf(slot)
		for g.slots[at] != 0 {
			at = nextSlot(at, len(g.slots))
		}
		g.slots[at] = slot
	}
}

func rowOf(slot uint64) int32 { return int32(uint32(slot)) - 1 }
