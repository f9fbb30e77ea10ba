package iceberg

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/vector"
)

// rank is the place, from 1, of a delete file in its group. It rises with the sequence number, and takes half the room.
type rank uint32

// keySet has, for each deleted key, the highest rank of the files that delete it. It is safe for concurrent use.
type keySet struct {
	// isInteger says that the key is one column with the Ints layout. No two such keys have the same hash.
	isInteger bool

	mutex sync.RWMutex
	slots []keySlot
	count int
	// filter is a Bloom filter of the hashes. It fits a processor's cache, which the slots do not.
	filter []uint64
	// encoded has the keys one after another, unless isInteger. In that case, NULL has no slot but nullRank.
	encoded  []byte
	nullRank rank
}

type keySlot struct {
	hash   uint64
	rank   rank   // 0 in a free slot
	offset uint32 // in encoded
}

const (
	slotBytes          = 16
	slotsPerFilterWord = 6
	// chunkRows is how many rows go through each step together, so that their cache misses overlap.
	chunkRows = 512
)

// scaled maps a hash to a number below n.
func scaled(hash uint64, n int) int {
	high, _ := bits.Mul64(hash, uint64(n))
	return int(high)
}

func filterBits(hash uint64) uint64 {
	return 1<<(hash>>20&63) | 1<<(hash>>26&63) | 1<<(hash>>32&63)
}

// expect makes room for keys that are about to be added. Many of them may be the same, so it is only a start.
func (s *keySet) expect(keys int64, hold func(int) error) error {
	const mostAtOnce = 1 << 21
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.reserve(int(min(keys, mostAtOnce)), hold)
}

// reserve keeps a quarter of the slots free with so many keys.
func (s *keySet) reserve(keys int, hold func(int) error) error {
	needed := keys + keys/3 + 1
	if needed <= len(s.slots) {
		return nil
	}
	size := max(needed, 2*len(s.slots))
	words := 1 + size/slotsPerFilterWord
	if err := hold(slotBytes*size + 8*words); err != nil {
		return err
	}
	old, freed := s.slots, slotBytes*len(s.slots)+8*len(s.filter)
	s.slots, s.filter = make([]keySlot, size), make([]uint64, words)
	// Writing first spares each new page a second fault, after the one for its first read.
	clear(s.slots)
	for _, slot := range old {
		if slot.rank == 0 {
			continue
		}
		at := scaled(slot.hash, size)
		for s.slots[at].rank != 0 {
			at = s.after(at)
		}
		s.slots[at] = slot
		s.filter[scaled(slot.hash, words)] |= filterBits(slot.hash)
	}
	return hold(-freed)
}

func (s *keySet) after(at int) int {
	if at+1 == len(s.slots) {
		return 0
	}
	return at + 1
}

// find returns the slot of a key, or the free one where it belongs. No encoded key begins another.
func (s *keySet) find(hash uint64, key []byte) *keySlot {
	for at := scaled(hash, len(s.slots)); ; at = s.after(at) {
		slot := &s.slots[at]
		if slot.rank == 0 || slot.hash == hash && (s.isInteger || bytes.HasPrefix(s.encoded[slot.offset:], key)) {
			return slot
		}
	}
}

// add takes the rows of a delete file.
func (s *keySet) add(columns []*vector.Vector, of rank, hold func(int) error) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var buffer [chunkRows]uint64
	var key []byte
	for first, n := 0, columns[0].Len; first < n; first += chunkRows {
		hashes := buffer[:min(chunkRows, n-first)]
		if err := s.reserve(s.count+len(hashes), hold); err != nil {
			return err
		}
		hashKeys(hashes, columns, first)
		s.warm(hashes)
		for i, hash := range hashes {
			switch {
			case !s.isInteger:
				key = appendKey(key[:0], columns, first+i)
			case columns[0].IsNull(first + i):
				s.nullRank = max(s.nullRank, of)
				continue
			}
			slot := s.find(hash, key)
			if slot.rank == 0 {
				if err := s.fill(slot, hash, key, hold); err != nil {
					return err
				}
			}
			slot.rank = max(slot.rank, of)
		}
	}
	return nil
}

// warm brings what find will read for some hashes into the cache. The loops that miss it have no branch, so their
// reads overlap. The result means nothing, but keeps the compiler from dropping them.
//
//go:noinline
func (s *keySet) warm(hashes []uint64) (sum uint32) {
	for _, hash := range hashes {
		sum += s.slots[scaled(hash, len(s.slots))].offset
	}
	if len(s.encoded) == 0 {
		return sum
	}
	var offsets [chunkRows]uint32
	for i, hash := range hashes {
		at := scaled(hash, len(s.slots))
		for s.slots[at].rank != 0 && s.slots[at].hash != hash {
			at = s.after(at)
		}
		offsets[i] = s.slots[at].offset
	}
	for _, offset := range offsets[:len(hashes)] {
		sum += uint32(s.encoded[offset])
	}
	return sum
}

func (s *keySet) fill(slot *keySlot, hash uint64, key []byte, hold func(int) error) error {
	end := len(s.encoded) + len(key)
	if end > math.MaxUint32 {
		return fault.New(fault.ErrLimit, "the keys of a partition's equality deletes are over the limit of 4 GiB; compacting the table removes them")
	}
	if before := cap(s.encoded); end > before {
		if err := hold(2*end - before); err != nil {
			return err
		}
		s.encoded = slices.Grow(s.encoded, 2*end-len(s.encoded))[: len(s.encoded) : 2*end]
	}
	slot.hash, slot.offset = hash, uint32(len(s.encoded))
	s.encoded = append(s.encoded, key...)
	s.filter[scaled(hash, len(s.filter))] |= filterBits(hash)
	s.count++
	return nil
}

// deletedAbove returns the rows whose keys a file above some rank deletes. The first row of the columns has the number base.
func (s *keySet) deletedAbove(spared rank, columns []*vector.Vector, base int64) (deleted []int64) {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	var hashes [chunkRows]uint64
	var rows [chunkRows]int32
	var key []byte
	for first, n := 0, columns[0].Len; first < n; first += chunkRows {
		size := min(chunkRows, n-first)
		hashKeys(hashes[:size], columns, first)
		passed := s.sift(&hashes, &rows, size)
		s.warm(hashes[:passed])
		for i, hash := range hashes[:passed] {
			row := first + int(rows[i])
			switch {
			case !s.isInteger:
				key = appendKey(key[:0], columns, row)
			case columns[0].IsNull(row):
				continue
			}
			if s.find(hash, key).rank > spared {
				deleted = append(deleted, base+int64(row))
			}
		}
	}
	if s.nullRank > spared {
		return union(deleted, nullRows(columns[0], base))
	}
	return deleted
}

// sift moves those of n hashes that pass the filter to the front, and puts their former places in rows.
func (s *keySet) sift(hashes *[chunkRows]uint64, rows *[chunkRows]int32, n int) (passed int) {
	var words [chunkRows]uint64
	filter := s.filter
	for i, hash := range hashes[:n] {
		words[i] = filter[scaled(hash, len(filter))]
	}
	for i, hash := range hashes[:n] {
		hashes[uint(passed)%chunkRows], rows[uint(passed)%chunkRows] = hash, int32(i)
		missing := filterBits(hash) &^ words[i]
		passed += int(^(missing | -missing) >> 63) // 1 if none is missing; a branch would often be mispredicted
	}
	return passed
}

func nullRows(v *vector.Vector, base int64) (rows []int64) {
	for row, isNull := range v.Nulls {
		if isNull {
			rows = append(rows, base+int64(row))
		}
	}
	return rows
}
