// Package words defines has_token: when a value of any type has what a user typed. The function, the token index
// and FIND all go by it.
//
// Text has it if one of its forms (forms.go) holds it, in any letter case (fold.go), and not as a part of
// a longer word or address (occurrence.go). Any other value must equal it (scalars.go).
//
// Indexes store what these rules give. So the rules are part of the index format, and use none of Go's Unicode tables.
package words

import (
	"cmp"
	"slices"
	"unicode/utf8"
)

// class is what a character is to a word.
type class uint8

const (
	apart  class = iota // a space, a sign, or a byte that is not UTF-8
	letter              // also a digit, or a mark on a letter
	solo                // a letter of a script without spaces, which is a word of its own
)

// runeRange has the characters from first to last.
type runeRange struct{ first, last rune }

// soloRanges are the blocks of Thai, Lao, Tibetan, Myanmar, Khmer, the Tai scripts, Chinese, Japanese and Yi.
var soloRanges = [...]runeRange{
	{0xe00, 0x109f}, {0x1780, 0x17ff}, {0x1950, 0x19ff}, {0x1a20, 0x1aaf}, {0x2e80, 0x312f}, {0x3190, 0x31ff}, {0x3400, 0xa4cf},
	{0xa9e0, 0xa9ff}, {0xaa60, 0xaadf}, {0xf900, 0xfaff}, {0xff66, 0xff9f}, {0x1aff0, 0x1b16f}, {0x20000, 0x3ffff},
}

func isIn(ranges []runeRange, r rune) bool {
	at, _ := slices.BinarySearchFunc(ranges, r, func(known runeRange, r rune) int { return cmp.Compare(known.last, r) })
	return at < len(ranges) && ranges[at].first <= r
}

// isASCIILetter has an entry for each byte of a folded text.
var isASCIILetter = func() (flags [256]bool) {
	for _, c := range "0123456789abcdefghijklmnopqrstuvwxyz" {
		flags[c] = true
	}
	return flags
}()

// classOf takes a folded character.
func classOf(r rune) class {
	switch {
	case r < utf8.RuneSelf && isASCIILetter[r]:
		return letter
	case r < utf8.RuneSelf || !isIn(letterRanges[:], r):
		return apart
	case isIn(soloRanges[:], r):
		return solo
	default:
		return letter
	}
}

func startsWithLetter(folded []byte) bool {
	r, _ := utf8.DecodeRune(folded)
	return classOf(r) == letter
}

func endsWithLetter(folded []byte) bool {
	r, _ := utf8.DecodeLastRune(folded)
	return classOf(r) == letter
}

// Word is a place in a folded text.
type Word struct {
	Start, End int
	// IsSolo says that it is one character of a script without spaces.
	IsSolo bool
}

// Next returns the first word of a folded text from a position on. If there is none, it is empty.
func Next(folded []byte, at int) Word {
	for at < len(folded) {
		c := folded[at]
		if isASCIILetter[c] {
			break
		}
		if c < utf8.RuneSelf {
			at++
			continue
		}
		r, size := utf8.DecodeRune(folded[at:])
		class := classOf(r)
		if class == solo {
			return Word{at, at + size, true}
		}
		if class == letter {
			break
		}
		at += size
	}
	return Word{Start: at, End: endOfLetters(folded, at)}
}

func endOfLetters(folded []byte, at int) int {
	for at < len(folded) {
		c := folded[at]
		if isASCIILetter[c] {
			at++
			continue
		}
		if c < utf8.RuneSelf {
			break
		}
		r, size := utf8.DecodeRune(folded[at:])
		if classOf(r) != letter {
			break
		}
		at += size
	}
	return at
}
