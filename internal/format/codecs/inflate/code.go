package inflate

import "math/bits"

const (
	longestCode = 15
	// tableBits is the length of the longest code that one look-up finds. Longer ones are rare by their nature.
	tableBits  = 12
	maxSymbols = 288
)

// entry is what a code means. The assembly knows its layout. From the lowest byte up, it has the code's bits plus
// its extra bits, the code's bits with the flags above them, and two bytes of the value's base. It is 0 for no code.
type entry uint32

const (
	isEndOfBlock entry = 1 << 13
	isMatch      entry = 1 << 14 // its length, or its distance
	isLiteral    entry = 1 << 15
)

func (e entry) bits() uint8 { return uint8(e) & 63 }

// value takes the bits that start with the code.
func (e entry) value(word uint64) int { return int(e>>16) + int(word&(1<<e.bits()-1)>>(e>>8&15)) }

func (e entry) withCode(length int) entry { return e + entry(length<<8|length) }

// code is a canonical Huffman code.
type code struct {
	table [1 << tableBits]entry
	mask  uint64 // of the part of table that is in use

	counts [longestCode + 1]int // by length
	sorted [maxSymbols]entry    // in the order of their codes
}

// build takes the length of each symbol's code, and entries without a code for what the symbols mean.
func (c *code) build(lengths []uint8, meanings []entry) error {
	c.counts = [longestCode + 1]int{}
	for _, length := range lengths {
		c.counts[length&longestCode]++
	}
	var starts [longestCode + 1]int
	free, total, longest := 1, 0, 0
	for length := 1; length <= longestCode; length++ {
		starts[length] = total
		total += c.counts[length]
		free = 2*free - c.counts[length]
		if c.counts[length] > 0 {
			longest = length
		}
	}
	// As in zlib, only a lone code of one bit may leave others unused.
	if free < 0 || free > 0 && longest > 1 {
		return errCode
	}
	for symbol, length := range lengths {
		if length > 0 {
			c.sorted[starts[length&longestCode]] = meanings[symbol].withCode(int(length))
			starts[length&longestCode]++
		}
	}
	c.fillTable(min(longest, tableBits))
	return nil
}

// fillTable doubles the table for each length. Codes are stored with their first bit lowest, so the shorter ones repeat.
func (c *code) fillTable(width int) {
	c.table[0], c.mask = 0, 1<<width-1
	sorted, next := c.sorted[:], uint16(0)
	for length := 1; length <= width; length++ {
		half := 1 << (length - 1)
		copy(c.table[half:], c.table[:half])
		for _, e := range sorted[:c.counts[length]] {
			c.table[bits.Reverse16(next)%(1<<tableBits)] = e
			next += 1 << (16 - length)
		}
		sorted = sorted[c.counts[length]:]
	}
}

// find returns the entry of the code that some bits start with.
func (c *code) find(word uint64) entry {
	if e := c.table[word&c.mask]; e != 0 {
		return e
	}
	rank, passed := 0, 0 // among the codes of one length, and the shorter codes
	for _, count := range c.counts[1:] {
		rank = rank<<1 | int(word&1)
		if rank < count {
			return c.sorted[passed+rank]
		}
		rank, passed, word = rank-count, passed+count, word>>1
	}
	return 0
}
