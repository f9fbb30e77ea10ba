package orctest

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// Message is an encoded Protocol Buffers message. Each method appends a field, as append does.
type Message []byte

// Int appends an unsigned number.
func (m Message) Int(field protowire.Number, value int) Message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

// Signed appends a zigzag number.
func (m Message) Signed(field protowire.Number, value int64) Message {
	return appendPadded(protowire.AppendTag(m, field, protowire.VarintType), protowire.EncodeZigZag(value))
}

// Double appends a floating-point number.
func (m Message) Double(field protowire.Number, value float64) Message {
	return protowire.AppendFixed64(protowire.AppendTag(m, field, protowire.Fixed64Type), math.Float64bits(value))
}

// Bytes appends a text or a message.
func (m Message) Bytes(field protowire.Number, value []byte) Message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

// appendPadded appends a varint of ten bytes.
func appendPadded(dst []byte, value uint64) []byte {
	for range 9 {
		dst, value = append(dst, byte(value)|0x80), value>>7
	}
	return append(dst, byte(value))
}
