package inflate

const (
	endOfBlock   = 256
	lengthCodes  = 29
	usedSymbols  = endOfBlock + 1 + lengthCodes
	usedDistance = 30
	longestMatch = 258
)

// Symbols past the used ones mean nothing, but have their place in the fixed codes.
var (
	symbolMeanings = func() (meanings [maxSymbols]entry) {
		for literal := range endOfBlock {
			meanings[literal] = entry(literal)<<16 | isLiteral
		}
		meanings[endOfBlock] = isEndOfBlock
		fillMatches(meanings[endOfBlock+1:usedSymbols], 3, 4)
		meanings[usedSymbols-1] = longestMatch<<16 | isMatch
		return meanings
	}()
	distanceMeanings = func() (meanings [32]entry) {
		fillMatches(meanings[:usedDistance], 1, 2)
		return meanings
	}()
)

// fillMatches gives the first two steps of symbols no extra bits, and each further step one more.
func fillMatches(meanings []entry, first, step int) {
	for i := range meanings {
		extra := max(0, i/step-1)
		meanings[i] = entry(first<<16|extra) | isMatch
		first += 1 << extra
	}
}

func (d *Decoder) setFixedCodes() error {
	var lengths [maxSymbols + len(distanceMeanings)]uint8
	start := 0
	for _, run := range [...]struct{ end, length int }{{144, 8}, {256, 9}, {280, 7}, {maxSymbols, 8}, {len(lengths), 5}} {
		for ; start < run.end; start++ {
			lengths[start] = uint8(run.length)
		}
	}
	return d.setCodes(lengths[:maxSymbols], lengths[maxSymbols:])
}

func (d *Decoder) setCodes(symbols, distances []uint8) error {
	if err := d.symbols.build(symbols, symbolMeanings[:]); err != nil {
		return err
	}
	return d.distances.build(distances, distanceMeanings[:])
}

var lengthOrder = [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}

func (d *Decoder) readCodes() error {
	symbols := endOfBlock + 1 + d.read(5)
	distances := 1 + d.read(5)
	if symbols > usedSymbols || distances > usedDistance {
		return errCode
	}
	// The lengths have a code of their own, whose symbols are read as literals.
	var ofLengths [len(lengthOrder)]uint8
	for _, symbol := range lengthOrder[:4+d.read(4)] {
		ofLengths[symbol] = uint8(d.read(3))
	}
	if err := d.symbols.build(ofLengths[:], symbolMeanings[:]); err != nil {
		return err
	}
	var lengths [usedSymbols + usedDistance]uint8
	if err := d.readLengths(lengths[:symbols+distances]); err != nil {
		return err
	}
	return d.setCodes(lengths[:symbols], lengths[symbols:][:distances])
}

func (d *Decoder) readLengths(lengths []uint8) error {
	const repeat, fewZeros, manyZeros = 16, 17, 18
	for at := 0; at < len(lengths); {
		e, symbol := d.decodeValue(&d.symbols)
		length, times := uint8(symbol), 1
		switch {
		case e == 0 || symbol == repeat && at == 0:
			return errCode
		case symbol == repeat:
			length, times = lengths[at-1], 3+d.read(2)
		case symbol == fewZeros:
			length, times = 0, 3+d.read(3)
		case symbol == manyZeros:
			length, times = 0, 11+d.read(7)
		}
		if times > len(lengths)-at {
			return errCode
		}
		for range times {
			lengths[at] = length
			at++
		}
	}
	return nil
}
