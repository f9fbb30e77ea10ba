package orc

import (
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// maxIndexPrefetch keeps a stripe with many columns or with ORC's own Bloom filters from loading them all.
const maxIndexPrefetch = 4 << 20

func (s *Stripe) prefetchMetadata(footer, index storage.Range) error {
	prefetcher, ok := s.source.(storage.Prefetcher)
	if !ok {
		return nil
	}
	prefetcher.Release()
	if index.Length > maxIndexPrefetch {
		index.Length = 0
	}
	return prefetcher.Prefetch([]storage.Range{index, footer})
}

// Announce implements format.Stripe.
func (s *Stripe) Announce(readers []format.ColumnReader, groups []int) error {
	for _, reader := range readers {
		reader.(*ColumnReader).announced = groups
	}
	prefetcher, ok := s.source.(storage.Prefetcher)
	if !ok {
		return nil
	}
	var ranges []storage.Range
	for _, reader := range readers {
		for _, part := range reader.(*ColumnReader).parts {
			ranges = append(ranges, s.columns[part.id].streams[streamRowIndex])
		}
	}
	if err := prefetcher.Prefetch(ranges); err != nil {
		return err
	}
	ranges = ranges[:0]
	for _, reader := range readers {
		for _, part := range reader.(*ColumnReader).parts {
			index, err := s.rowIndex(part.id)
			if err != nil {
				return err
			}
			ranges = part.appendRanges(append(ranges, part.whole...), index, groups)
		}
	}
	return prefetcher.Prefetch(ranges)
}

// appendRanges appends the stored bytes that hold the given row groups. A range that proves
// too short costs another request, not a wrong answer.
func (p *part) appendRanges(ranges []storage.Range, index []indexEntry, groups []int) []storage.Range {
	if len(index) == 0 {
		for _, track := range p.tracks {
			ranges = append(ranges, track.in.extent)
		}
		return ranges
	}
	for _, group := range groups {
		starts := p.streamOffsets(index, group)
		for i, end := range p.streamOffsets(index, group+1) {
			in := p.tracks[i].in
			// The group's last run can reach past where the next group starts, into a further chunk.
			reach := plainChunk + leastRead
			if in.codec != codecNone {
				reach = 2*(in.blockSize+chunkHeader) + leastRead
			}
			end = min(end+int64(reach), in.extent.Length)
			if starts[i] < end {
				ranges = append(ranges, storage.Range{Offset: in.extent.Offset + starts[i], Length: end - starts[i]})
			}
		}
	}
	return ranges
}

// streamOffsets returns where a row group starts in each of the part's streams.
// Without a usable entry, as after the last group, that is the stream's end.
func (p *part) streamOffsets(index []indexEntry, group int) []int64 {
	offsets := make([]int64, len(p.tracks))
	var entry []uint64
	if group < len(index) {
		entry = index[group].appendPositions(nil)
	}
	usable := len(entry) == p.positionCount()
	for i, track := range p.tracks {
		offsets[i] = track.in.extent.Length
		if usable {
			offsets[i], entry = int64(min(entry[0], uint64(offsets[i]))), entry[track.positionCount():]
		}
	}
	return offsets
}
