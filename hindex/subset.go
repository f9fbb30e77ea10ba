package hindex

import (
	"context"
	"slices"

	"github.com/minisql/minisql/internal/base/work"
)

// subset is what an Index that Find has returned knows of its runs.
type subset struct {
	hashes   []uint64 // those that were searched for, ascending
	postings map[*segment][]posting
	records  map[*segment][]*File
}

// Find returns a copy of an index of runs whose Files are only those that may meet one of some conjunctions. It reads the records of
// no others, and a probe of the copy for their keys reads nothing. It returns nil if more than mostGroups row groups may.
func (ix *Index) Find(ctx context.Context, sought []Conjunction, mostGroups, workers int) (*Index, error) {
	found := &subset{hashes: hashesOfAll(sought), records: map[*segment][]*File{}}
	var err error
	found.postings, err = ix.search(ctx, ix.segments, found.hashes, workers)
	if err != nil {
		ix.flagDamage(ctx, err)
		return nil, err
	}
	var heads []*segment
	var groups [][]span
	for _, head := range ix.segments {
		spans := groupsWithAny(sought, found.postings[head])
		for _, s := range spans {
			mostGroups -= int(s.count)
		}
		if len(spans) > 0 {
			heads, groups = append(heads, head), append(groups, spans)
		}
	}
	if mostGroups < 0 {
		return nil, nil
	}
	records := make([][]*File, len(heads))
	err = work.Each(ctx, len(heads), workers, func(i int) (err error) {
		records[i], err = heads[i].recordsWith(ctx, ix.store.files, groups[i])
		return err
	})
	if err != nil {
		ix.flagDamage(ctx, err)
		return nil, err
	}
	for i, head := range heads {
		found.records[head] = records[i]
	}
	return &Index{Entry: ix.Entry, Files: wholeFiles(slices.Concat(records...)), store: ix.store, segments: ix.segments, subset: found}, nil
}

func (ix *Index) recordsOf(head *segment) []*File {
	if ix.subset != nil {
		return ix.subset.records[head]
	}
	return head.run.records
}

// postingsOf is search, but spares the hashes that Find has searched for.
func (ix *Index) postingsOf(ctx context.Context, heads []*segment, hashes []uint64, workers int) (map[*segment][]posting, error) {
	if ix.subset == nil {
		return ix.search(ctx, heads, hashes, workers)
	}
	known := []uint64{failedHash}
	var others []uint64
	for _, hash := range hashes {
		if _, isKnown := slices.BinarySearch(ix.subset.hashes, hash); isKnown {
			known = append(known, hash)
		} else {
			others = append(others, hash)
		}
	}
	found, err := ix.search(ctx, heads, others, workers)
	for _, head := range heads {
		all := ix.subset.postings[head]
		for _, hash := range known {
			from, _ := slices.BinarySearchFunc(all, hash, byHash)
			to, _ := slices.BinarySearchFunc(all, hash+1, byHash)
			found[head] = append(found[head], all[from:to]...)
		}
	}
	return found, err
}
