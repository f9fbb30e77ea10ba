package objects

import (
	"math"
	"strings"
	"time"

	"github.com/minisql/minisql/internal/base/lazy"
)

const decimalDigits = "0123456789"

// countOn guesses up to most keys by counting, as on an odometer, and leaves the first fixed bytes of the last name as they are.
//
// A block is the names that agree up to some position. Counting starts at the first position that
// has a whole block to copy, and each carry copies all that lies below the position it reaches.
// So it follows numbers and random digits alike, with whatever comes after them. A date goes by the calendar.
func (f *forecast) countOn(fixed int, most float64) {
	last := f.lastName()
	start := len(f.names) - len(withPrefix(f.names, last[:fixed]))
	at, model := f.firstWholeBlock(f.names[start:], fixed)
	if model == nil {
		return
	}
	spare := max(0, f.room-most)
	f.room -= spare
	defer func() { f.room += spare }()

	today, isDated := dateIn(last, fixed)
	if isDated && today.start <= at && at < today.end && f.countSmallDays(today) {
		return
	}
	digits := digitsAt(f.names[start:], at)
	f.addCopy(last[:at+1], model)
	for ; at >= fixed && f.room > 0; at-- {
		if isDated && at+1 == today.end {
			f.countDays(today, 1, model)
			return
		}
		if !isAlphanumeric(last[at]) {
			digits = decimalDigits
		}
		_, higher, isDigit := strings.Cut(digits, last[at:at+1])
		if isDigit {
			for i := range len(higher) {
				f.addCopy(last[:at]+higher[i:i+1], model)
			}
		}
		block := withPrefix(f.names, last[:at])
		model = f.modelOf(block, at, keysIn(block))
	}
}

// nameDate is a date within a name.
type nameDate struct {
	day        time.Time
	layout     string
	start, end int
}

var datePattern = lazy.Regexp(`(?:^|[^0-9a-z])((?:19|20)\d\d(-?)\d\d-?\d\d)`)

// dateIn returns the first date in a name from a position on.
func dateIn(name string, from int) (d nameDate, found bool) {
	match := datePattern().FindStringSubmatchIndex(name[from:])
	if match == nil {
		return d, false
	}
	d = nameDate{layout: time.DateOnly, start: from + match[2], end: from + match[3]}
	if match[4] == match[5] {
		d.layout = "20060102"
	}
	day, err := time.Parse(d.layout, name[d.start:d.end])
	d.day = day
	return d, err == nil
}

// countSmallDays goes on at the rate of the last pages, and reports whether those showed one.
func (f *forecast) countSmallDays(today nameDate) bool {
	names := withPrefix(f.names, f.lastName()[:today.start])
	names = names[max(0, len(names)-f.pageSize):]
	first, isDated := dateIn(names[0].name, today.start)
	days := today.day.Sub(first.day).Hours() / 24
	if !isDated || days < 1 {
		return false
	}
	keysADay := keysIn(names) / (days + 0.5)
	if keysADay > float64(f.pageSize)/4 {
		return false
	}
	stride := math.Ceil(float64(f.pageSize) / grainsPerPage / keysADay)
	f.countDays(today, int(stride), []weightedName{{"", stride * keysADay}})
	return true
}

// countDays copies a model to every stride-th day that follows.
func (f *forecast) countDays(today nameDate, stride int, model []weightedName) {
	prefix := f.lastName()[:today.start]
	for day, before := today.day, 0; before < len(f.names); {
		day, before = day.AddDate(0, 0, stride), len(f.names)
		f.addCopy(prefix+day.Format(today.layout), model)
	}
}

// firstWholeBlock returns the first position from which on names have a block between two others.
// The model is the last such block, with the mean size of those in the last pages.
func (f *forecast) firstWholeBlock(names []weightedName, from int) (at int, model []weightedName) {
	last := names[len(names)-1].name
	for at = max(from, len(commonPrefix(names[0].name, last))); at < len(last); at++ {
		var previous []weightedName
		blocks, keys := 0.0, 0.0
		rest := names[:len(names)-len(withPrefix(names, last[:at+1]))]
		for len(rest) > 0 && keys < 2*float64(f.pageSize) {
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
			return at, f.modelOf(previous, at+1, keys/blocks)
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
