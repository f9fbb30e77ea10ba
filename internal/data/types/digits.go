package types

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// The functions here store eight digits at a time, so they may write to the capacity of dst past what they append.

// AppendInt is strconv.AppendInt in base ten, at about twice its speed.
func AppendInt(dst []byte, n int64) []byte {
	magnitude := uint64(n)
	if n < 0 {
		dst, magnitude = append(dst, '-'), -magnitude
	}
	return appendPadded(dst, magnitude, countDigits(magnitude))
}

// mostWordDigits is how many digits always fit in 64 bits.
const mostWordDigits = 19

func countDigits(n uint64) int {
	n |= 1
	count := bits.Len64(n) * 1233 >> 12 // times log10(2), which is right or one too few
	_, isBelow := bits.Sub64(n, powersOfTen[count].Lo, 0)
	return count + 1 - int(isBelow)
}

// eightDigits returns the text of n < 1e8 as a little-endian word. It halves all its numbers at once, three times.
func eightDigits(n uint64) uint64 {
	fours := n/1e4 | n%1e4<<32
	hundreds := fours * 10486 >> 20 & 0x0000007f_0000007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000f_000f_000f_000f
	return tens | (twos-10*tens)<<8 | 0x30303030_30303030
}

// appendPadded appends n, which fits, as 1 to 24 digits.
func appendPadded(dst []byte, n uint64, width int) []byte {
	const room = 24
	start := len(dst)
	dst = slices.Grow(dst, room)
	place := dst[start : start+room]
	unused := uint(-width) % 8 * 8 // bits of the first word
	switch {
	case width <= 8:
		binary.LittleEndian.PutUint64(place, eightDigits(n)>>unused)
	case width <= 16:
		binary.LittleEndian.PutUint64(place, eightDigits(n/1e8)>>unused)
		binary.LittleEndian.PutUint64(place[width-8:], eightDigits(n%1e8))
	default:
		binary.LittleEndian.PutUint64(place, eightDigits(n/1e16)>>unused)
		binary.LittleEndian.PutUint64(place[width-16:], eightDigits(n/1e8%1e8))
		binary.LittleEndian.PutUint64(place[width-8:], eightDigits(n%1e8))
	}
	return dst[:start+width]
}

// mostQuickScale is the largest scale that appendScaled takes.
const mostQuickScale = 24

// appendScaled appends n/10^scale with exactly scale digits after the point.
func appendScaled(dst []byte, n uint64, scale int) []byte {
	if scale > mostWordDigits || n < powersOfTen[scale].Lo && scale > 0 {
		return appendPadded(append(dst, '0', '.'), n, scale)
	}
	unit := powersOfTen[scale].Lo
	whole := n / unit
	dst = appendPadded(dst, whole, countDigits(whole))
	if scale == 0 {
		return dst
	}
	return appendPadded(append(dst, '.'), n-whole*unit, scale)
}

// shortestDecimal returns the number n/10^scale that strconv prints for a double of at least 1e-6, perhaps with more zeros.
// It declines those from 2^52 on, and powers of two, whose neighbours are not equally far.
//
// The scale is such that the numbers which round to f span 1 to 10 units. So they hold at most one multiple of ten, which
// is the shortest, or else the nearest whole number is. In this range 5^scale fits in a word, and all steps are exact.
func shortestDecimal(f float64) (n uint64, scale int, ok bool) {
	const fractionBits, exponentOfIntegers = 52, 1075
	raw := math.Float64bits(f)
	fraction, halvings := raw&(1<<fractionBits-1), exponentOfIntegers-int(raw>>fractionBits)
	if fraction == 0 || halvings <= 0 {
		return 0, 0, false
	}
	scale = halvings*1233>>12 + 1
	// These have shift bits after their binary point. reach is half the way to the next double.
	shift := uint(halvings-scale+1) % 64
	reach := powersOfFive[scale]
	hi, lo := bits.Mul64(2*(fraction|1<<fractionBits), reach)
	whole, rest := hi<<(-shift%64)|lo>>shift, lo&(1<<shift-1)

	below, highest := whole+uint64(int64(rest-reach)>>shift), whole+(rest+reach)>>shift
	n = whole + (rest+1<<shift/2-1+whole&1)>>shift // a tie goes to the even number
	if round := highest / 10 * 10; round > below {
		n = round
	}
	return n, scale, true
}

var powersOfFive = func() (powers [mostQuickScale + 1]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 5 * powers[i-1]
	}
	return powers
}()
