package op

// joinEntries are rows with the hashes of their words, in three numbers each. No two words have one hash.
type joinEntries []uint32

const entrySize = 3

func (e joinEntries) len() int { return len(e) / entrySize }

func (e joinEntries) get(i int) (hash uint64, row int32) {
	entry := (*[entrySize]uint32)(e[entrySize*i:])
	return uint64(entry[1])<<32 | uint64(entry[0]), int32(entry[2])
}

func (e joinEntries) set(i int, hash uint64, row int32) {
	entry := (*[entrySize]uint32)(e[entrySize*i:])
	entry[0], entry[1], entry[2] = uint32(hash), uint32(hash>>32), uint32(row)
}

// joinPart is a part of a joinTable, with the first row of each of its words.
type joinPart struct {
	// A slot is two numbers: the low half of a hash, and 1 + a row. One is always free, and 0, at which a search ends.
	slots []uint32
	// filter is a Bloom filter with a byte for each word, which spares most absent words a cache miss.
	filter []uint64
}

// newJoinPart puts its slots in room, which is at least one entry larger than firsts.
func newJoinPart(firsts joinEntries, room []uint32) joinPart {
	size := min(2*firsts.len()+1, len(room)/2)
	p := joinPart{room[:2*size], make([]uint64, firsts.len()/8+1)}
	clear(p.slots)
	for i := range firsts.len() {
		hash, row := firsts.get(i)
		p.filter[homeOf(hash, len(p.filter))] |= filterBits(hash)
		at := homeOf(hash, size)
		for p.slots[2*at+1] != 0 {
			at = nextSlot(at, size)
		}
		p.slots[2*at], p.slots[2*at+1] = uint32(hash), uint32(row+1)
	}
	return p
}

// homeRow returns the second number of the slot at which the search for a hash starts.
func (p *joinPart) homeRow(hash uint64) *uint32 { return &p.slots[2*homeOf(hash, len(p.slots)/2)+1] }

// filterBits takes bits of the hash that choose neither the part nor the place in it.
func filterBits(hash uint64) uint64 { return 1<<(hash>>32&63) | 1<<(hash>>38&63) | 1<<(hash>>44&63) }

// homeOf returns where in a table of the given size the search for a hash starts.
func homeOf(hash uint64, size int) int { return int(uint64(uint32(hash)) * uint64(size) >> 32) }

func nextSlot(at, size int) int {
	if at+1 == size {
		return 0
	}
	return at + 1
}
