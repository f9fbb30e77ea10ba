package parquet

import (
	"errors"
	"iter"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// message walks Thrift's compact encoding. It allocates nothing for a count, and bounds nesting.
// After a failure, all loops end and all values are zero.
type message struct {
	in      thrift.BytesReader
	kind    thrift.Type // of the value at hand
	pending bool        // whether that value is still unread
	inList  bool        // whether it is an element, where a boolean has a byte of its own
	depth   int
	err     error
}

const maxMessageDepth = 32

var (
	errWrongKind    = errors.New("a field has the wrong type")
	errTooDeep      = errors.New("fields are nested too deeply")
	errMissingField = errors.New("a required field is missing")
)

// newMessage returns a message whose value at hand is of the given kind. Its texts alias data.
func newMessage(data []byte, kind thrift.Type) *message {
	return &message{in: new(thrift.CompactProtocol).NewReaderFromBytes(data), kind: kind, pending: true}
}

func (m *message) note(err error) bool {
	if m.err == nil {
		m.err = err
	}
	return m.err == nil
}

// take reports whether the value at hand can be read, given whether it is of a fitting kind.
func (m *message) take(fits bool) bool {
	m.pending = false
	if !fits {
		m.note(errWrongKind)
	}
	if m.depth > maxMessageDepth {
		m.note(errTooDeep)
	}
	return m.err == nil
}

// fields yields the number of each field of a struct. A value that the loop does not read is skipped.
func (m *message) fields() iter.Seq[int16] {
	return func(yield func(int16) bool) {
		if !m.take(m.kind == thrift.STRUCT) {
			return
		}
		var number int16
		for {
			field, err := m.in.ReadField()
			if !m.note(err) || field.Type == thrift.STOP {
				return
			}
			if !field.Delta {
				number = 0
			}
			number += field.ID
			m.enter(field.Type, false)
			if !yield(number) {
				return
			}
			m.leave()
		}
	}
}

// elements yields the position of each element of a list.
func (m *message) elements() iter.Seq[int] {
	return func(yield func(int) bool) {
		if !m.take(m.kind == thrift.LIST || m.kind == thrift.SET) {
			return
		}
		list, err := m.in.ReadList()
		for i := 0; m.note(err) && i < int(list.Size); i++ {
			m.enter(list.Type, true)
			if !yield(i) {
				return
			}
			m.leave()
		}
	}
}

func (m *message) enter(kind thrift.Type, inList bool) {
	m.kind, m.inList, m.pending = kind, inList, true
	m.depth++
}

func (m *message) leave() {
	if m.pending {
		m.skip()
	}
	m.depth--
}

func (m *message) int() int64 {
	if !m.take(m.kind >= thrift.I8 && m.kind <= thrift.I64) {
		return 0
	}
	if m.kind == thrift.I8 {
		n, err := m.in.ReadInt8()
		m.note(err)
		return int64(n)
	}
	n, err := m.in.ReadInt64()
	m.note(err)
	return n
}

func (m *message) bool() bool {
	if !m.take(m.kind == thrift.TRUE || m.kind == thrift.FALSE) {
		return false
	}
	if !m.inList {
		return m.kind == thrift.TRUE
	}
	b, err := m.in.ReadInt8()
	return m.note(err) && b == int8(thrift.TRUE)
}

// bytes is not nil unless it fails.
func (m *message) bytes() []byte {
	if !m.take(m.kind == thrift.BINARY) {
		return nil
	}
	data, err := m.in.ReadBytes()
	if m.note(err) && data == nil {
		return []byte{}
	}
	return data
}

// member returns which field of a union is set, or 0.
func (m *message) member() (chosen int16) {
	for number := range m.fields() {
		chosen = number
	}
	return chosen
}

func (m *message) skip() {
	switch m.kind {
	case thrift.TRUE, thrift.FALSE:
		m.bool()
	case thrift.DOUBLE:
		_, err := m.in.ReadFloat64()
		m.note(err)
	case thrift.BINARY:
		m.bytes()
	case thrift.LIST, thrift.SET:
		m.elements()(func(int) bool { return true })
	case thrift.STRUCT:
		m.member()
	default:
		m.int()
	}
	m.pending = false
}

// done returns the failure, if any, as damage to the named part of the file.
func (m *message) done(part string) error {
	if m.err != nil {
		return corrupt("its %s does not decode: %v", part, m.err)
	}
	return nil
}
