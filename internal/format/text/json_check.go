package text

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strconv"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
)

// The limits of a file of JSON.
const (
	mostDepth   = 100
	mostColumns = 16_384
	mostFields  = 100_000
)

// errIncomplete is the answer for a row that goes on past the bytes at hand.
var errIncomplete = errors.New("the row is incomplete")

// checker checks JSON and adds its values to shapes. It does both in one loop, since the library's
// decoder takes several times as long to hand out each token.
//
// Its methods take a position in data, and return the one after what they have read. After a failure, that is -1.
type checker struct {
	data []byte
	// line is that of the current row.
	line int64
	// err is the kind of the failure.
	err      error
	cause    string
	failedAt int

	objects int64
	fields  int
	key     []byte
}

const failed = -1

func (c *checker) fail(at int, kind error, format string, args ...any) int {
	c.err, c.cause, c.failedAt = kind, fmt.Sprintf(format, args...), at
	return failed
}

func (c *checker) incomplete() int {
	c.err = errIncomplete
	return failed
}

// expected fails for the byte at a position, or for the lack of one.
func (c *checker) expected(at int, what string) int {
	if at >= len(c.data) {
		return c.incomplete()
	}
	found, _, _ := bytes.Cut(c.data[at:min(at+20, len(c.data))], []byte("\n"))
	if len(found) == 0 {
		found = c.data[at : at+1]
	}
	return c.fail(at, fault.ErrCorrupt, "this is not JSON: expected %s, but found %q", what, found)
}

// byteAt returns 0 past the end, which fits nowhere in JSON.
func byteAt(data []byte, at int) byte {
	if at < len(data) {
		return data[at]
	}
	return 0
}

func afterSpace(data []byte, at int) int {
	for at < len(data) && data[at] <= ' ' && (data[at] == ' ' || data[at] == '\n' || data[at] == '\r' || data[at] == '\t') {
		at++
	}
	return at
}

func (c *checker) value(at int, s *shape, depth int) int {
	switch first := byteAt(c.data, at); first {
	case '"':
		s.Kinds |= quoted
		return c.text(at)
	case '{', '[':
		if depth >= mostDepth {
			return c.fail(at, fault.ErrLimit, "the row is over the limit of %d levels of nesting", mostDepth)
		}
		if first == '{' {
			return c.object(at, s, depth+1)
		}
		return c.array(at, s, depth+1)
	case 't':
		s.Kinds |= boolean
		return c.word(at, "true")
	case 'f':
		s.Kinds |= boolean
		return c.word(at, "false")
	case 'n':
		return c.word(at, "null")
	default:
		return c.number(at, s)
	}
}

func (c *checker) word(at int, word string) int {
	have := min(len(word), len(c.data)-at)
	switch {
	case string(c.data[at:at+have]) != word[:have]:
		return c.expected(at, "a value")
	case have < len(word):
		return c.incomplete()
	default:
		return at + have
	}
}

func (c *checker) array(at int, s *shape, depth int) int {
	s.Kinds |= array
	at = afterSpace(c.data, at+1)
	if byteAt(c.data, at) == ']' {
		return at + 1
	}
	for elements := s.elements(); ; {
		at = c.value(at, elements, depth)
		if at == failed {
			return failed
		}
		at = afterSpace(c.data, at)
		switch byteAt(c.data, at) {
		case ',':
			at = afterSpace(c.data, at+1)
		case ']':
			return at + 1
		default:
			return c.expected(at, "',' or ']'")
		}
	}
}

func (c *checker) object(at int, s *shape, depth int) int {
	s.Kinds |= object
	c.objects++
	number := c.objects
	at = afterSpace(c.data, at+1)
	if byteAt(c.data, at) == '}' {
		return at + 1
	}
	for position := 0; ; position++ {
		if byteAt(c.data, at) != '"' {
			return c.expected(at, "a key in double quotes")
		}
		keyEnd := c.text(at)
		if keyEnd == failed {
			return failed
		}
		key := c.data[at+1 : keyEnd-1]
		// Most objects have their keys in the order of the first.
		if s.Values == nil && (position >= len(s.Members) || !bytes.Equal(key, s.Members[position].Key) || bytes.IndexByte(key, '\\') >= 0) {
			position = c.positionOf(span{at, keyEnd}, s, depth)
			if position == failed {
				return failed
			}
		}
		at = afterSpace(c.data, keyEnd)
		if byteAt(c.data, at) != ':' {
			return c.expected(at, "':'")
		}
		at = afterSpace(c.data, at+1)
		if s.Values != nil {
			at = c.value(at, s.Values, depth)
		} else {
			at = c.member(at, s.Members[position], number, depth)
		}
		if at == failed {
			return failed
		}
		at = afterSpace(c.data, at)
		switch byteAt(c.data, at) {
		case ',':
			at = afterSpace(c.data, at+1)
		case '}':
			return at + 1
		default:
			return c.expected(at, "',' or '}'")
		}
	}
}

// positionOf finds or adds a key. That may turn the shape into a map.
func (c *checker) positionOf(key span, s *shape, depth int) int {
	c.key = appendUnquoted(c.key[:0], key.in(c.data))
	position, isNew := s.positionOf(c.key)
	if !isNew {
		return position
	}
	c.fields++
	switch {
	case depth > 1 && len(s.Members) > mostMembers:
		c.fields -= s.memberCount()
		s.becomeMap()
		c.fields += s.memberCount()
	case len(s.Members) > mostColumns:
		return c.fail(key.start, fault.ErrLimit, "the file is over the limit of %d columns", mostColumns)
	case c.fields > mostFields:
		return c.fail(key.start, fault.ErrLimit, "the file is over the limit of %d fields", mostFields)
	}
	return position
}

func (c *checker) member(at int, m *member, objectNumber int64, depth int) int {
	end := c.value(at, &m.shape, depth)
	if end == failed {
		return failed
	}
	if m.lastObject == objectNumber && m.RepeatedOn == 0 && !bytes.Equal(m.lastValue.in(c.data), c.data[at:end]) {
		m.RepeatedOn = c.line
	}
	m.lastObject, m.lastValue = objectNumber, span{at, end}
	return end
}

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
