package hindex

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage"
)

const (
	// hashesAtOnce bounds the pages that a search holds of an object.
	hashesAtOnce = 256
	// widestFetch is in pages. Keys that are in very many row groups can widen a window past it, which is then searched by halves.
	widestFetch = 1024
)

// hashesOf returns the distinct hashes of some keys, ascending.
func hashesOf(keys []Key) []uint64 {
	hashes := make([]uint64, len(keys))
	for i, key := range keys {
		hashes[i] = key.runHash()
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

// partSearch is the hashes that fall to one part of a run, and their postings.
type partSearch struct {
	head   *segment
	part   runPart
	hashes []uint64
	found  []posting
}

// search returns, by its head, what each of some runs has of some hashes, which ascend. All their pages are asked for at once.
func (ix *Index) search(ctx context.Context, heads []*segment, hashes []uint64, workers int) (map[*segment][]posting, error) {
	var searches []*partSearch
	for _, head := range heads {
		wanted := hashes
		if head.run.hasFailed && len(hashes) > 0 && hashes[0] != failedHash {
			wanted = append([]uint64{failedHash}, hashes...)
		}
		for len(wanted) > 0 {
			parts := head.run.partsWith(wanted[0], wanted[0])
			n := 1
			for len(parts) == 1 && n < len(wanted) && wanted[n] <= parts[0].last {
				n++
			}
			for _, part := range parts {
				searches = append(searches, &partSearch{head: head, part: part, hashes: wanted[:n]})
			}
			wanted = wanted[n:]
		}
	}
	if !storage.TraitsOf(ix.store.dir).HighLatency {
		workers = min(workers, 1+len(hashes)/hashesAtOnce)
	}
	err := work.Each(ctx, len(searches), workers, func(i int) error {
		return searches[i].part.read(ctx, ix.store.files, true, searches[i].run)
	})
	found := map[*segment][]posting{}
	for _, s := range searches {
		found[s.head] = append(found[s.head], s.found...)
	}
	return found, err
}

func (s *partSearch) run(reader *blockReader) error {
	var decoded []posting
	for hashes := range slices.Chunk(s.hashes, hashesAtOnce) {
		if err := reader.prefetch(s.windowsOf(hashes)); err != nil {
			return err
		}
		for _, hash := range hashes {
			var err error
			decoded, err = s.find(reader, hash, decoded)
			if err != nil {
				return err
			}
		}
		reader.release()
	}
	return nil
}

func (s *partSearch) windowsOf(hashes []uint64) (ranges []storage.Range) {
	for _, hash := range hashes {
		if from, to := s.part.window(hash, hash); to-from <= widestFetch {
			ranges = append(ranges, storage.Range{Offset: int64(from) * blockSize, Length: int64(to-from) * blockSize})
		}
	}
	return ranges
}

// find adds the postings of a hash to those that were found. decoded is only a buffer.
func (s *partSearch) find(reader *blockReader, hash uint64, decoded []posting) (_ []posting, err error) {
	from, to := s.part.window(hash, hash)
	readPage := func(number int) (page []byte) {
		if err == nil {
			page, err = reader.read(number*blockPayload, blockPayload)
		}
		return page
	}
	startsLater := func(i int) bool {
		page := readPage(from + 1 + i)
		return err != nil || firstHashOf(page) >= hash
	}
	for number := from + sort.Search(to-from-1, startsLater); number < to; number++ {
		page := readPage(number)
		if err != nil || firstHashOf(page) > hash {
			break
		}
		var isSound bool
		decoded, isSound = appendPostings(decoded[:0], page, s.head.run.Groups, hash)
		if !isSound {
			return nil, s.part.unparsable()
		}
		first, _ := slices.BinarySearchFunc(decoded, hash, byHash)
		s.found = append(s.found, decoded[first:]...)
	}
	return decoded, err
}

func byHash(p posting, hash uint64) int { return cmp.Compare(p.hash, hash) }

// groupsOf returns the row groups of some postings as spans that ascend and lie apart.
func groupsOf(postings []posting) []span {
	spans := make([]span, len(postings))
	for i, p := range postings {
		spans[i] = p.span
	}
	return joined(spans)
}

// joined sorts some spans, and merges those that touch.
func joined(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	merged := spans[:0]
	for _, s := range spans {
		if n := len(merged); n > 0 && s.first <= merged[n-1].end() {
			merged[n-1].count = max(merged[n-1].end(), s.end()) - merged[n-1].first
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}
