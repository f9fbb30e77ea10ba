package orc

import (
	"sync"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

type streamKind uint64

const (
	streamPresent streamKind = iota
	streamData
	streamLength
	streamDictionary
	_ // dictionary counts, unused since Hive 0.11
	streamSecondary
	streamRowIndex
	streamFilters
	streamFiltersUTF8
	streamKinds
)

// stripeColumn is what a stripe's footer says of one column.
type stripeColumn struct {
	streams         [streamKinds]storage.Range // a missing stream is the zero Range
	dictionary, v2  bool
	unknownEncoding bool
	unknownFilters  bool
	dictionarySize  int64

	// The row index is loaded by the first reader that seeks.
	indexOnce sync.Once
	index     []indexEntry
	indexErr  error
}

type indexEntry struct{ encoded, statistics []byte }

// Stripe reads one stripe at a time, and keeps its buffers from one to the next.
// It is for one goroutine, but each of its column readers may be read by another.
// The zero value is ready for Open.
type Stripe struct {
	source format.File
	tail   *Tail
	info   StripeInfo

	zoneName string
	columns  []stripeColumn

	// Decoders are lent to the column readers of the open stripe.
	streams  lender[stream]
	integers lender[intDecoder]
}

// lender hands out the same objects again after each reset.
type lender[T any] struct {
	all  []*T
	lent int
}

func (l *lender[T]) get() *T {
	if l.lent == len(l.all) {
		l.all = append(l.all, new(T))
	}
	l.lent++
	return l.all[l.lent-1]
}

// Open reads the footer of a stripe. The readers of the stripe before must not be used again.
func (s *Stripe) Open(source format.File, tail *Tail, number int) error {
	s.source, s.tail, s.info = source, tail, tail.Stripes[number]
	s.streams.lent, s.integers.lent, s.columns, s.zoneName = 0, 0, s.columns[:0], ""
	sections := tail.sections[number]
	body := storage.Range{Offset: s.info.Offset, Length: sections.index + sections.data}
	footer := storage.Range{Offset: body.End(), Length: s.info.Length - body.Length}
	if err := s.prefetchMetadata(footer, storage.Range{Offset: body.Offset, Length: sections.index}); err != nil {
		return err
	}
	encoded, err := s.readMetadata(footer)
	if err != nil {
		return err
	}
	return s.parseFooter(encoded, body)
}

var metadataStreams = sync.Pool{New: func() any { return new(stream) }}

// metadataStream returns one of metadataStreams, so that several readers can load their row indexes at once.
func (s *Stripe) metadataStream(extent storage.Range) *stream {
	metadata := metadataStreams.Get().(*stream)
	metadata.reset(s.source, s.tail.compression, extent)
	return metadata
}

func (s *Stripe) readMetadata(extent storage.Range) ([]byte, error) {
	metadata := s.metadataStream(extent)
	defer metadataStreams.Put(metadata)
	return metadata.readAll()
}

const stripeFooterZone = 3

func (s *Stripe) parseFooter(encoded []byte, body storage.Range) error {
	const streams, encodings = 1, 2
	m := message{rest: encoded}
	for m.next() && len(s.columns) <= maxColumns {
		switch m.number {
		case encodings:
			kind, size, filterEncoding := firstFields(&m)
			s.columns = append(s.columns, stripeColumn{
				dictionary: kind&1 != 0, v2: kind&2 != 0, unknownEncoding: kind > 3, dictionarySize: size,
				unknownFilters: filterEncoding > 1,
			})
		case stripeFooterZone:
			s.zoneName = string(m.bytes)
		}
	}
	if err := m.done("stripe footer"); err != nil {
		return err
	}
	offset := body.Offset
	for m = (message{rest: encoded}); m.next(); {
		if m.number != streams {
			continue
		}
		kind, column, length := firstFields(&m)
		if streamKind(kind) < streamKinds && column < int64(len(s.columns)) {
			s.columns[column].streams[kind] = storage.Range{Offset: offset, Length: length}
		}
		offset += length
		if offset > body.End() {
			return corrupt("a stream lies outside its stripe")
		}
	}
	return m.done("stripe footer")
}

// firstFields returns the numbers in fields 1 to 3 of the message in outer's current field.
func firstFields(outer *message) (first, second, third int64) {
	var fields [4]int64
	m := message{rest: outer.bytes}
	for m.next() {
		if int(m.number) < len(fields) {
			fields[m.number] = m.size()
		}
	}
	outer.broken = outer.broken || m.broken
	return fields[1], fields[2], fields[3]
}

// Groups returns the number of row groups.
func (s *Stripe) Groups() int { return format.Groups(s.info.Rows, s.tail.Stride) }

// GroupRows returns the first row of a row group, and the row after its last.
func (s *Stripe) GroupRows(group int) (from, to int64) {
	return format.GroupRows(s.info.Rows, s.tail.Stride, group)
}

// rowIndex returns a column's entry for each row group, or nothing if it has no row index.
func (s *Stripe) rowIndex(id int) ([]indexEntry, error) {
	if id >= len(s.columns) {
		return nil, corrupt("a stripe footer lacks column %d", id)
	}
	if s.tail.Stride == 0 {
		return nil, nil
	}
	c := &s.columns[id]
	c.indexOnce.Do(func() { c.index, c.indexErr = s.readRowIndex(c.streams[streamRowIndex]) })
	return c.index, c.indexErr
}

func (s *Stripe) readRowIndex(extent storage.Range) ([]indexEntry, error) {
	encoded, err := s.readMetadata(extent)
	if err != nil {
		return nil, err
	}
	groups := s.Groups()
	index := make([]indexEntry, 0, min(groups, len(encoded), 1024))
	m := message{rest: encoded}
	for len(index) <= groups && m.next() {
		index = append(index, indexEntry{m.bytes, nth(m.bytes, 2, 0)})
	}
	if len(index) != groups {
		index = nil
	}
	return index, m.done("row index")
}

func (e indexEntry) appendPositions(buffer []uint64) []uint64 {
	for m := (message{rest: e.encoded}); m.next(); {
		if m.number == 1 {
			buffer = m.appendRepeated(buffer)
		}
	}
	return buffer
}

// GroupBounds returns what the statistics say of a column in one row group.
func (s *Stripe) GroupBounds(group int, c *Column) (prune.Bounds, error) {
	index, err := s.rowIndex(c.ID)
	if len(index) == 0 || err != nil {
		return prune.Bounds{}, err
	}
	from, to := s.GroupRows(group)
	return s.tail.bounds(c, index[group].statistics, to-from, func() string { return s.zoneName }), nil
}
