package objects

import (
	"strings"
)

const decimalDigits = "0123456789"

// countUp predicts at most the given number of keys by counting, as on an odometer.
// It leaves the first fixed bytes of the last name as they are.
//
// A block is the names that agree up to some position. Counting starts at the first position that
// has a whole block to copy, and each carry copies all that lies below the position it reaches.
// So it follows numbers and random digits alike, with whatever comes after them. A date goes by the calendar.
func (e *extrapolation) countUp(fixed int, most float64) {
	last := e.lastName()
	start := len(e.names) - len(withPrefix(e.names, last[:fixed]))
	at, model := e.firstWholeBlock(e.names[start:], fixed)
	if model == nil {
		return
	}
	spare := max(0, e.room-most)
	e.room -= spare
	defer func() { e.room += spare }()

	today, isDated := dateIn(last, fixed)
	if isDated && today.start <= at && at < today.end && e.countSmallDays(today) {
		return
	}
	digits := digitsAt(e.names[start:], at)
	e.addCopy(last[:at+1], model)
	for ; at >= fixed && e.room > 0; at-- {
		if isDated && at+1 == today.end {
			e.countDays(today, 1, model)
			return
		}
		if !isAlphanumeric(last[at]) {
			digits = decimalDigits
		}
		_, higher, isDigit := strings.Cut(digits, last[at:at+1])
		if isDigit {
			for i := range len(higher) {
				e.addCopy(last[:at]+higher[i:i+1], model)
			}
		}
		block := withPrefix(e.names, last[:at])
		model = e.modelOf(block, at, keysIn(block))
	}
}

// firstWholeBlock returns the first position from which on names have a block between two others.
// The model is the last such block, with the mean size of those in the last pages.
func (e *extrapolation) firstWholeBlock(names []weightedName, from int) (at int, model []weightedName) {
	last := names[len(names)-1].name
	for at = max(from, len(commonPrefix(names[0].name, last))); at < len(last); at++ {
		var previous []weightedName
		blocks, keys := 0.0, 0.0
		rest := names[:len(names)-len(withPrefix(names, last[:at+1]))]
		for len(rest) > 0 && keys < 2*float64(e.pageSize) {
			name := rest[len(rest)-1].name
			if len(name) <= at {
				rest = rest[:len(rest)-1]
				continue
			}
			block := withPrefix(rest, name[:at+1])
			rest = rest[:len(rest)-len(block)]
			if len(rest) == 0 {
				break // it may have begun before the sample
			}
			if len(block) > len(previous) {
				previous = block
			}
			blocks++
			keys += keysIn(block)
		}
		if previous != nil {
			return at, e.modelOf(previous, at+1, keys/blocks)
		}
	}
	return 0, nil
}

// digitsAt returns, in order, the characters that names seem to count with at a position.
// The next position tells too, since a sample has seen more of that.
func digitsAt(names []weightedName, at int) string {
	var here, next [256]bool
	for _, n := range names {
		if at < len(n.name) {
			here[n.name[at]] = true
		}
		if at+1 < len(n.name) {
			next[n.name[at+1]] = true
		}
	}
	var digits []byte
	for c := range byte(0x80) {
		if isAlphanumeric(c) && (isDecimal(c) || here[c] || next[c]) {
			digits = append(digits, c)
		}
	}
	return string(digits)
}

func isDecimal(c byte) bool { return '0' <= c && c <= '9' }

func isAlphanumeric(c byte) bool { return isDecimal(c) || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
