package unzstd

// Each Huffman code says where the next one starts, so a stream waits for one table look-up after another.
// A processor has room for more such chains than a block has streams. So streams are cut into lanes at arbitrary bits.
// A lane that starts inside a code gives wrong symbols at first, but soon ends one where a true code ends, and is
// right from there on. The lane before it is carried on to that point, which proves it. If there is no such point,
// the lane is dropped, which costs only time.

const (
	laneCount = 8
	// A round decodes this many symbols of each lane, out of one load.
	roundSymbols = peekBits / longestCode
	// laneRoom is no multiple of a page, so that the lanes' writes go to different sets of the cache.
	laneRoom = 20<<10 + 5*64
	// lastRound leaves room for the whole word that the assembly stores.
	lastRound = laneRoom - 8
	// A stream with fewer bits than this for each lane is not cut.
	leastLaneBits = 4 << 10
	// Lanes start a multiple of this apart, so they start right if all codes have one length.
	laneAlignment = 840
)

// lanes are decoded side by side.
type lanes struct {
	// The assembly advances the positions until one is below its limit.
	positions, limits [laneCount]int

	lanes   [laneCount]lane
	symbols [laneCount][laneRoom]byte
}

// lane has given so many symbols from the bits between two positions.
type lane struct{ start, reached, symbols int }

// decode fills dst with the symbols of at most four streams.
func (l *lanes) decode(dst, src []byte, code *huffmanCode, streams []stream) error {
	var firsts [5]int // the lanes of each stream
	for i, s := range streams {
		count := min(laneCount/len(streams), 1+(s.start-s.end)/leastLaneBits)
		firsts[i+1] = firsts[i] + count
		l.cut(s, firsts[i], count)
	}
	l.run(src, code, firsts[len(streams)])
	for i, s := range streams {
		if !l.join(dst[:s.size], src, code, s, firsts[i], firsts[i+1]) {
			return errLiterals
		}
		dst = dst[s.size:]
	}
	return nil
}

func (l *lanes) cut(s stream, first, count int) {
	share := (s.start - s.end) / count / laneAlignment * laneAlignment
	start := s.start
	for i := first; i < first+count; i++ {
		end := start - share
		if i == first+count-1 {
			end = s.end
		}
		l.lanes[i].start, l.positions[i] = start, start
		l.limits[i] = end + peekBits // No round can pass the end from there.
		start = end
	}
}

// run decodes the first count lanes nearly to their ends. Idle lanes repeat the work of a busy one.
func (l *lanes) run(src []byte, code *huffmanCode, count int) {
	var isIdle [laneCount]bool
	for done := 0; ; done = runRounds(l, src, code, done) {
		busy := -1
		for i := range count {
			if !isIdle[i] {
				l.lanes[i].reached, l.lanes[i].symbols = l.positions[i], done
				isIdle[i] = l.positions[i] < l.limits[i]
			}
			if !isIdle[i] {
				busy = i
			}
		}
		if busy < 0 || done > lastRound {
			return
		}
		for i := range laneCount {
			if i >= count || isIdle[i] {
				l.positions[i], l.limits[i] = l.positions[busy], l.limits[busy]
			}
		}
	}
}

// runRoundsPortable takes and returns the number of symbols in each lane.
func runRoundsPortable(l *lanes, src []byte, code *huffmanCode, done int) int {
	for ; done <= lastRound; done += roundSymbols {
		for i, position := range l.positions {
			if position < l.limits[i] {
				return done
			}
		}
		for i := range laneCount {
			for at := done; at < done+roundSymbols; at++ {
				l.symbols[i][at], l.positions[i] = code.next(src, l.positions[i])
			}
		}
	}
	return done
}

// join puts the lanes of a stream together, and reports whether they fill dst with exactly the stream's bits.
func (l *lanes) join(dst, src []byte, code *huffmanCode, s stream, first, end int) bool {
	position, filled := s.start, 0
	for i := first; i < end; i++ {
		theirs, symbols := l.lanes[i].start, l.symbols[i][:l.lanes[i].symbols]
		for position != theirs && len(symbols) > 0 && filled < len(dst) {
			if position > theirs {
				dst[filled], position = code.next(src, position)
				filled++
			} else {
				theirs -= int(code.lengths[symbols[0]])
				symbols = symbols[1:]
			}
		}
		if position == theirs {
			if len(symbols) > len(dst)-filled {
				return false
			}
			filled += copy(dst[filled:], symbols)
			position = l.lanes[i].reached
		}
	}
	for ; filled < len(dst); filled++ {
		dst[filled], position = code.next(src, position)
	}
	return position == s.end
}
