package hindex

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// chunk is a part of a head with the records of some neighbouring files. A lookup reads only those that its postings lead to.
type chunk struct {
	firstGroup, groups, files int
	offset, size              int // in the payload
}

func (f *File) groupCount() (groups int) {
	for _, stripe := range f.Stripes {
		groups += format.Groups(stripe.Rows, f.Stride)
	}
	return groups
}

// chunkEncoder stores each schema and binding once, and each record after its length, so that a reader can pass it by.
type chunkEncoder struct {
	texts   textTable
	records encoder
	body    encoder
	chunk
}

func (e *chunkEncoder) add(f *File) {
	e.body.data = e.body.data[:0]
	f.encodeIdentity(&e.body, &e.texts)
	e.body.text(f.Note)
	e.body.count(len(f.Stripes))
	for _, stripe := range f.Stripes {
		e.body.numbers(stripe.Offset, stripe.Length, stripe.Rows)
	}
	groups := f.groupCount()
	e.records.count(groups)
	e.records.text(string(e.body.data))
	e.files++
	e.groups += groups
}

// appendTo ends the chunk.
func (e *chunkEncoder) appendTo(out *encoder) chunk {
	start := len(out.data)
	out.texts(e.texts.all)
	out.data = append(out.data, e.records.data...)
	done := e.chunk
	done.size = len(out.data) - start
	*e = chunkEncoder{}
	return done
}

// decodeChunk returns the records of a chunk for whose row groups isWanted is true.
func decodeChunk(in *decoder, c chunk, isWanted func(span) bool) (records []*File) {
	texts, next := in.texts(), c.firstGroup
	for i := 0; i < c.files && !in.broken; i++ {
		groups, body := in.below(c.groups+1), in.text()
		if isWanted(span{uint32(next), uint32(groups)}) {
			f := &File{firstGroup: next}
			in.require(f.decodeRecord(body, texts) && f.groupCount() == groups)
			records = append(records, f)
		}
		next += groups
	}
	in.require(next == c.firstGroup+c.groups)
	return records
}

func (f *File) decodeRecord(body string, texts []string) (isSound bool) {
	in := &decoder{rest: body}
	f.decodeIdentity(in, texts, formatVersion)
	f.Note = in.text()
	f.Stripes = make([]format.StripeInfo, in.count())
	for i := range f.Stripes {
		stripe := &f.Stripes[i]
		stripe.Offset, stripe.Length, stripe.Rows = in.number(), in.number(), int64(in.below(math.MaxInt32+1))
	}
	return !in.broken && in.rest == ""
}

// recordsIn decodes one of a head's chunks.
func (s *segment) recordsIn(stored string, c chunk, isWanted func(span) bool) ([]*File, error) {
	in := &decoder{rest: stored}
	records := decodeChunk(in, c, isWanted)
	for _, f := range records {
		f.segment = s
	}
	return records, in.finish(s.path)
}

// loadRecords reads all of a head's records, if it is one and that has not been done.
func (s *segment) loadRecords(ctx context.Context, store storage.Store) error {
	if s.run == nil || s.run.records != nil {
		return nil
	}
	payload, err := s.payload(ctx, store)
	if err != nil {
		return err
	}
	records := []*File{}
	for _, c := range s.run.chunks {
		more, err := s.recordsIn(string(payload[c.offset:][:c.size]), c, func(span) bool { return true })
		if err != nil {
			return err
		}
		records = append(records, more...)
	}
	s.run.records = records
	return nil
}

// chunkCache has the chunks that lookups have read lately, by their numbers.
type chunkCache struct {
	mutex  sync.Mutex
	stored map[int]string
}

func (c *chunkCache) get(number int) (string, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	stored, found := c.stored[number]
	return stored, found
}

func (c *chunkCache) put(number int, stored string) {
	const mostChunks = 64
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.stored == nil || len(c.stored) == mostChunks {
		c.stored = map[int]string{}
	}
	c.stored[number] = stored
}

// overlaps reports whether any of some spans, which ascend and lie apart, shares a row group with another.
func overlaps(spans []span, other span) bool {
	at, _ := slices.BinarySearchFunc(spans, other.first, func(s span, first uint32) int { return cmp.Compare(s.end()-1, first) })
	return other.count > 0 && at < len(spans) && spans[at].first < other.end()
}

// recordsWith returns the records of the files with some row groups, in the order of those.
func (s *segment) recordsWith(ctx context.Context, store storage.Store, spans []span) (records []*File, err error) {
	var wanted, missing []int
	stored := map[int]string{}
	for number, c := range s.run.chunks {
		if !overlaps(spans, span{uint32(c.firstGroup), uint32(c.groups)}) {
			continue
		}
		wanted = append(wanted, number)
		cached, isCached := s.run.cache.get(number)
		stored[number] = cached
		if !isCached {
			missing = append(missing, number)
		}
	}
	if missing != nil {
		err = s.read(ctx, store, true, func(reader *blockReader) error { return s.readChunks(reader, missing, stored) })
	}
	for i := 0; i < len(wanted) && err == nil; i++ {
		var more []*File
		more, err = s.recordsIn(stored[wanted[i]], s.run.chunks[wanted[i]], func(groups span) bool { return overlaps(spans, groups) })
		records = append(records, more...)
	}
	return records, err
}

func (s *segment) readChunks(reader *blockReader, numbers []int, into map[int]string) error {
	var ranges []storage.Range
	for _, number := range numbers {
		ranges = append(ranges, s.blocksOf(s.run.chunks[number].offset, s.run.chunks[number].size))
	}
	if err := reader.prefetch(ranges); err != nil {
		return err
	}
	for _, number := range numbers {
		c := s.run.chunks[number]
		data, err := reader.read(c.offset, c.size)
		if err != nil {
			return err
		}
		into[number] = string(data[:c.size])
		s.run.cache.put(number, into[number])
	}
	return nil
}

// writeHead stores the head of a run whose parts are written. files are in the order of their row groups.
func (w *Writer) writeHead(ctx context.Context, pages *run, files []*File) (*segment, error) {
	r := &run{postings: pages.postings, hashes: pages.hashes, hasFailed: pages.hasFailed, parts: pages.parts}
	out, chunkBytes := newEncoder(runMagic), tuning.From(ctx).ChunkBytes
	var open chunkEncoder
	for i, f := range files {
		open.add(f)
		r.Stripes += len(f.Stripes)
		if len(open.records.data) >= chunkBytes || i == len(files)-1 {
			r.chunks = append(r.chunks, open.appendTo(out))
		}
	}
	encoded := r.encode(w.entry.recipe())
	payload := append(out.data, encoded...)
	payload = binary.LittleEndian.AppendUint32(payload, uint32(len(encoded)))
	head := w.store.newSegment(w.entry, newFileName(w.entry.generation, segmentSuffix), storedSize(len(payload)))
	head.encoded = encoded
	if err := head.decode(); err != nil {
		return nil, err
	}
	head.run.records = make([]*File, len(files))
	next := 0
	for i, f := range files {
		record := *f
		record.segment, record.firstGroup = head, next
		head.run.records[i] = &record
		next += f.groupCount()
	}
	return head, w.writeFile(ctx, head.path, sealBlocks(slices.Grow(payload, head.size-len(payload)), head.salt))
}
