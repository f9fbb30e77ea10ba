package parquet

import (
	"encoding/binary"
	"math"

	"github.com/parquet-go/bitpack"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/minisql/minisql/internal/data/vector"
)

// expander turns the values of a page into plain form, so that one decoder serves all encodings.
type expander struct {
	plain              buffer
	lengths, prefixes  []int64
	chargedForIntegers int64
	stripe             *stripe
	leaf               *leaf
}

// expand takes the most values that the page can have.
func (e *expander) expand(encoding spec.Encoding, data []byte, most int) ([]byte, error) {
	l := e.leaf
	switch {
	case len(data) == 0: // all NULL
		return nil, nil
	case encoding == spec.Plain && l.physical == spec.Boolean:
		return e.bits(data, most)
	case encoding == spec.Plain:
		return data, nil
	case encoding == spec.RLE && l.physical == spec.Boolean:
		return e.booleanRuns(data, most)
	case encoding == spec.ByteStreamSplit && l.width > 0 && l.physical != spec.Boolean:
		return e.joinStreams(data)
	case encoding == spec.DeltaBinaryPacked && l.isInteger():
		return e.integers(data, most)
	case encoding == spec.DeltaLengthByteArray && l.isBytes():
		return e.byteArrays(data, most, false)
	case encoding == spec.DeltaByteArray && l.isBytes():
		return e.byteArrays(data, most, true)
	default:
		return nil, unsupported("the Parquet encoding %d (%s) on %s", encoding, encoding, l.physical)
	}
}

func (e *expander) bits(data []byte, most int) ([]byte, error) {
	out, err := e.plain.resize(e.stripe, int64(min(most, 8*len(data))))
	for i := range out {
		out[i] = data[i/8] >> (i % 8)
	}
	return out, err
}

// booleanRuns reads as far as the runs go, since the page's NULLs have no value.
func (e *expander) booleanRuns(data []byte, most int) ([]byte, error) {
	encoded, _, err := cutPrefixed(data)
	if err != nil {
		return nil, err
	}
	out, err := e.plain.resize(e.stripe, int64(most))
	var in runs
	in.reset(encoded, 1)
	var value [1]int32
	for i := range out {
		if in.read(value[:]) != nil {
			return out[:i], err
		}
		out[i] = byte(value[0])
	}
	return out, err
}

// cutPrefixed returns the bytes that have their length before them, and the rest.
func cutPrefixed(data []byte) (value, rest []byte, err error) {
	if len(data) < 4 || int64(littleEndian.Uint32(data)) > int64(len(data)-4) {
		return nil, nil, errShortPage
	}
	end := 4 + int(littleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}

func (e *expander) joinStreams(data []byte) ([]byte, error) {
	width := e.leaf.width
	if len(data)%width != 0 {
		return nil, errShortPage
	}
	out, err := e.plain.resize(e.stripe, int64(len(data)))
	count := len(out) / width
	for stream := range width {
		for i, b := range data[stream*count:][:count] {
			out[i*width+stream] = b
		}
	}
	return out, err
}

func (e *expander) integers(data []byte, most int) ([]byte, error) {
	if _, err := e.deltas(&e.lengths, data, most); err != nil {
		return nil, err
	}
	width := e.leaf.width
	out, err := e.plain.resize(e.stripe, int64(width*len(e.lengths)))
	if err != nil {
		return nil, err
	}
	// For 32 bits, the upper half is overwritten by the next value or falls into the slack.
	for i, n := range e.lengths {
		littleEndian.PutUint64(out[width*i:width*i+8], uint64(n))
	}
	return out, nil
}

var errBadLengths = corrupt("the lengths in a page do not fit its values")

// byteArrays reads lengths and then bytes. With sharing, each value starts with a part of the one before.
func (e *expander) byteArrays(data []byte, most int, sharing bool) (out []byte, err error) {
	if sharing {
		if data, err = e.deltas(&e.prefixes, data, most); err != nil {
			return nil, err
		}
	}
	if data, err = e.deltas(&e.lengths, data, most); err != nil {
		return nil, err
	}
	if !sharing {
		e.prefixes = vector.Resize(e.prefixes, len(e.lengths))
		clear(e.prefixes)
	}
	size, err := e.plainSize(len(data))
	if err != nil {
		return nil, err
	}
	if out, err = e.plain.resize(e.stripe, size); err != nil {
		return nil, err
	}
	out = out[:0]
	previous := 0
	for i, length := range e.lengths {
		if e.leaf.width == 0 {
			out = littleEndian.AppendUint32(out, uint32(e.prefixes[i]+length))
		}
		start := len(out)
		out = append(out, out[previous:previous+int(e.prefixes[i])]...)
		out = append(out, data[:length]...)
		previous, data = start, data[length:]
	}
	return out, nil
}

// plainSize checks the lengths and prefixes, given how many bytes follow them.
func (e *expander) plainSize(stored int) (size int64, err error) {
	if len(e.prefixes) != len(e.lengths) {
		return 0, errBadLengths
	}
	left, previous := int64(stored), int64(0)
	for i := range e.lengths {
		// Sums of deltas wrap at the width of their type.
		prefix, length := int64(int32(e.prefixes[i])), int64(int32(e.lengths[i]))
		e.prefixes[i], e.lengths[i] = prefix, length
		if prefix < 0 || prefix > previous || length < 0 || length > left {
			return 0, errBadLengths
		}
		left -= length
		previous = prefix + length
		size += previous
		if e.leaf.width == 0 {
			size += 4
		} else if previous != int64(e.leaf.width) {
			return 0, errBadLengths
		}
	}
	return size, nil
}

// deltaHeader starts the encoding DELTA_BINARY_PACKED.
type deltaHeader struct {
	miniBlocks, perMiniBlock, count int
	first                           int64
}

func parseDeltaHeader(data []byte, most int) (h deltaHeader, rest []byte, err error) {
	var numbers [3]int
	for i := range numbers {
		n, size := binary.Uvarint(data)
		if size <= 0 || n > math.MaxInt32 {
			return h, nil, errShortPage
		}
		numbers[i], data = int(n), data[size:]
	}
	first, size := binary.Varint(data)
	h = deltaHeader{miniBlocks: numbers[1], perMiniBlock: numbers[0] / max(1, numbers[1]), count: numbers[2], first: first}
	if size <= 0 || h.count > most || h.miniBlocks == 0 || h.perMiniBlock == 0 || h.perMiniBlock%8 != 0 {
		return h, nil, corrupt("a page has impossible blocks of deltas")
	}
	return h, data[size:], nil
}

// deltas decodes integers into dst, and returns what follows them.
func (e *expander) deltas(dst *[]int64, data []byte, most int) ([]byte, error) {
	h, data, err := parseDeltaHeader(data, most)
	if err != nil {
		return nil, err
	}
	if err := e.stripe.charge(&e.chargedForIntegers, 16*int64(h.count)); err != nil {
		return nil, err
	}
	*dst = vector.Resize(*dst, h.count)
	if h.count == 0 {
		return data, nil
	}
	last := h.first
	(*dst)[0] = last
	for left := (*dst)[1:]; len(left) > 0; {
		least, size := binary.Varint(data)
		if size <= 0 || size+h.miniBlocks > len(data) {
			return nil, errShortPage
		}
		widths := data[size : size+h.miniBlocks]
		data = data[size+h.miniBlocks:]
		for ; len(widths) > 0 && len(left) > 0; widths = widths[1:] {
			width := uint(widths[0])
			block := left[:min(len(left), h.perMiniBlock)]
			if width > 64 || bitpack.ByteCount(width*uint(len(block))) > len(data) {
				return nil, errShortPage
			}
			clear(block)
			if width > 0 {
				bitpack.Unpack(block, data, width)
			}
			for i, delta := range block {
				last += least + delta
				block[i] = last
			}
			left = left[len(block):]
			data = data[min(len(data), h.perMiniBlock/8*int(width)):]
		}
	}
	return data, nil
}
