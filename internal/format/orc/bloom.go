package orc

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/storage"
)

// A column's filter stream has a message for each row group, with the number of hash functions and the bits.
// The first form of the stream has the bits as repeated 64-bit words, and the later one as bytes.

const (
	// A filter past these limits is taken for damaged.
	maxFilterSize    = 16 << 20
	maxHashFunctions = 64
	// filtersPerGroup is about how many filters can be read in the time that one row group's values take.
	filtersPerGroup = 16
)

// HasFilters implements format.Stripe.
func (s *Stripe) HasFilters(c *Column) bool {
	extent, isUTF8 := s.filterStream(c)
	return extent.Length > 0 && s.tail.writer.hasSoundFilters(c.Type, isUTF8)
}

// GroupsLacking implements format.Stripe.
func (s *Stripe) GroupsLacking(c *Column, values []types.Value, groups []int) ([]int, error) {
	if len(groups)*filtersPerGroup < s.Groups() {
		return nil, nil
	}
	hashes, known := s.tail.filterHashes(c, values)
	if !known {
		return nil, nil
	}
	extent, _ := s.filterStream(c)
	if prefetcher, ok := s.source.(storage.Prefetcher); ok {
		if err := prefetcher.Prefetch([]storage.Range{extent}); err != nil {
			return nil, err
		}
	}
	filters := s.metadataStream(extent)
	defer metadataStreams.Put(filters)
	lacking, err := probeFilters(filters, s.Groups(), groups, hashes)
	if errors.Is(err, fault.ErrCorrupt) {
		return nil, nil // filters only ever save work
	}
	return lacking, err
}

// filterStream returns where a column's filters are, or the zero Range.
func (s *Stripe) filterStream(c *Column) (extent storage.Range, isUTF8 bool) {
	if c.ID >= len(s.columns) || c.Encrypted || s.tail.Stride == 0 || s.columns[c.ID].unknownFilters {
		return storage.Range{}, false
	}
	streams := &s.columns[c.ID].streams
	if streams[streamFiltersUTF8].Length > 0 {
		return streams[streamFiltersUTF8], true
	}
	return streams[streamFilters], false
}

// probeFilters returns those of the wanted row groups whose filters have none of the hashes.
func probeFilters(in *stream, groups int, wanted []int, hashes []uint64) (lacking []int, err error) {
	const filterTag = 1<<3 | 2
	var filter bloomFilter
	for group := 0; group < groups && in.err == nil; group++ {
		tag, size := in.byte(), in.uvarint()
		switch {
		case tag != filterTag || size > maxFilterSize:
			in.fail(corrupt("a Bloom filter cannot be parsed"))
		case len(wanted) == 0 || wanted[0] != group:
			in.skip(int(size))
		default:
			wanted = wanted[1:]
			if filter.parse(in.take(int(size))) && !slices.ContainsFunc(hashes, filter.mayHold) {
				lacking = append(lacking, group)
			}
		}
	}
	// With another number of filters, there is no telling which belongs to which row group.
	if in.at < len(in.data) || in.next < in.extent.Length {
		in.fail(corrupt("there are more Bloom filters than row groups"))
	}
	if in.err != nil {
		return nil, in.err
	}
	return lacking, nil
}

// bloomFilter is the filter of one row group.
type bloomFilter struct {
	functions uint64
	bits      []byte
	words     []byte // the buffer for bits that are stored word by word
}

// parse reports whether the filter can be used. It keeps a reference to encoded.
func (f *bloomFilter) parse(encoded []byte) bool {
	const functions, words, bytes = 1, 2, 3
	f.functions, f.bits, f.words = 0, nil, f.words[:0]
	m := message{rest: encoded}
	for m.next() {
		switch {
		case m.number == functions:
			f.functions = m.value
		case m.number == bytes:
			f.bits = m.bytes
		case m.number == words && m.bytes == nil:
			f.words = binary.LittleEndian.AppendUint64(f.words, m.value)
		}
	}
	if f.bits == nil {
		f.bits = f.words
	}
	// A filter without a bit set may be one that the writer never filled, as C++ 1.6 does for binary.
	isFilled := slices.ContainsFunc(f.bits, func(b byte) bool { return b != 0 })
	return !m.broken && isFilled && len(f.bits)%8 == 0 && f.functions <= maxHashFunctions
}

func (f *bloomFilter) mayHold(hash uint64) bool {
	size := uint32(8 * len(f.bits))
	combined, step := int32(hash), int32(hash>>32)
	for range f.functions {
		combined += step
		bit := uint32(max(combined, ^combined)) % size
		if f.bits[bit/8]&(1<<(bit%8)) == 0 {
			return false
		}
	}
	return true
}
