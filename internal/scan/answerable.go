package scan

import (
	"slices"

	"github.com/minisql/minisql/internal/data/prune"
)

// maxBranches is the number of branches of an OR past which each keeps just one test, so that their keys merge into few lists.
const maxBranches = 32

// withFewLists merges the tests of each OR that go to one index.
func withFewLists(p *prune.Predicate) *prune.Predicate {
	switch {
	case p == nil || p.Op == prune.In:
		return p
	case p.Op == prune.And:
		return prune.Join(p.Op, p.Terms, withFewLists)
	}
	return mergeLists(prune.Join(p.Op, p.Terms, func(term *prune.Predicate) *prune.Predicate {
		branch := withFewLists(term)
		if branch.Op == prune.And && len(p.Terms) > maxBranches {
			return branch.Terms[0]
		}
		return branch
	}))
}

// mergeLists joins the branches of an OR that test one column. Their values are no longer in order.
func mergeLists(p *prune.Predicate) *prune.Predicate {
	if p == nil || p.Op != prune.Or {
		return p
	}
	merged := &prune.Predicate{Op: prune.Or}
	for _, term := range p.Terms {
		at := slices.IndexFunc(merged.Terms, func(other *prune.Predicate) bool {
			return term.Op == prune.In && other.Op == prune.In && term.Column == other.Column && term.Type.Equal(other.Type)
		})
		if at >= 0 {
			merged.Terms[at].Values = append(merged.Terms[at].Values, term.Values...)
		} else {
			own := *term
			own.Values = slices.Clip(own.Values)
			merged.Terms = append(merged.Terms, &own)
		}
	}
	return merged
}

// groupSet has a flag for each row group of a stripe. The nil groupSet has them all. It is never changed once made.
type groupSet []bool

func (g groupSet) has(group int) bool { return g == nil || g[group] }

func (g groupSet) isEmpty() bool { return g != nil && !slices.Contains(g, true) }

func (g groupSet) intersection(other groupSet) groupSet {
	if g == nil {
		return other
	}
	both := slices.Clone(g)
	for group := range both {
		both[group] = both[group] && other.has(group)
	}
	return both
}

// groupsMatching returns the row groups of a stripe that may satisfy p, if any may.
// file is a position in the table's files.
func (l *lookup) groupsMatching(p *prune.Predicate, file, stripe int) (groups groupSet, anyMay bool) {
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
		groups = groups.intersection(more)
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
		groups = groups.intersection(more)
	}
	return groups, !groups.isEmpty()
}

func (l *lookup) groupsMatchingAny(terms []*prune.Predicate, file, stripe int) (union groupSet, anyMay bool) {
	for _, term := range terms {
		more, may := l.groupsMatching(term, file, stripe)
		switch {
		case !may:
			continue
		case more == nil:
			return nil, true
		case union == nil:
			union = make(groupSet, len(more))
		}
		for group, member := range more {
			union[group] = union[group] || member
		}
	}
	return union, union != nil
}
