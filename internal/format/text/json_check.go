package text

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/minisql/minisql/internal/base/fault"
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
