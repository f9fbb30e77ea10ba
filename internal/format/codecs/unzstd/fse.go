package unzstd

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"sync"
)

// maxStates is the size of the largest table of finite state entropy.
const maxStates = 512

// state is a cell of such a table. The assembly knows its layout. From the lowest byte up, it has the bits for
// the next state, those plus the extra bits, two bytes of that state's base, the extra bits, and three of the value's base.
type state uint64

func (s state) nextBits() uint8  { return uint8(s) }
func (s state) nextBase() int    { return int(uint16(s >> 16)) }
func (s state) extraBits() uint8 { return uint8(s >> 32) }
func (s state) valueBase() int   { return int(s >> 40) }

// transitions has the low halves of states. Those of a symbol with a count of n are ranked from n to 2n-1,
// and in a table of some size, a rank's place here is 2*size+rank.
var transitions = sync.OnceValue(func() *[4 * maxStates]uint32 {
	all := new([4 * maxStates]uint32)
	for size := 32; size <= maxStates; size *= 2 {
		for rank := 1; rank < 2*size; rank++ {
			nextBits := bits.Len(uint(size)) - bits.Len(uint(rank))
			all[2*size+rank] = uint32((rank<<nextBits-size)<<16 | nextBits<<8 | nextBits)
		}
	}
	return all
})

// alphabet is what the symbols of a table can mean.
type alphabet struct {
	// symbols are states that have only their values.
	symbols     []state
	maxAccuracy uint8
}

// newAlphabet gives each symbol the values that follow those of the one before it.
func newAlphabet(maxAccuracy uint8, first uint64, plain int, extraBits ...uint8) *alphabet {
	a := &alphabet{maxAccuracy: maxAccuracy}
	for _, extra := range append(make([]uint8, plain), extraBits...) {
		a.symbols = append(a.symbols, state(first<<40|uint64(extra)<<32|uint64(extra)<<8))
		first += 1 << extra
	}
	return a
}

// distribution has the number of states of each symbol. They add up to 1<<accuracy, with rare counting as 1.
type distribution struct {
	accuracy uint8
	symbols  int
	counts   [64]int16
}

const rare = -1

var errTable = errors.New("a table of codes is damaged")

// read returns what follows the distribution.
func (d *distribution) read(src []byte, a *alphabet) (rest []byte, _ error) {
	if len(src) == 0 {
		return nil, errCut
	}
	d.accuracy, d.symbols, d.counts = 5+src[0]&15, 0, [64]int16{}
	if d.accuracy > a.maxAccuracy {
		return nil, errTable
	}
	position := 4
	for left := 1 << d.accuracy; left > 0; {
		if d.symbols >= len(a.symbols) {
			return nil, errTable
		}
		value, size := cutBounded(bitsFrom(src, position), left+1)
		position += size
		d.counts[d.symbols] = int16(value - 1)
		d.symbols++
		left -= max(value-1, 1-value)
		for hasZeros := value == 1; hasZeros; position += 2 {
			zeros := bitsFrom(src, position) & 3
			d.symbols += zeros
			hasZeros = zeros == 3
		}
	}
	if position > 8*len(src) {
		return nil, errCut
	}
	return src[(position+7)/8:], nil
}

// bitsFrom returns at least 24 bits, from the lowest up. Those past the end are 0.
func bitsFrom(src []byte, position int) int {
	src = src[min(position/8, len(src)):]
	if len(src) < 4 {
		return int(littleEndian(src) >> (position & 7))
	}
	return int(binary.LittleEndian.Uint32(src) >> (position & 7))
}

// cutBounded reads a number up to a bound. The smallest numbers take one bit less than the others.
func cutBounded(word, bound int) (value, size int) {
	size = bits.Len(uint(bound))
	half := 1 << (size - 1)
	short := 2*half - 1 - bound
	value = word & (half - 1)
	if value < short {
		return value, size - 1
	}
	if word&half != 0 {
		value += half - short
	}
	return value, size
}

// table is indexed by a state's number.
type table struct {
	states   [maxStates]state
	accuracy uint8
	isSet    bool
}

func (t *table) build(d *distribution, a *alphabet) {
	t.accuracy, t.isSet = d.accuracy, true
	size := 1 << d.accuracy
	var symbols [maxStates]uint8
	d.spread(&symbols)
	var places [256]uint16 // in transitions
	for symbol, count := range d.counts[:d.symbols] {
		places[symbol] = uint16(2*size + int(max(count, 1)))
	}
	meanings, low, states := a.symbols, transitions(), t.states[:size]
	for i, symbol := range symbols[:size] {
		place := places[symbol]
		places[symbol] = place + 1
		states[i] = meanings[symbol] + state(low[place%(4*maxStates)])
	}
}

// spread gives each state its symbol.
func (d *distribution) spread(symbols *[maxStates]uint8) {
	var sorted [2*maxStates + 8]uint8
	var rares [len(d.counts)]uint8
	filled, rareCount := 0, 0
	for symbol, count := range d.counts[:d.symbols] {
		// Most counts are small, and take no branch.
		eight := uint64(symbol) * 0x0101010101010101
		binary.LittleEndian.PutUint64(sorted[filled:], eight)
		for i := 8; i < int(count); i += 8 {
			binary.LittleEndian.PutUint64(sorted[filled+i:], eight)
		}
		isRare := int(uint16(count) >> 15)
		rares[rareCount%len(rares)] = uint8(symbol)
		filled, rareCount = filled+int(count)+isRare, rareCount+isRare
	}
	// The steps visit each state once. Those past filled take no symbol, which needs no branch, and then get the rare ones.
	size := 1 << d.accuracy
	step, at, next := size>>1+size>>3+3, 0, uint(0)
	for range size {
		symbols[at&(maxStates-1)] = sorted[next%(2*maxStates)]
		next += uint(at-filled) >> (bits.UintSize - 1)
		at = (at + step) & (size - 1)
	}
	for i, symbol := range rares[:rareCount] {
		symbols[size-1-i] = symbol
	}
}
