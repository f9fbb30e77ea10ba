package unzstd

import "math/bits"

const longestCode = 11

// huffmanCode is the code of literals.
type huffmanCode struct {
	// entries has, for each value of the next longest bits, a symbol above the length of its code.
	entries [1 << longestCode]uint16
	lengths [256]uint8
	longest int // 0 until the frame has given a code

	weightTable table
}

var weightAlphabet = newAlphabet(6, 0, longestCode+1)

// read returns what follows the code's description.
func (c *huffmanCode) read(src []byte) (rest []byte, err error) {
	if len(src) == 0 {
		return nil, errCut
	}
	const firstDirect = 128
	header, src := int(src[0]), src[1:]
	count, size := header-firstDirect+1, header
	if header >= firstDirect {
		size = (count + 1) / 2
	}
	if size > len(src) {
		return nil, errCut
	}
	var weights [256]uint8
	if header >= firstDirect {
		for i := range count {
			weights[i] = src[i/2] >> (4 - i%2*4) & 15
		}
	} else if count, err = c.decodeWeights(&weights, src[:size]); err != nil {
		return nil, err
	}
	return src[size:], c.build(weights[:count+1])
}

// decodeWeights has two states take turns until the stream runs out.
func (c *huffmanCode) decodeWeights(weights *[256]uint8, src []byte) (count int, err error) {
	var counts distribution
	if src, err = counts.read(src, weightAlphabet); err != nil {
		return 0, err
	}
	t := &c.weightTable
	t.build(&counts, weightAlphabet)
	var in bitReader
	if err := in.open(src); err != nil {
		return 0, err
	}
	current := t.states[in.read(t.accuracy)]
	other := t.states[in.read(t.accuracy)]
	if in.position < 0 {
		return 0, errTable
	}
	const statesPerPeek = 8
	var word uint64
	for position := in.position; count < len(weights)-2; count++ {
		if count%statesPerPeek == 0 {
			word = peek(src, position)
		}
		weights[count] = uint8(current.valueBase())
		n := current.nextBits() & 63
		if position -= int(n); position < 0 {
			weights[count+1] = uint8(other.valueBase())
			return count + 2, nil
		}
		next := current.nextBase() + int(word>>1>>(63-n))
		word <<= n
		current, other = other, t.states[next&(maxStates-1)]
	}
	return 0, errTable
}

// build works out the last weight, which makes the code complete. A weight of w stands for 1<<(w-1) entries.
func (c *huffmanCode) build(weights []uint8) error {
	var counts [16]int
	for _, weight := range weights[:len(weights)-1] {
		counts[weight&15]++
	}
	total := 0
	for weight, count := range counts {
		total += count << weight >> 1 * min(weight, 1)
	}
	longest := bits.Len(uint(total))
	missing := uint(1<<longest - total)
	if total == 0 || longest > longestCode || bits.OnesCount(missing) != 1 {
		return errTable
	}
	weights[len(weights)-1] = uint8(bits.Len(missing))
	counts[bits.Len(missing)]++
	if counts[1] == 0 {
		return errTable
	}
	c.longest = longest
	c.fill(weights, &counts)
	return nil
}

// fill goes by weight, so that the lengths of its loops repeat and can be predicted.
func (c *huffmanCode) fill(weights []uint8, counts *[16]int) {
	var starts [16]int
	for weight := 1; weight < len(starts); weight++ {
		starts[weight] = starts[weight-1] + counts[weight-1]
	}
	var sorted [256]uint8
	ends := starts
	for symbol, weight := range weights {
		sorted[ends[weight&15]&255] = uint8(symbol)
		ends[weight&15]++
	}
	entries := c.entries[:]
	for weight := 1; weight <= c.longest; weight++ {
		length, size := c.longest+1-weight, 1<<(weight-1)
		for _, symbol := range sorted[starts[weight]:ends[weight]] {
			c.lengths[symbol] = uint8(length)
			fillEntries(entries[:size], uint16(symbol)<<8|uint16(length))
			entries = entries[size:]
		}
	}
}

func fillEntries(entries []uint16, entry uint16) {
	for ; len(entries) >= 4; entries = entries[4:] {
		entries[0], entries[1], entries[2], entries[3] = entry, entry, entry, entry
	}
	for i := range entries {
		entries[i] = entry
	}
}

// next returns the symbol at a position, and the position after it.
func (c *huffmanCode) next(src []byte, position int) (byte, int) {
	entry := c.entries[peek(src, position)>>(64-c.longest)]
	return byte(entry >> 8), position - int(entry&0xff)
}
