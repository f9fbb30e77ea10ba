package op

import (
	"github.com/minisql/minisql/internal/base/hashset"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// A large table is not in any cache, and a processor overlaps the misses only of the few steps that it sees ahead.
// So each stage of a search first works out the places for all words, and then loads them in a loop that does nothing else.

// joinSearch is what one goroutine keeps from one findAll to the next.
type joinSearch struct {
	likely      []int32
	mostlyFound bool // so that the filters would only cost time

	hashes, filters []uint64
	inFilters       []*uint64
	inSlots         []*uint32
	slots           []uint32
	words           []int64
}

// loadAll is not inlined, so that its loop keeps its few values in registers.
//
//go:noinline
func loadAll[T any](values []T, places []*T) []T {
	values = vector.Resize(values, len(places))
	for i, place := range places {
		values[i] = *place
	}
	clear(places) // or a pooled prober would keep the table alive
	return values
}

// likelyOnes returns the places of the hashes that may be in the table.
func (t *joinTable) likelyOnes(hashes []uint64, s *joinSearch) []int32 {
	s.likely = vector.Resize(s.likely, len(hashes))
	likely := s.likely
	if s.mostlyFound {
		for i := range likely {
			likely[i] = int32(i)
		}
		return likely
	}
	s.inFilters = vector.Resize(s.inFilters, len(hashes))
	places, parts, shift := s.inFilters, t.parts, t.shift
	for i, hash := range hashes {
		filter := parts[hash>>shift].filter
		places[i] = &filter[homeOf(hash, len(filter))]
	}
	s.filters = loadAll(s.filters, places)
	count := int64(0)
	for i, filter := range s.filters {
		likely[count] = int32(i)
		count += types.Bool(filterBits(hashes[i])&^filter == 0)
	}
	return likely[:count]
}

// findAll sets firsts to the first row with each word, or noRow.
func (t *joinTable) findAll(words []int64, firsts []int32, s *joinSearch) {
	s.hashes = vector.Resize(s.hashes, len(words))
	hashes := s.hashes
	for i, word := range words {
		hashes[i], firsts[i] = hashset.Mix(uint64(word)), noRow
	}
	likely := t.likelyOnes(hashes, s)
	s.inSlots = vector.Resize(s.inSlots, len(likely))
	for at, i := range likely {
		s.inSlots[at] = t.parts[hashes[i]>>t.shift].homeRow(hashes[i])
	}
	s.slots = loadAll(s.slots, s.inSlots)
	found := likely[:0]
	for at, i := range likely {
		if s.slots[at] == 0 {
			continue
		}
		if firsts[i] = t.find(hashes[i], nil); firsts[i] != noRow {
			found = append(found, i)
		}
	}
	s.words = vector.Resize(s.words, len(found))
	loadWords(s.words, t.words, firsts, found)
	for at, i := range found {
		if s.words[at] != words[i] {
			firsts[i] = t.find(hashes[i], &words[i])
		}
	}
	s.mostlyFound = len(found) > len(words)/2
}

// loadWords is not inlined for the same reason.
//
//go:noinline
func loadWords(loaded, words []int64, firsts, found []int32) {
	for at, i := range found {
		loaded[at] = words[firsts[i]]
	}
}

// find returns the first row with the low half of a hash and, unless that is nil, with a word.
func (t *joinTable) find(hash uint64, word *int64) int32 {
	slots := t.parts[hash>>t.shift].slots
	size := len(slots) / 2
	for at := homeOf(hash, size); ; at = nextSlot(at, size) {
		row := int32(slots[2*at+1]) - 1
		if row == noRow || slots[2*at] == uint32(hash) && (word == nil || t.words[row] == *word) {
			return row
		}
	}
}
