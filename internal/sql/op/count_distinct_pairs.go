package op

import (
	"bytes"
	"hash/maphash"
	"slices"

	"github.com/minisql/minisql/internal/data/vector"
)

func hashOfKey(key []byte) uint64 { return maphash.Bytes(seed, key) }

// hashOfPair is a hash of a value and a group, in its low half.
func hashOfPair(hash uint64, group int32) uint64 { return hash ^ hash>>32 + uint64(group)*0x9e3779b1 }

// valuePairs is a list of pairs of a group and a value. An integer has no key, since no two have one hash.
type valuePairs struct {
	hashes []uint64 // of the values
	groups []int32
	ends   []int // of each key in data, if there are keys
	data   []byte
}

func (l *valuePairs) len() int { return len(l.hashes) }

func (l *valuePairs) size() int { return 12*len(l.hashes) + 8*len(l.ends) + len(l.data) }

func (l *valuePairs) clear() { *l = valuePairs{l.hashes[:0], l.groups[:0], l.ends[:0], l.data[:0]} }

func (l *valuePairs) keyAt(i int) []byte {
	switch {
	case len(l.ends) == 0:
		return nil
	case i == 0:
		return l.data[:l.ends[0]]
	default:
		return l.data[l.ends[i-1]:l.ends[i]]
	}
}

func (l *valuePairs) isAt(i int, hash uint64, group int32, key []byte) bool {
	return l.hashes[i] == hash && l.groups[i] == group && bytes.Equal(l.keyAt(i), key)
}

func (l *valuePairs) add(hash uint64, group int32, key []byte) {
	l.hashes = append(l.hashes, hash)
	l.groups = append(l.groups, group)
	if key != nil {
		l.data = append(l.data, key...)
		l.ends = append(l.ends, len(l.data))
	}
}

// withRoom returns an empty list for so many pairs, whose keys have so many bytes.
func withRoom(pairs, keyBytes int) valuePairs {
	l := valuePairs{hashes: make([]uint64, 0, pairs), groups: make([]int32, 0, pairs)}
	if keyBytes > 0 {
		l.ends, l.data = make([]int, 0, pairs), make([]byte, 0, keyBytes)
	}
	return l
}

// withoutRoom returns a copy that takes no more memory than its pairs need.
func (l *valuePairs) withoutRoom() valuePairs {
	return valuePairs{slices.Clone(l.hashes), slices.Clone(l.groups), slices.Clone(l.ends), slices.Clone(l.data)}
}

// byPart copies the pairs to a list for each value of their hashes' top bits.
func (l *valuePairs) byPart() []valuePairs {
	const shift = 64 - partBits
	var counts, keyBytes [1 << partBits]int
	for _, hash := range l.hashes {
		counts[hash>>shift]++
	}
	for i := range l.ends {
		keyBytes[l.hashes[i]>>shift] += len(l.keyAt(i))
	}
	parts := make([]valuePairs, len(counts))
	for part := range parts {
		parts[part] = withRoom(counts[part], keyBytes[part])
	}
	for i, hash := range l.hashes {
		parts[hash>>shift].add(hash, l.groups[i], l.keyAt(i))
	}
	return parts
}

// In a table this sparse nearly every search ends at its first slot, which the processor can predict.
const slotsPerPair = 4

// pairTable finds repeated pairs.
type pairTable struct {
	slots []int32 // 1 + a place in the result, or 0
}

// distinctOf returns each pair of some lists once.
func (t *pairTable) distinctOf(lists []valuePairs) valuePairs {
	pairs, keyBytes := 0, 0
	for _, l := range lists {
		pairs += l.len()
		keyBytes += len(l.data)
	}
	t.slots = vector.Resize(t.slots, slotsPerPair*pairs)
	clear(t.slots)
	slots, kept := t.slots, withRoom(pairs, keyBytes)
	for _, l := range lists {
		for i, hash := range l.hashes {
			group, key := l.groups[i], l.keyAt(i)
			at := homeOf(hashOfPair(hash, group), len(slots))
			for slots[at] != 0 && !kept.isAt(int(slots[at]-1), hash, group, key) {
				at = nextSlot(at, len(slots))
			}
			if slots[at] == 0 {
				kept.add(hash, group, key)
				slots[at] = int32(kept.len())
			}
		}
	}
	if kept.len() < pairs/4*3 {
		return kept.withoutRoom()
	}
	return kept
}
