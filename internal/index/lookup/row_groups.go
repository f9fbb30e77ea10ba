package lookup

import (
	"slices"

	"github.com/minisql/minisql/internal/data/prune"
)

// GroupSet has a flag for each row group of a stripe. The nil GroupSet has them all. It is never changed once made.
type GroupSet []bool

// Has reports whether a row group is in the set.
func (g GroupSet) Has(group int) bool { return g == nil || g[group] }

// IsEmpty reports whether none is.
func (g GroupSet) IsEmpty() bool { return g != nil && !slices.Contains(g, true) }

// Intersection returns the row groups that are in both sets.
func (g GroupSet) Intersection(other GroupSet) GroupSet {
	if g == nil {
		return other
	}
	both := slices.Clone(g)
	for group := range both {
		both[group] = both[group] && other.Has(group)
	}
	return both
}

// Groups returns the row groups of a stripe that may satisfy one of the conditions, if any may.
// file is a position in the table's files. It is safe for concurrent use.
func (l *Lookup) Groups(condition, file, stripe int) (groups GroupSet, anyMay bool) {
	return l.groupsMatching(l.predicates[condition], file, stripe)
}

func (l *Lookup) groupsMatching(p *prune.Predicate, file, stripe int) (groups GroupSet, anyMay bool) {
	switch {
	case p == nil:
		return nil, true
	case p.Op == prune.Or:
		return l.groupsMatchingAny(p.Terms, file, stripe)
	}
	for _, term := range p.Terms {
		more, may := l.groupsMatching(term, file, stripe)
		if !may {
			return nil, false
		}
		groups = groups.Intersection(more)
	}
	for _, a := range l.answers[p] {
		probe := a.probes[a.typeOf[file]]
		if probe == nil {
			continue
		}
		more := probe.Groups(a.records[file], stripe)
		if more == nil {
			return nil, false
		}
		groups = groups.Intersection(more)
	}
	return groups, !groups.IsEmpty()
}

func (l *Lookup) groupsMatchingAny(terms []*prune.Predicate, file, stripe int) (union GroupSet, anyMay bool) {
	for _, term := range terms {
		more, may := l.groupsMatching(term, file, stripe)
		switch {
		case !may:
			continue
		case more == nil:
			return nil, true
		case union == nil:
			union = make(GroupSet, len(more))
		}
		for group, member := range more {
			union[group] = union[group] || member
		}
	}
	return union, union != nil
}
