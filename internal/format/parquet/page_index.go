package parquet

import (
	"sort"

	"github.com/parquet-go/parquet-go/encoding/thrift"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// location is an entry of an offset index.
type location struct{ offset, firstRow int64 }

// pageOf returns which of the pages holds a row, or -1 if there are none.
func pageOf(pages []location, row int64) int {
	return sort.Search(len(pages), func(i int) bool { return pages[i].firstRow > row }) - 1
}

func (s *stripe) endOfPage(pages []location, page int) int64 {
	if page+1 < len(pages) {
		return pages[page+1].firstRow
	}
	return s.info.Rows
}

// readIndex returns nil for an index that is absent or cannot be in the file.
func (s *stripe) readIndex(at storage.Range) (*message, error) {
	if !s.tail.holds(at) || at.Length > maxFooterSize {
		return nil, nil
	}
	data := make([]byte, at.Length)
	return newMessage(data, thrift.STRUCT), s.source.ReadAt(data, at.Offset)
}

// locationsOf reads a chunk's offset index. One that cannot be right is as good as none.
func (s *stripe) locationsOf(c *chunk) (pages []location, err error) {
	m, err := s.readIndex(c.offsetIndex)
	if m == nil || err != nil {
		return nil, err
	}
	last := location{c.Offset - 1, -1}
	for field := range m.fields() {
		if field != 1 {
			continue
		}
		for range m.elements() {
			page := parseLocation(m)
			if page.offset <= last.offset || page.offset >= c.End() || page.firstRow <= last.firstRow || page.firstRow >= s.info.Rows {
				return nil, nil
			}
			pages, last = append(pages, page), page
		}
	}
	if m.err != nil || len(pages) == 0 || pages[0].firstRow != 0 {
		return nil, nil //nolint:nilerr // The pages are found by their headers instead.
	}
	return pages, nil
}

func parseLocation(m *message) (page location) {
	for field := range m.fields() {
		switch field {
		case 1:
			page.offset = m.int()
		case 3:
			page.firstRow = m.int()
		}
	}
	return page
}

// pageBounds is what is known of a column in a stripe, and in each page if it has a column index.
type pageBounds struct {
	whole  prune.Bounds
	pages  []location
	bounds []prune.Bounds
}

// GroupBounds implements format.Stripe.
func (s *stripe) GroupBounds(group int, c *format.Column) (prune.Bounds, error) {
	known := s.bounds[c.ID]
	if known == nil {
		var err error
		if known, err = s.readPageBounds(c); err != nil {
			return prune.Bounds{}, err
		}
		if s.bounds == nil {
			s.bounds = map[int]*pageBounds{}
		}
		s.bounds[c.ID] = known
	}
	if known.pages == nil {
		return known.whole, nil
	}
	from, to := format.GroupRows(s.info.Rows, stride, group)
	return union(known.bounds[pageOf(known.pages, from) : pageOf(known.pages, to-1)+1]), nil
}

func (s *stripe) readPageBounds(c *format.Column) (*pageBounds, error) {
	known := &pageBounds{whole: s.tail.StripeBounds(s.number, c)}
	reader := s.tail.statisticsOf(s.number, c)
	if reader == nil || s.info.Rows <= stride {
		return known, nil
	}
	chunk := &s.chunks[reader.number]
	m, err := s.readIndex(chunk.columnIndex)
	if m == nil || err != nil {
		return known, err
	}
	pages, err := s.locationsOf(chunk)
	if err != nil {
		return nil, err
	}
	reader.isOrdered = reader.hasOrderedPages
	all := parseColumnIndex(m, len(pages))
	for i, page := range all {
		known.bounds = append(known.bounds, reader.bounds(page, s.endOfPage(pages, i)-pages[i].firstRow))
	}
	if len(all) > 0 {
		known.pages = pages
	}
	return known, nil
}

// parseColumnIndex returns nil unless the index has an entry for each page.
func parseColumnIndex(m *message, pages int) []statistics {
	const nullPages, minima, maxima, nullCounts = 1, 2, 3, 5
	all := make([]statistics, pages)
	onlyNulls := make([]bool, pages)
	for i := range all {
		all[i].nulls = -1
	}
	for field := range m.fields() {
		if field > maxima && field != nullCounts {
			continue
		}
		count := 0
		for i := range m.elements() {
			if i >= pages {
				return nil
			}
			count++
			switch field {
			case nullPages:
				onlyNulls[i] = m.bool()
			case minima:
				all[i].min = m.bytes()
			case maxima:
				all[i].max = m.bytes()
			case nullCounts:
				all[i].nulls = m.int()
			}
		}
		if count != pages || m.err != nil {
			return nil
		}
	}
	for i := range all {
		if onlyNulls[i] {
			all[i].min, all[i].max = nil, nil
		}
		if onlyNulls[i] && all[i].nulls == 0 {
			return nil
		}
	}
	return all
}
