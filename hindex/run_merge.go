package hindex

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/storage"
)

// Sorting and merging are one job, since hashes are uniform. The range of all hashes is cut into buckets that fit
// into the processor's cache. Each gets its entries from all sources, is sorted, and is encoded.
// A task takes as many buckets as make a part, and tasks run side by side.

const (
	// Each worker holds a part, and in a merge of stored runs the pages that make it as well. So these bound the memory.
	mostSortWorkers, mostMergeWorkers = 4, 2
	bucketEntries                     = 1 << 15
	leastPartBytes                    = 4 * blockSize
)

// writePages stores the postings of some sources, which are all held or all stored, as the parts of a run with some row groups.
func (w *Writer) writePages(ctx context.Context, groups int, sources []postingSource) (*run, error) {
	postings, bytes := int64(0), 0
	for _, source := range sources {
		morePostings, moreBytes := source.measure()
		postings += morePostings
		bytes += moreBytes
	}
	m := &merge{writer: w, groups: groups, sources: sources, bucketShift: hashBits - bucketBits}
	mostWorkers := mostSortWorkers
	if len(sources) > 0 {
		if _, isStored := sources[0].(storedPostings); isStored {
			m.bucketShift = uint(hashBits - max(bucketBits, bits.Len64(uint64(postings/bucketEntries))))
			mostWorkers = mostMergeWorkers
		}
	}
	m.partBytes = max(tuning.From(ctx).MaxSegmentBytes/2, leastPartBytes)
	workers := max(1, min(w.Workers, mostWorkers, int(postings/(16*bucketEntries))))
	buckets := 1 << (hashBits - m.bucketShift)
	tasks := min(buckets, workers*(1+bytes/(workers*m.partBytes)))
	m.taskBytes = bytes / tasks
	written := make([]*run, tasks)
	idle := make(chan *mergeBuffers, workers)
	for range workers {
		idle <- new(mergeBuffers)
	}
	err := work.Each(ctx, tasks, workers, func(task int) (err error) {
		buffers := <-idle
		defer func() { idle <- buffers }()
		written[task], err = m.writeBuckets(ctx, buffers, uint64(task*buckets/tasks), uint64((task+1)*buckets/tasks))
		return err
	})
	if err != nil {
		return nil, err
	}
	whole := &run{Totals: Totals{Groups: groups}}
	for _, r := range written {
		whole.parts = append(whole.parts, r.parts...)
		whole.postings += r.postings
		whole.hashes += r.hashes
	}
	return whole, nil
}

type merge struct {
	writer  *Writer
	groups  int
	sources []postingSource
	// bucketShift takes a hash to its bucket.
	bucketShift          uint
	partBytes, taskBytes int
}

// mergeBuffers go from task to task. As garbage they would double a build's memory.
type mergeBuffers struct {
	read, written []byte
	entries       []uint64
	sorter        entrySorter
}

// roomy returns a buffer of some size, with so much to spare that the next task's will fit too.
func roomy(buffer []byte, size int) []byte {
	if size > cap(buffer) {
		buffer = make([]byte, size+size/16)
	}
	return buffer[:size]
}

func (m *merge) openSources(ctx context.Context, buffers *mergeBuffers, low, high uint64) ([]postingCursor, error) {
	store, starts := m.writer.store, make([]int, len(m.sources)+1)
	for i, source := range m.sources {
		starts[i+1] = starts[i] + source.bufferSize(low, high) + wordSlack
	}
	buffers.read = roomy(buffers.read, starts[len(m.sources)])
	cursors := make([]postingCursor, len(m.sources))
	return cursors, work.Each(ctx, len(cursors), storage.Workers(store.dir, 1), func(i int) (err error) {
		cursors[i], err = m.sources[i].open(ctx, store.files, low, high, buffers.read[starts[i]:starts[i+1]])
		return err
	})
}

// writeBuckets writes the buckets from to to-1.
func (m *merge) writeBuckets(ctx context.Context, buffers *mergeBuffers, from, to uint64) (*run, error) {
	low := from << m.bucketShift
	cursors, err := m.openSources(ctx, buffers, low, to<<m.bucketShift-1)
	if err != nil {
		return nil, err
	}
	written := new(run)
	buffers.written = roomy(buffers.written, m.taskBytes+m.taskBytes/16)
	encoder := &pageEncoder{groups: m.groups, width: groupBits(m.groups), blocks: buffers.written[:0]}
	for bucket := from; bucket < to; bucket++ {
		first, end := bucket<<m.bucketShift, (bucket+1)<<m.bucketShift
		buffers.entries = buffers.entries[:0]
		for _, cursor := range cursors {
			buffers.entries, err = cursor.appendUpTo(buffers.entries, end-1)
			if err != nil {
				return nil, err
			}
		}
		sorted := slices.Compact(buffers.sorter.sort(buffers.entries, m.bucketShift))
		written.postings += int64(len(sorted))
		written.hashes += countHashes(sorted)
		encoder.rice = riceParameter(end-low, int(max(written.hashes, 1)))
		encoder.addEntries(sorted, first)
		if len(encoder.blocks) >= 2*m.partBytes || len(encoder.blocks) > 0 && bucket == to-1 {
			pages := m.writer.store.newPages(m.writer.entry)
			part, stored := encoder.finish(pages)
			written.parts = append(written.parts, part)
			err = m.writer.writeFile(ctx, pages.path, stored)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
	}
	return written, nil
}

func countHashes(sorted []uint64) int64 {
	count := int64(min(len(sorted), 1))
	for i := 1; i < len(sorted); i++ {
		count += types.Bool((sorted[i]^sorted[i-1])>>entryGroupBits != 0)
	}
	return count
}

// addEntries takes the sorted and distinct entries of the bucket that begins with a hash.
func (e *pageEncoder) addEntries(entries []uint64, first uint64) {
	high := first &^ (1<<(64-entryGroupBits) - 1)
	for i := 0; i < len(entries); i++ {
		entry := entries[i]
		hash := high | entry>>entryGroupBits
		if i > 0 && hash == e.hash {
			e.addAnother(uint32(entry))
			continue
		}
		if len(e.list) > 0 {
			e.endList()
		}
		e.add(hash, uint32(entry))
		i += e.addWhileUsual(entries[i+1:], high)
	}
	if len(e.list) > 0 {
		e.endList()
	}
}

// entrySorter puts each entry near its place by the high bits of its hash, which leaves little for an insertion sort.
type entrySorter struct {
	next   []uint32
	sorted []uint64
}

// sort takes entries whose hashes differ only in some low bits. The result is valid until the next call.
func (s *entrySorter) sort(entries []uint64, hashBitsLeft uint) []uint64 {
	const mostSlotBits, mostInserted = 16, 32
	slotBits := min(uint(bits.Len(uint(len(entries)))), mostSlotBits, hashBitsLeft)
	shift, mask := (entryGroupBits+hashBitsLeft-slotBits)&63, uint64(1)<<slotBits-1
	s.next, s.sorted = vector.Resize(s.next, 1<<slotBits), vector.Resize(s.sorted, len(entries))
	next, sorted := s.next, s.sorted
	clear(next)
	for _, entry := range entries {
		next[entry>>shift&mask]++
	}
	var crowded []span
	start := uint32(0)
	for slot, count := range next {
		if count > mostInserted {
			crowded = append(crowded, span{start, count})
		}
		next[slot] = start
		start += count
	}
	for _, entry := range entries {
		at := &next[entry>>shift&mask]
		sorted[*at] = entry
		*at++
	}
	for _, slot := range crowded {
		slices.Sort(sorted[slot.first:slot.end()])
	}
	for i := 1; i < len(sorted); i++ {
		entry, at := sorted[i], i
		for ; at > 0 && sorted[at-1] > entry; at-- {
			sorted[at] = sorted[at-1]
		}
		sorted[at] = entry
	}
	return sorted
}
