package orc

import "google.golang.org/protobuf/encoding/protowire"

const maxRun = 512

// intDecoder reads integer run-length encoding, version 1 or 2.
type intDecoder struct {
	in     *stream
	v2     bool
	signed bool

	run     [maxRun]int64 // the rest of a run that the last read did not need
	at, end int
}

// read fills dst. Whole runs are decoded straight into it.
func (d *intDecoder) read(dst []int64) {
	for {
		n := copy(dst, d.run[d.at:d.end])
		d.at, dst = d.at+n, dst[n:]
		dst = dst[d.decodeSimpleRuns(dst):]
		for len(dst) >= maxRun && d.in.err == nil {
			dst = dst[d.decodeRun(d.in.byte(), dst):]
			dst = dst[d.decodeSimpleRuns(dst):]
		}
		if len(dst) == 0 || d.in.err != nil {
			clear(dst)
			return
		}
		d.at, d.end = 0, d.decodeRun(d.in.byte(), d.run[:])
	}
}

func (d *intDecoder) skip(n int) {
	for n > d.end-d.at && d.in.err == nil {
		n -= d.end - d.at
		// Less room than a whole run leaves the long ones to be passed undecoded.
		if d.at, d.end = 0, d.decodeSimpleRuns(d.run[:min(n, maxRun)]); d.end > 0 {
			continue
		}
		header := d.in.byte()
		if d.v2 && header>>6 == modeDirect && n >= maxRun {
			count := d.runLength(header)
			d.in.skip(packedSize(count, bitWidths[header>>1&31]))
			d.at, d.end, n = 0, 0, n-count
		} else {
			d.at, d.end = 0, d.decodeRun(header, d.run[:])
		}
	}
	d.at = min(d.at+n, d.end)
}

func (d *intDecoder) seek(p *positions) {
	d.in.seek(p, 0)
	d.at, d.end = 0, 0
	d.skip(int(p.next()))
}

// decodeRun decodes the run that starts with header into dst, which has room for any, and returns its length.
func (d *intDecoder) decodeRun(header byte, dst []int64) int {
	if d.v2 {
		return d.decodeRunV2(header, dst)
	}
	if count := -int(int8(header)); count > 0 {
		for i := range count {
			dst[i] = d.value(d.in.uvarint())
		}
		return count
	}
	count, delta := int(header)+3, int64(int8(d.in.byte()))
	fillSequence(dst[:count], d.value(d.in.uvarint()), delta)
	return count
}

func (d *intDecoder) value(stored uint64) int64 {
	if d.signed {
		return protowire.DecodeZigZag(stored)
	}
	return int64(stored)
}

func fillSequence(dst []int64, value, delta int64) {
	for ; len(dst) >= 4; dst = dst[4:] {
		dst[0], dst[1], dst[2], dst[3] = value, value+delta, value+2*delta, value+3*delta
		value += 4 * delta
	}
	for i := range dst {
		dst[i] = value
		value += delta
	}
}
