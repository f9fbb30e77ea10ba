package orc

import "math/bits"

// byteDecoder reads byte run-length encoding: a header, then one byte to repeat or some literal bytes.
type byteDecoder struct {
	in      *stream
	run     [130]byte
	at, end int
}

func (d *byteDecoder) refill() {
	if header := int8(d.in.byte()); header < 0 {
		d.end = copy(d.run[:], d.in.take(-int(header)))
	} else {
		d.end = int(header) + 3
		value := d.in.byte()
		for i := range d.end {
			d.run[i] = value
		}
	}
	d.at = 0
}

func (d *byteDecoder) next() byte {
	if d.at == d.end {
		d.refill()
	}
	d.at++
	return d.run[d.at-1]
}

func (d *byteDecoder) skip(n int) {
	for n > d.end-d.at && d.in.err == nil {
		n -= d.end - d.at
		d.refill()
	}
	d.at = min(d.at+n, d.end)
}

func (d *byteDecoder) seek(p *positions) {
	d.in.seek(p, 0)
	d.at, d.end = 0, 0
	d.skip(int(p.next()))
}

// bitDecoder reads booleans, packed from the high bit down into run-length encoded bytes.
type bitDecoder struct {
	bytes   byteDecoder
	current byte
	left    int // unread bits, at the top of current
}

// readInverted sets dst[i] where the bit is 0, which in a PRESENT stream is a NULL. It returns how many are 1.
func (d *bitDecoder) readInverted(dst []bool) (ones int) {
	for len(dst) > 0 {
		if d.left == 0 && len(dst) >= 8 {
			b := d.bytes.next()
			*(*[8]bool)(dst) = zeroBits[b]
			dst, ones = dst[8:], ones+bits.OnesCount8(b)
			continue
		}
		bit := d.next()
		dst[0] = bit == 0
		dst, ones = dst[1:], ones+bit
	}
	return ones
}

var zeroBits = func() (table [256][8]bool) {
	for b := range table {
		for bit := range 8 {
			table[b][bit] = b&(0x80>>bit) == 0
		}
	}
	return table
}()

func (d *bitDecoder) next() int {
	if d.left == 0 {
		d.current, d.left = d.bytes.next(), 8
	}
	bit := d.current >> 7
	d.current, d.left = d.current<<1, d.left-1
	return int(bit)
}

// skip passes n bits and returns how many were 1.
func (d *bitDecoder) skip(n int) (ones int) {
	for n > 0 && d.bytes.in.err == nil {
		if d.left == 0 && n >= 8 {
			n, ones = n-8, ones+bits.OnesCount8(d.bytes.next())
		} else {
			n, ones = n-1, ones+d.next()
		}
	}
	return ones
}

func (d *bitDecoder) seek(p *positions) {
	d.bytes.seek(p)
	d.left = 0
	d.skip(int(p.next()))
}
