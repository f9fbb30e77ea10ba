package parquet

import (
	"slices"
	"sync/atomic"

	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// stripe implements format.Stripe for a row group.
type stripe struct {
	tail   *tail
	schema *schema
	source format.File
	number int
	info   format.StripeInfo
	chunks []chunk
	held   atomic.Int64 // see charge

	bounds map[int]*pageBounds // by the ID of a column
	// readers keeps buffers from stripe to stripe. The first inUse are this stripe's.
	readers []*leafReader
	inUse   int
	// searched are those of them that have only looked at their dictionary, and belong to no column yet.
	searched []*leafReader
}

// OpenStripe implements format.Contents.
func (t *tail) OpenStripe(source format.File, number int, done format.Stripe) (format.Stripe, error) {
	s := &stripe{tail: t, source: source, number: number, info: t.infos[number], chunks: t.stripes[number].chunks}
	if previous, isOurs := done.(*stripe); isOurs {
		s.readers = previous.readers
	}
	if prefetcher, ok := source.(storage.Prefetcher); ok {
		prefetcher.Release()
	}
	var err error
	s.schema, err = t.schema()
	return s, err
}

// Reader implements format.Stripe.
func (s *stripe) Reader(c *format.Column, room *format.Room) (format.ColumnReader, error) {
	n := s.schema.nodes[c.ID]
	switch {
	case n.Unreadable != nil:
		return nil, n.Unreadable
	case n.Encrypted:
		return nil, unsupported("an encrypted column")
	case n.firstLeaf == n.endLeaf:
		return nil, unsupported("a Parquet file with no columns")
	}
	r := &columnReader{root: n}
	for number := n.firstLeaf; number < n.endLeaf; number++ {
		r.leaves = append(r.leaves, s.leafReader(number, room))
	}
	return r, nil
}

func (s *stripe) leafReader(number int, room *format.Room) *leafReader {
	c := &s.chunks[number]
	if at := slices.IndexFunc(s.searched, func(r *leafReader) bool { return r.chunk == c }); at >= 0 {
		r := s.searched[at]
		s.searched = slices.Delete(s.searched, at, at+1)
		r.room = room
		return r
	}
	if s.inUse == len(s.readers) {
		s.readers = append(s.readers, new(leafReader))
	}
	r := s.readers[s.inUse]
	s.inUse++
	r.reset(s, c, s.schema.leaves[number], room)
	return r
}

// isPastElementLimit ties memory to the stored size, since a run lets a few bytes stand for gigabytes.
func (s *stripe) isPastElementLimit(entries int) bool {
	return int64(entries) > maxElements+4*s.info.Length
}

// Announce implements format.Stripe.
func (s *stripe) Announce(readers []format.ColumnReader, groups []int) error {
	prefetcher, ok := s.source.(storage.Prefetcher)
	if !ok {
		return nil
	}
	var leaves []*leafReader
	for _, reader := range readers {
		leaves = append(leaves, reader.(*columnReader).leaves...)
	}
	if len(groups) < format.Groups(s.info.Rows, stride) {
		if err := s.loadLocations(prefetcher, leaves); err != nil {
			return err
		}
	}
	var ranges []storage.Range
	for _, l := range leaves {
		ranges = s.appendRanges(ranges, l, groups)
	}
	return prefetcher.Prefetch(ranges)
}

func (s *stripe) loadLocations(prefetcher storage.Prefetcher, leaves []*leafReader) error {
	var indexes []storage.Range
	for _, l := range leaves {
		if s.tail.holds(l.chunk.offsetIndex) {
			indexes = append(indexes, l.chunk.offsetIndex)
		}
	}
	if err := prefetcher.Prefetch(indexes); err != nil {
		return err
	}
	for _, l := range leaves {
		if err := l.loadLocations(); err != nil {
			return err
		}
	}
	return nil
}

// appendRanges appends the dictionary and the pages of some row groups. Without an offset index
// that is the whole chunk, since one request costs less than one for each header.
func (s *stripe) appendRanges(ranges []storage.Range, l *leafReader, groups []int) []storage.Range {
	span := func(from, to int64) storage.Range {
		return storage.Range{Offset: from, Length: min(to+firstHeaderGuess, s.tail.footerStart) - from}
	}
	pages := l.locations
	if len(pages) == 0 {
		return append(ranges, span(l.chunk.Offset, l.chunk.End()))
	}
	ranges = append(ranges, span(l.chunk.Offset, pages[0].offset))
	for _, group := range groups {
		from, to := format.GroupRows(s.info.Rows, stride, group)
		end := l.chunk.End()
		if after := pageOf(pages, to-1) + 1; after < len(pages) {
			end = pages[after].offset
		}
		ranges = append(ranges, span(pages[pageOf(pages, from)].offset, end))
	}
	return ranges
}
