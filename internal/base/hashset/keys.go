package hashset

import (
	"bytes"
	"hash/maphash"

	"github.com/minisql/minisql/internal/base/sysmem"
)

var seed = maphash.MakeSeed()

// Keys numbers byte strings from 0 in the order in which they are first added.
// The zero value is empty.
type Keys struct {
	slots []keySlot
	ends  []int
	data  []byte
}

type keySlot struct {
	hash   uint32
	number int32 // plus one, so that 0 marks a free slot
}

// Len returns the number of keys.
func (k *Keys) Len() int { return len(k.ends) }

// Size returns the bytes that the table takes.
func (k *Keys) Size() int { return 8*(cap(k.slots)+cap(k.ends)) + cap(k.data) }

// Key returns the key with the given number.
func (k *Keys) Key(number int) []byte {
	if number == 0 {
		return k.data[:k.ends[0]]
	}
	return k.data[k.ends[number-1]:k.ends[number]]
}

// Add returns the number of key, and whether it is new.
func (k *Keys) Add(key []byte) (number int32, isNew bool) {
	if 2*len(k.ends) >= len(k.slots) {
		k.grow()
	}
	slot, hash := k.find(key)
	if slot.number != 0 {
		return slot.number - 1, false
	}
	k.data = append(k.data, key...)
	k.ends = append(k.ends, len(k.data))
	*slot = keySlot{hash, int32(len(k.ends))}
	return slot.number - 1, true
}

// Has reports whether key was added.
func (k *Keys) Has(key []byte) bool {
	if len(k.ends) == 0 {
		return false
	}
	slot, _ := k.find(key)
	return slot.number != 0
}

func (k *Keys) find(key []byte) (*keySlot, uint32) {
	hash, mask := uint32(maphash.Bytes(seed, key)), uint32(len(k.slots)-1)
	for at := hash & mask; ; at = (at + 1) & mask {
		slot := &k.slots[at]
		if slot.number == 0 || slot.hash == hash && bytes.Equal(k.Key(int(slot.number-1)), key) {
			return slot, hash
		}
	}
}

func (k *Keys) grow() {
	old := k.slots
	k.slots = sysmem.Zeros[keySlot](max(16, 2*len(old)))
	mask := uint32(len(k.slots) - 1)
	for _, slot := range old {
		if slot.number == 0 {
			continue
		}
		at := slot.hash & mask
		for k.slots[at].number != 0 {
			at = (at + 1) & mask
		}
		k.slots[at] = slot
	}
}
