package unzstd

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

// An entropy-coded stream is read from its last bit to its first. A position in it is the number of unread bits.

// peekBits is how many bits one load gives, wherever in a byte they start.
const peekBits = 57

var errStream = errors.New("a stream of bits is damaged")

// startOf returns the position below the bit that marks a stream's end.
func startOf(stream []byte) (int, error) {
	if len(stream) == 0 || stream[len(stream)-1] == 0 {
		return 0, errStream
	}
	return 8*(len(stream)-1) + bits.Len8(stream[len(stream)-1]) - 1, nil
}

// peek returns the next peekBits at the top of a word. Those before the stream's start are 0.
func peek(stream []byte, position int) uint64 {
	if position < peekBits {
		return peekNearStart(stream, position)
	}
	return binary.LittleEndian.Uint64(stream[(position-peekBits)>>3:]) << (-position & 7)
}

func peekNearStart(stream []byte, position int) uint64 {
	if position <= 0 {
		return 0
	}
	return littleEndian(stream[:(position+7)/8]) << (64 - position)
}

func littleEndian(data []byte) (value uint64) {
	for i, b := range data {
		value |= uint64(b) << (8 * i)
	}
	return value
}

// bitReader has a negative position once it has read past its stream's start.
type bitReader struct {
	stream   []byte
	position int
}

func (r *bitReader) open(stream []byte) (err error) {
	r.stream = stream
	r.position, err = startOf(stream)
	return err
}

func (r *bitReader) read(n uint8) int {
	value := peek(r.stream, r.position) >> (64 - n)
	r.position -= int(n)
	return int(value)
}
