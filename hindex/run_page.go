package hindex

import (
	"encoding/binary"
	"math/bits"
)

// A page is one block of a run. It has postings in the order of their hashes and then of their row groups.
// docs/index-format.md specifies its bits.
const (
	hashBits = 39
	// A page's header has its first hash, the parameter of its Rice code, and its number of entries.
	riceBits, entryCountBits = 6, 11
	pageHeaderBits           = hashBits + riceBits + entryCountBits
	mostPageEntries          = 1<<entryCountBits - 1
	pageBits                 = 8 * blockPayload

	// fullList is the most spans in one list. Only so long a list states its Rice parameter, in listRiceBits.
	fullList     = 24
	listRiceBits = 5
)

// failedHash is given to each row group whose keys could not be computed. It is also the hash of some keys, which does no harm.
const failedHash = 0

// runHash is part of the format.
func (k Key) runHash() uint64 { return murmurMix(uint64(k)+0x9e3779b97f4a7c15) >> (64 - hashBits) }

// span is some neighbouring row groups of a run.
type span struct{ first, count uint32 }

func (s span) end() uint32 { return s.first + s.count }

// posting says that some row groups have a key with a hash.
type posting struct {
	hash uint64
	span
}

// groupBits is how many bits name one of a run's row groups.
func groupBits(groups int) uint { return uint(bits.Len(uint(max(groups, 1) - 1))) }

// riceParameter suits some numbers that add up to a total.
func riceParameter(total uint64, count int) uint {
	return uint(max(bits.Len64(total/uint64(count)), 1) - 1)
}

// bitWriter adds bits to data, from the low end of each byte. It stores a word at a time, so data needs wordSlack.
type bitWriter struct {
	data []byte
	at   uint   // in bits
	last uint64 // the bits of the byte that is not yet full
}

// put takes at most bitsPerLoad bits.
func (w *bitWriter) put(value uint64, n uint) {
	w.last |= value << (w.at & 7)
	binary.LittleEndian.PutUint64(w.data[w.at>>3:], w.last)
	w.last >>= (w.at&7 + n) &^ 7
	w.at += n
}

// putRice writes the high part of a value as so many zeros and a one, and then its low bits.
func (w *bitWriter) putRice(value uint64, low uint) {
	const zerosAtOnce = 16
	zeros := uint(value >> low)
	for ; zeros > zerosAtOnce; zeros -= zerosAtOnce {
		w.put(0, zerosAtOnce)
	}
	w.put((value&(1<<low-1)<<1|1)<<zeros, zeros+1+low)
}

func riceSize(value uint64, low uint) uint { return uint(value>>low) + 1 + low }

// putGamma writes a positive value as the number of its bits after the highest, in unary, and then those bits.
func (w *bitWriter) putGamma(value uint32) {
	rest := uint(bits.Len32(value) - 1)
	w.put(1<<rest, rest+1)
	w.put(uint64(value)&(1<<rest-1), rest)
}

func gammaSize(value uint32) uint { return 2*uint(bits.Len32(value)) - 1 }

// bitReader reads a page, which has wordSlack. Past the page's end it gives zeros, and isPastEnd.
type bitReader struct {
	page []byte
	at   uint
}

func (r *bitReader) isPastEnd() bool { return r.at > pageBits }

func (r *bitReader) peek() uint64 {
	if r.at > pageBits {
		return 0
	}
	return binary.LittleEndian.Uint64(r.page[r.at>>3:]) >> (r.at & 7)
}

// take reads at most bitsPerLoad bits.
func (r *bitReader) take(n uint) uint64 {
	value := r.peek() & (1<<n - 1)
	r.at += n
	return value
}

func (r *bitReader) takeUnary() (zeros uint) {
	for !r.isPastEnd() {
		more := uint(bits.TrailingZeros64(r.peek()))
		if more < bitsPerLoad {
			r.at += more + 1
			return zeros + more
		}
		r.at += bitsPerLoad
		zeros += bitsPerLoad
	}
	return 0
}

func (r *bitReader) takeRice(low uint) uint64 {
	word := r.peek()
	if zeros := uint(bits.TrailingZeros64(word)); zeros+1+low <= bitsPerLoad {
		r.at += zeros + 1 + low
		return uint64(zeros)<<low | word>>(zeros+1)&(1<<low-1)
	}
	high := uint64(r.takeUnary())
	return high<<low | r.take(low)
}

func (r *bitReader) takeGamma() uint64 {
	rest := min(r.takeUnary(), 32) // more than any span has, so it is refused
	return 1<<rest | r.take(rest)
}

func firstHashOf(page []byte) uint64 { return binary.LittleEndian.Uint64(page) & (1<<hashBits - 1) }

// appendPostings decodes a page of a run with some row groups, up to the last posting with a hash.
func appendPostings(dst []posting, page []byte, groups int, lastHash uint64) (_ []posting, isSound bool) {
	r := bitReader{page: page}
	hash, low, entries := r.take(hashBits), uint(r.take(riceBits)), r.take(entryCountBits)
	width := groupBits(groups)
	if low > hashBits {
		return dst, false
	}
	for entry := range entries {
		gap := uint64(0)
		if entry > 0 {
			gap = r.takeRice(low)
		}
		hash += gap
		if hash > lastHash {
			break
		}
		if entry > 0 && gap == 0 {
			dst, isSound = appendList(dst, &r, uint64(groups))
		} else {
			group := r.take(width)
			dst, isSound = append(dst, posting{hash, span{uint32(group), 1}}), group < uint64(groups)
		}
		if !isSound {
			return dst, false
		}
	}
	return dst, !r.isPastEnd()
}

// appendList decodes further row groups of the last posting's hash.
func appendList(dst []posting, r *bitReader, groups uint64) (_ []posting, isSound bool) {
	last := dst[len(dst)-1]
	next, count := uint64(last.end()), r.takeGamma()
	if count > fullList {
		return dst, false
	}
	low := riceParameter(groups-next, int(count)+1)
	if count == fullList {
		low = uint(r.take(listRiceBits))
	}
	for range count {
		first := next + r.takeRice(low)
		next = first + r.takeGamma()
		if next > groups {
			return dst, false
		}
		dst = append(dst, posting{last.hash, span{uint32(first), uint32(next - first)}})
	}
	return dst, true
}
