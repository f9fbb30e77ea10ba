package op

// joinPart is a part of a joinTable, with the first row of each of its words.
type joinPart struct {
	// A slot holds the low half of a hash above 1 + a row. One is always free, and 0, at which a search ends.
	slots []uint64
	// filter is a Bloom filter a sixteenth the size of slots, which spares most absent words a cache miss.
	filter []uint64
}

func newJoinPart(firsts joinEntries) joinPart {
	p := joinPart{make([]uint64, 2*len(firsts.rows)+1), make([]uint64, len(firsts.rows)/8+1)}
	for i, hash := range firsts.hashes {
		p.filter[homeOf(hash, len(p.filter))] |= filterBits(hash)
		at := homeOf(hash, len(p.slots))
		for p.slots[at] != 0 {
			at = nextSlot(at, len(p.slots))
		}
		p.slots[at] = hash<<32 | uint64(firsts.rows[i]+1)
	}
	return p
}

// filterBits takes bits of the hash that choose neither the part nor the place in it.
func filterBits(hash uint64) uint64 { return 1<<(hash>>32&63) | 1<<(hash>>38&63) | 1<<(hash>>44&63) }

// mayHave returns 1 or 0, which a loop can add without a branch.
func (p *joinPart) mayHave(hash uint64) int {
	missing := filterBits(hash) &^ p.filter[homeOf(hash, len(p.filter))]
	return 1 - int((missing|-missing)>>63)
}

func rowOf(slot uint64) int32 { return int32(uint32(slot)) - 1 }

// homeOf returns where in a table of the given size the search for a hash starts.
func homeOf(hash uint64, size int) int { return int(uint64(uint32(hash)) * uint64(size) >> 32) }

func nextSlot(at, size int) int {
	if at+1 == size {
		return 0
	}
	return at + 1
}
