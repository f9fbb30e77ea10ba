package hindex

import (
	"cmp"
	"slices"
)

// Conjunction is one or more keys of which a row group must have all.
type Conjunction []Key

func hashesOfAll(sought []Conjunction) []uint64 { return hashesOf(slices.Concat(sought...)) }

// groupsWithAny returns the row groups of a run that meet one of some conjunctions, or whose keys are not known.
// It takes the run's postings of their keys, and sorts them.
func groupsWithAny(sought []Conjunction, postings []posting) []span {
	slices.SortFunc(postings, func(a, b posting) int { return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.first, b.first)) })
	// A common word is in many conjunctions.
	known := map[uint64][]span{}
	groupsOfHash := func(hash uint64) []span {
		from, isThere := slices.BinarySearchFunc(postings, hash, byHash)
		if isThere && known[hash] == nil {
			to, _ := slices.BinarySearchFunc(postings, hash+1, byHash)
			known[hash] = groupsOf(postings[from:to])
		}
		return known[hash]
	}
	found := slices.Clone(groupsOfHash(failedHash))
	for _, keys := range sought {
		groups := groupsOfHash(keys[0].runHash())
		for _, key := range keys[1:] {
			groups = intersection(groups, groupsOfHash(key.runHash()))
		}
		found = append(found, groups...)
	}
	return joined(found)
}

// intersection takes and returns spans that ascend and lie apart. It is quick if a has few.
func intersection(a, b []span) (both []span) {
	for _, ours := range a {
		passed, _ := slices.BinarySearchFunc(b, ours.first, func(s span, first uint32) int { return cmp.Compare(s.end()-1, first) })
		b = b[passed:]
		for _, theirs := range b {
			if theirs.first >= ours.end() {
				break
			}
			first := max(ours.first, theirs.first)
			both = append(both, span{first: first, count: min(ours.end(), theirs.end()) - first})
		}
	}
	return both
}
