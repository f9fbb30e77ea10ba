package hindex

import (
	"context"
	"maps"
	"slices"
	"sort"

	"github.com/minisql/minisql/internal/format"
)

// costOfSearch is that of one hash in one run, and costOfGroup that of each row group that is found.
const (
	costOfSearch = 700
	costOfGroup  = 4
)

// AddHashes is AddValues for the postings of a PostingBuilder.
func (p *Probe) AddHashes(ctx context.Context, keys []Key, budget int64, workers int) (finished bool, err error) {
	return p.addRuns(ctx, hashesOf(keys), groupsOf, budget, workers)
}

// AddConjunctions is AddHashes for the row groups that have all the keys of one.
func (p *Probe) AddConjunctions(ctx context.Context, sought []Conjunction, budget int64, workers int) (finished bool, err error) {
	meeting := func(postings []posting) []span { return groupsWithAny(sought, postings) }
	return p.addRuns(ctx, hashesOfAll(sought), meeting, budget, workers)
}

func (p *Probe) addRuns(ctx context.Context, hashes []uint64, kept func([]posting) []span, budget int64, workers int) (finished bool, err error) {
	return p.run(ctx, len(hashes), budget, func() error {
		heads := slices.Collect(maps.Keys(p.segments))
		if err := p.charge(int64(len(heads)*len(hashes)) * costOfSearch); err != nil {
			return err
		}
		found, err := p.index.postingsOf(ctx, heads, hashes, workers)
		if err != nil {
			return err
		}
		cost := 0
		for head, postings := range found {
			cost += len(postings) * costOfPassing
			for _, groups := range kept(postings) {
				cost += int(groups.count) * costOfGroup
				p.segments[head].keepSpan(p.index.recordsOf(head), groups)
			}
		}
		return p.charge(int64(cost))
	})
}

// keepSpan takes records in the order of their row groups.
func (s *segmentProbe) keepSpan(records []*File, groups span) {
	from, to := int(groups.first), int(groups.end())
	after := sort.Search(len(records), func(i int) bool { return records[i].firstGroup > from })
	for _, f := range records[max(after-1, 0):] {
		if f.firstGroup >= to {
			return
		}
		if s.probe.wants(f) {
			s.keepGroups(f, from-f.firstGroup, to-f.firstGroup)
		}
	}
}

// keepGroups keeps those of a file's row groups that lie from from to to-1, counted through its stripes.
func (s *segmentProbe) keepGroups(f *File, from, to int) {
	for stripe := 0; stripe < len(f.Stripes) && to > 0; stripe++ {
		count := format.Groups(f.Stripes[stripe].Rows, f.Stride)
		if ref := (stripeRef{f, stripe}); from < count && count > 0 {
			kept := s.groupsOf(ref)
			for group := max(from, 0); group < min(to, count); group++ {
				s.keep(ref, kept, group)
			}
		}
		from, to = from-count, to-count
	}
}
