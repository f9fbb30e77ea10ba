package hindex

import (
	"encoding/binary"
	"slices"
)

// pageEncoder fills the blocks of one part of a run with postings, which come in order.
type pageEncoder struct {
	groups int
	width  uint
	// rice is the parameter for the next page.
	rice uint

	blocks      []byte   // without checksums
	firstHashes []uint64 // of each page
	bits        bitWriter
	pageRice    uint
	entries     int // in the open page, which there is none of at 0
	hash        uint64
	next        uint32 // the row group after the last that was added

	list []span
}

func (e *pageEncoder) fits(size uint) bool {
	return e.entries > 0 && e.entries < mostPageEntries && e.bits.at+size <= pageBits
}

// add takes the first row group of a hash.
func (e *pageEncoder) add(hash uint64, group uint32) {
	if gap := hash - e.hash; e.fits(riceSize(gap, e.pageRice) + e.width) {
		e.bits.putRice(gap, e.pageRice)
	} else {
		e.beginPage(hash)
	}
	e.bits.put(uint64(group), e.width)
	e.entries++
	e.hash, e.next = hash, group+1
}

// addWhileUsual follows add, and does the same for the first entries that have a new hash, fit into the page, and take one store.
// It is faster since the writer's state stays in registers. The masks of 63 spare each shift its test of the range.
func (e *pageEncoder) addWhileUsual(entries []uint64, high uint64) (added int) {
	entries = entries[:min(len(entries), mostPageEntries-e.entries)]
	data, at, last := e.bits.data, e.bits.at, e.bits.last
	low, leastSize, hash := e.pageRice&63, 1+e.pageRice+e.width, e.hash
	for _, entry := range entries {
		gap := (high | entry>>entryGroupBits) - hash
		zeros := uint(gap >> low)
		size := zeros + leastSize
		if gap == 0 || size > bitsPerLoad || at+size > pageBits {
			break
		}
		code := (uint64(uint32(entry))<<low|gap&(1<<low-1))<<1 | 1
		last |= code << ((at&7 + zeros) & 63)
		binary.LittleEndian.PutUint64(data[at>>3:], last)
		last >>= ((at&7 + size) &^ 7) & 63
		at += size
		hash += gap
		added++
	}
	if added > 0 {
		e.bits.at, e.bits.last = at, last
		e.entries += added
		e.hash, e.next = hash, uint32(entries[added-1])+1
	}
	return added
}

// addAnother takes a later row group of the last hash. endList must follow the last of those.
func (e *pageEncoder) addAnother(group uint32) {
	if n := len(e.list); n > 0 && e.list[n-1].end() == group {
		e.list[n-1].count++
		return
	}
	if len(e.list) == fullList {
		e.endList()
	}
	e.list = append(e.list, span{group, 1})
}

func (e *pageEncoder) endList() {
	list := e.list
	e.list = e.list[:0]
	low, size := e.measure(list)
	if !e.fits(size) {
		// Any list fits into a new page, which begins with its first row group.
		e.beginPage(e.hash)
		e.bits.put(uint64(list[0].first), e.width)
		e.entries, e.next = 1, list[0].first+1
		list[0] = span{e.next, list[0].count - 1}
		if list[0].count == 0 {
			list = list[1:]
		}
		if len(list) == 0 {
			return
		}
		low, _ = e.measure(list)
	}
	e.bits.putRice(0, e.pageRice)
	e.bits.putGamma(uint32(len(list)))
	if len(list) == fullList {
		e.bits.put(uint64(low), listRiceBits)
	}
	for _, s := range list {
		e.bits.putRice(uint64(s.first-e.next), low)
		e.bits.putGamma(s.count)
		e.next = s.end()
	}
	e.entries++
}

// measure returns the Rice parameter of a list, and its bits.
func (e *pageEncoder) measure(list []span) (low, size uint) {
	size = riceSize(0, e.pageRice) + gammaSize(uint32(len(list)))
	low = riceParameter(uint64(e.groups)-uint64(e.next), len(list)+1)
	if len(list) == fullList {
		skipped := list[fullList-1].end() - e.next
		for _, s := range list {
			skipped -= s.count
		}
		low = riceParameter(uint64(skipped), fullList)
		size += listRiceBits
	}
	next := e.next
	for _, s := range list {
		size += riceSize(uint64(s.first-next), low) + gammaSize(s.count)
		next = s.end()
	}
	return low, size
}

func (e *pageEncoder) beginPage(hash uint64) {
	e.endPage()
	start := len(e.blocks)
	e.blocks = slices.Grow(e.blocks, blockSize+wordSlack)[:start+blockSize]
	e.bits = bitWriter{data: e.blocks[start : start+blockSize+wordSlack]}
	clear(e.bits.data)
	e.pageRice = e.rice
	e.bits.put(hash|uint64(e.rice)<<hashBits, pageHeaderBits)
	e.firstHashes = append(e.firstHashes, hash)
}

func (e *pageEncoder) endPage() {
	if e.entries > 0 {
		header := binary.LittleEndian.Uint64(e.bits.data)
		binary.LittleEndian.PutUint64(e.bits.data, header|uint64(e.entries)<<(hashBits+riceBits))
	}
	e.entries = 0
}

// finish seals the pages as a segment, and starts on the next part. The bytes are valid until a posting is added.
func (e *pageEncoder) finish(pages *segment) (runPart, []byte) {
	e.endPage()
	stored := e.blocks
	for block := range e.firstHashes {
		page := stored[block*blockSize:]
		binary.LittleEndian.PutUint32(page[blockPayload:], checksum(pages.salt+uint32(block), page[:blockPayload]))
	}
	pages.size = len(stored)
	part := runPart{segment: pages, first: e.firstHashes[0], last: e.hash}
	for page, first := range e.firstHashes {
		// A hash's postings may begin in the page before the first one that starts with it.
		part.after = max(part.after, page-part.likelyPage(first))
		part.before = max(part.before, part.likelyPage(first)-(page-1))
	}
	e.blocks, e.firstHashes = e.blocks[:0], e.firstHashes[:0]
	return part, stored
}
