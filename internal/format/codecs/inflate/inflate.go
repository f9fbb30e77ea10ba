// Package inflate decodes DEFLATE (RFC 1951) from one buffer into another.
//
// A streaming library takes its input a byte at a time and copies its output through a window, which was half
// the time of a query on ZLIB files. This package does neither, and can stop after the bytes that a lookup needs.
package inflate

import (
	"encoding/binary"
	"errors"
)

var (
	errCut      = errors.New("it ends too early")
	errTooLarge = errors.New("it expands past its size")
	errCode     = errors.New("a code is damaged")
)

// Decoder holds tables. It is for one goroutine, and its zero value is ready.
type Decoder struct {
	src      []byte
	position int // in bits
	dst      []byte
	size     int

	symbols, distances code
}

// Decode fills the start of dst with what src expands to, and returns how many bytes that is.
// It may stop once it has the wanted number. The rest of dst is overwritten at will.
func (d *Decoder) Decode(dst, src []byte, wanted int) (size int, err error) {
	d.src, d.position, d.dst, d.size = src, 0, dst, 0
	for isLast := false; !isLast && d.size < wanted && err == nil; {
		isLast = d.read(1) == 1
		err = d.decodeBlock(wanted)
		if d.isPastEnd() {
			err = errCut
		}
	}
	d.src, d.dst = nil, nil
	return d.size, err
}

func (d *Decoder) isPastEnd() bool { return d.position > 8*len(d.src) }

// peek returns at least 56 bits, from the lowest up. Those past the end are 0.
func (d *Decoder) peek() uint64 {
	rest := d.src[min(d.position>>3, len(d.src)):]
	if len(rest) < 8 {
		var padded [8]byte
		copy(padded[:], rest)
		rest = padded[:]
	}
	return binary.LittleEndian.Uint64(rest) >> (d.position & 7)
}

func (d *Decoder) read(n int) int {
	value := int(d.peek() & (1<<n - 1))
	d.position += n
	return value
}

func (d *Decoder) decodeBlock(wanted int) (err error) {
	const stored, fixed, dynamic = 0, 1, 2
	switch d.read(2) {
	case stored:
		return d.copyStored()
	case fixed:
		err = d.setFixedCodes()
	case dynamic:
		err = d.readCodes()
	default:
		err = errors.New("a block has a wrong header")
	}
	for isEnd := false; !isEnd && d.size < wanted && err == nil && !d.isPastEnd(); {
		decodeCommon(d, min(len(d.dst)-outputMargin, wanted))
		isEnd, err = d.decodeOne()
	}
	return err
}

func (d *Decoder) copyStored() error {
	d.position += -d.position & 7
	size := d.read(16)
	if d.read(16) != size^0xffff {
		return errors.New("a stored block has a wrong size")
	}
	start := d.position / 8
	d.position += 8 * size
	switch {
	case d.isPastEnd():
		return errCut
	case size > len(d.dst)-d.size:
		return errTooLarge
	}
	d.size += copy(d.dst[d.size:], d.src[start:start+size])
	return nil
}

// decodeOne takes any literal, match or end of a block.
func (d *Decoder) decodeOne() (isEnd bool, _ error) {
	symbol, length := d.decodeValue(&d.symbols)
	switch {
	case symbol&isEndOfBlock != 0:
		return true, nil
	case symbol&isLiteral != 0 && d.size < len(d.dst):
		d.dst[d.size] = byte(length)
		d.size++
		return false, nil
	case symbol&isLiteral != 0 || length > len(d.dst)-d.size:
		return false, errTooLarge
	}
	second, distance := d.decodeValue(&d.distances)
	if symbol&second&isMatch == 0 || distance > d.size {
		return false, errCode
	}
	for end := d.size + length; d.size < end; d.size++ {
		d.dst[d.size] = d.dst[d.size-distance]
	}
	return false, nil
}

func (d *Decoder) decodeValue(c *code) (entry, int) {
	word := d.peek()
	e := c.find(word)
	d.position += int(e.bits())
	return e, e.value(word)
}
