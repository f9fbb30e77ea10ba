package text

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"

	"github.com/minisql/minisql/internal/data/types"
)

// text lets bytes that are not UTF-8 pass, so that one of them does not keep a whole log from being searched.
func (c *checker) text(at int) int {
	for at++; ; {
		at = afterPlain(c.data, at)
		switch b := byteAt(c.data, at); b {
		case '"':
			return at + 1
		case '\\':
			at = c.escape(at + 1)
		default:
			return c.expected(at, "a closing quote")
		}
		if at == failed {
			return failed
		}
	}
}

// afterPlain returns the position of the next quote, backslash or control character. It tests eight bytes at a time.
func afterPlain(data []byte, at int) int {
	const ones = 0x01010101_01010101
	for ; at+8 <= len(data); at += 8 {
		word := binary.LittleEndian.Uint64(data[at:])
		special := ((word - ' '*ones) | (word ^ '"'*ones - ones) | (word ^ '\\'*ones - ones)) &^ word & (0x80 * ones)
		if special != 0 {
			return at + bits.TrailingZeros64(special)/8
		}
	}
	for at < len(data) && data[at] >= ' ' && data[at] != '"' && data[at] != '\\' {
		at++
	}
	return at
}

func (c *checker) escape(at int) int {
	switch byteAt(c.data, at) {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return at + 1
	case 'u':
		for digit := at + 1; digit <= at+4; digit++ {
			b := byteAt(c.data, digit)
			if !isDigit(b) && (b|0x20 < 'a' || b|0x20 > 'f') {
				return c.expected(digit, "a hexadecimal digit")
			}
		}
		return at + 5
	default:
		return c.expected(at, "an escape")
	}
}

func isDigit(b byte) bool { return b-'0' <= 9 }

func (c *checker) digits(at int, what string) int {
	if !isDigit(byteAt(c.data, at)) {
		return c.expected(at, what)
	}
	for isDigit(byteAt(c.data, at)) {
		at++
	}
	return at
}

func (c *checker) number(start int, s *shape) int {
	at := start
	if byteAt(c.data, at) == '-' {
		at++
	}
	if byteAt(c.data, at) == '0' {
		at++
	} else {
		at = c.digits(at, "a value")
	}
	integerEnd := at
	if at != failed && byteAt(c.data, at) == '.' {
		at = c.digits(at+1, "a digit")
	}
	if at != failed && byteAt(c.data, at)|0x20 == 'e' {
		at++
		if sign := byteAt(c.data, at); sign == '+' || sign == '-' {
			at++
		}
		at = c.digits(at, "a digit")
	}
	switch at {
	case failed:
		return failed
	case len(c.data):
		return c.incomplete()
	case integerEnd:
		s.Kinds |= kindOfInteger(c.data[start:at])
	default:
		s.Kinds |= kindOfFraction(c.data[start:at])
	}
	return at
}

func kindOfInteger(digits []byte) kinds {
	const alwaysExact, mostExact = 15, 1 << 53
	if len(digits) <= alwaysExact {
		return smallInteger
	}
	n, err := strconv.ParseInt(string(digits), 10, 64)
	switch {
	case err == nil && -mostExact <= n && n <= mostExact:
		return smallInteger
	case err == nil:
		return longInteger
	case len(bytes.TrimPrefix(digits, []byte("-"))) <= types.MaxPrecision:
		return wideInteger
	default:
		return hugeNumber
	}
}

func kindOfFraction(number []byte) kinds {
	const alwaysInRange = 300
	if len(number) < alwaysInRange && !bytes.ContainsAny(number, "eE") {
		return fraction
	}
	if _, err := strconv.ParseFloat(string(number), 64); err != nil {
		return hugeNumber
	}
	return fraction
}
