package parquet

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

// leafReader finds the rows of one leaf in the pages of its chunk.
type leafReader struct {
	pageSource
	leaf       *leaf
	room       *format.Room
	page       page
	dictionary dictionary
	locations  []location // from the offset index, once hasLooked
	hasLooked  bool

	row      int64 // the next to start; lost after a failure
	nextPage int64 // the offset of its header

	// Of the current read: the values that are not NULL, and the levels of all entries.
	// A leaf outside lists has no definitions while all its entries have a value.
	values                   *vector.Vector
	repetitions, definitions []int32
	entries                  int
	sparse                   bool

	codes   []int32
	scratch []byte
}

const lost = 1 << 62

func (r *leafReader) reset(s *stripe, c *chunk, l *leaf, room *format.Room) {
	r.stripe, r.chunk, r.leaf, r.room = s, c, l, room
	r.page.reset(s, l)
	r.dictionary.reset()
	r.locations, r.hasLooked = nil, false
	r.moveTo(location{offset: c.Offset})
}

func (r *leafReader) moveTo(start location) {
	r.row, r.nextPage = start.firstRow, start.offset
	r.page.left = 0
}

// begin starts a read whose values go to v.
func (r *leafReader) begin(v *vector.Vector, sparse bool) {
	r.values, r.sparse, r.entries = v, sparse, 0
	r.repetitions, r.definitions = r.repetitions[:0], r.definitions[:0]
}

// read adds n rows from first on to the current read.
func (r *leafReader) read(first int64, n int) error {
	err := r.seek(first)
	if err == nil {
		err = r.advance(n, r.readEntries)
	}
	return r.unlessFailed(err)
}

// approach loads what a read from the given row on will need first.
func (r *leafReader) approach(row int64) error {
	if row < r.row {
		return nil
	}
	err := r.seek(row)
	if err == nil && r.page.left == 0 {
		_, err = r.loadPage(r.row)
	}
	if err == nil && r.page.isCoded && r.page.left > 0 && len(r.page.codes.data) > 0 {
		err = r.dictionary.load(&r.pageSource, r.leaf)
	}
	return r.unlessFailed(err)
}

func (r *leafReader) unlessFailed(err error) error {
	if err != nil {
		r.row = lost
	}
	return err
}

func (r *leafReader) seek(row int64) error {
	if row == r.row {
		return nil
	}
	if row < r.row {
		r.moveTo(location{offset: r.chunk.Offset})
	}
	if row > r.row+int64(r.page.left) {
		if err := r.jumpTowards(row); err != nil {
			return err
		}
	}
	if r.leaf.maxRepetition == 0 && row >= r.row+int64(r.page.left) {
		r.row += int64(r.page.left)
		if _, err := r.loadPage(row); err != nil {
			return err
		}
	}
	return r.advance(int(row-r.row), r.page.skip)
}

// jumpTowards moves to the page of a row, if the chunk has an offset index.
func (r *leafReader) jumpTowards(row int64) error {
	if err := r.loadLocations(); err != nil {
		return err
	}
	if at := pageOf(r.locations, row); at >= 0 && r.locations[at].offset >= r.nextPage {
		r.moveTo(r.locations[at])
	}
	return nil
}

func (r *leafReader) loadLocations() (err error) {
	if !r.hasLooked {
		r.locations, err = r.stripe.locationsOf(r.chunk)
		r.hasLooked = err == nil
	}
	return err
}

// loadPage loads the next data page, and reports whether there is one. Outside lists an entry is
// a row, so the pages before the wanted row are passed by their headers.
func (r *leafReader) loadPage(wanted int64) (bool, error) {
	r.page.left = 0
	for r.nextPage < r.chunk.End() {
		offset := r.nextPage
		h, err := r.header(offset)
		if err != nil {
			return false, err
		}
		r.nextPage = h.stored.End()
		switch {
		case !h.isData() || h.entries == 0:
		case h.entries > r.chunk.entries || r.leaf.maxRepetition == 0 && !r.suitsRows(offset, h.entries):
			return false, corrupt("the page at byte %d does not have the rows that the footer states", offset)
		case r.leaf.maxRepetition == 0 && r.row+h.entries <= wanted:
			r.row += h.entries
		default:
			return true, r.page.load(&r.pageSource, &h)
		}
	}
	return false, nil
}

// suitsRows reports whether a page that starts at the current row can have n of them.
func (r *leafReader) suitsRows(offset, n int64) bool {
	end := r.row + n
	if at := pageOf(r.locations, r.row); at >= 0 {
		return r.locations[at].offset == offset && end == r.stripe.endOfPage(r.locations, at)
	}
	isLast := r.nextPage >= r.chunk.End()
	return end == r.stripe.info.Rows || end < r.stripe.info.Rows && !isLast
}

// advance calls use with the counts of the entries of the next rows, page by page.
// In a list, a row may go on in the next page.
func (r *leafReader) advance(rows int, use func(entries int) error) error {
	inList := r.leaf.maxRepetition > 0
	for isFirst := true; rows > 0 || inList && !isFirst && r.page.left == 0 && !r.pagesStartRows(); isFirst = false {
		if r.page.left == 0 {
			found, err := r.loadPage(r.row)
			if err != nil || !found && rows == 0 {
				return err
			}
			if !found {
				return corrupt("the column %q ends before its rows do", fault.Shorten(r.leaf.name))
			}
		}
		if inList && isFirst && r.page.repetitions[0] != 0 {
			return corrupt("a row of the column %q starts inside a list", fault.Shorten(r.leaf.name))
		}
		entries, started := r.page.entriesOf(rows)
		if err := use(entries); err != nil {
			return err
		}
		r.row += int64(started)
		rows -= started
	}
	return nil
}

// pagesStartRows reports whether no row spans pages, which an offset index promises.
func (r *leafReader) pagesStartRows() bool { return r.chunk.offsetIndex.Length > 0 }

func (r *leafReader) readEntries(n int) error {
	p, l := &r.page, r.leaf
	if l.maxRepetition > 0 {
		const bytesPerEntry = 16
		if !r.room.Take(bytesPerEntry * n) {
			return format.ErrNoRoom
		}
		if r.stripe.isPastElementLimit(r.entries + n) {
			return fault.New(fault.ErrLimit, "the lists of one row are over the limit of %d elements", maxElements)
		}
		r.repetitions = append(r.repetitions, p.repetitions[:n]...)
	}
	values, err := r.readDefinitions(n)
	if err != nil {
		return err
	}
	p.pass(n)
	r.entries += n
	if values == 0 {
		return nil
	}
	return r.readValues(values)
}

// readDefinitions returns how many of n entries have a value.
func (r *leafReader) readDefinitions(n int) (int, error) {
	full := r.leaf.maxDefinition
	if r.leaf.maxRepetition == 0 && len(r.definitions) == 0 && (full == 0 || r.page.definitions.skipIfAll(n, full)) {
		return n, nil
	}
	for len(r.definitions) < r.entries {
		r.definitions = append(r.definitions, full)
	}
	r.definitions = vector.Resize(r.definitions, r.entries+n)
	added := r.definitions[r.entries:]
	err := r.page.definitions.read(added)
	return countOf(added, full), err
}
