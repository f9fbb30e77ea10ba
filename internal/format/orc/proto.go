package orc

import "google.golang.org/protobuf/encoding/protowire"

// message steps through the fields of a Protocol Buffers message without copying them.
// Unlike generated getters it tells a missing field from a zero, and it lets a lookup parse
// only the few statistics that it needs.
type message struct {
	rest   []byte
	broken bool

	number protowire.Number
	value  uint64 // of a varint or fixed-width field
	bytes  []byte // of a length-delimited field, else nil
}

func (m *message) next() bool {
	if len(m.rest) == 0 || m.broken {
		return false
	}
	number, kind, n := protowire.ConsumeTag(m.rest)
	if n >= 0 {
		m.rest, m.number, m.value, m.bytes = m.rest[n:], number, 0, nil
		switch kind {
		case protowire.VarintType:
			m.value, n = protowire.ConsumeVarint(m.rest)
		case protowire.Fixed64Type:
			m.value, n = protowire.ConsumeFixed64(m.rest)
		case protowire.BytesType:
			m.bytes, n = protowire.ConsumeBytes(m.rest)
		default:
			n = protowire.ConsumeFieldValue(number, kind, m.rest)
		}
	}
	m.broken = n < 0
	if !m.broken {
		m.rest = m.rest[n:]
	}
	return !m.broken
}

// size returns the field as a count or a length. The cap keeps sums of a few from overflowing.
func (m *message) size() int64 { return int64(min(m.value, 1<<56)) }

func (m *message) signed() int64 { return protowire.DecodeZigZag(m.value) }

// appendRepeated appends the numbers of a repeated field, packed or not.
func (m *message) appendRepeated(numbers []uint64) []uint64 {
	// A number takes eight times as much room here as it may in the file, and no list is longer than this.
	m.broken = m.broken || len(numbers)+len(m.bytes) > 8*maxColumns
	if m.broken {
		return numbers
	}
	if m.bytes == nil {
		return append(numbers, m.value)
	}
	for packed := m.bytes; len(packed) > 0; {
		number, n := protowire.ConsumeVarint(packed)
		if n < 0 {
			m.broken = true
			break
		}
		numbers, packed = append(numbers, number), packed[n:]
	}
	return numbers
}

// done reports whether the fields so far were well formed.
func (m *message) done(name string) error {
	if m.broken {
		return corrupt("the %s cannot be parsed", name)
	}
	return nil
}

// nth returns the n-th occurrence of a length-delimited field, or nil.
func nth(data []byte, number protowire.Number, n int) []byte {
	for m := (message{rest: data}); m.next(); {
		if m.number == number {
			n--
			if n < 0 {
				return m.bytes
			}
		}
	}
	return nil
}
