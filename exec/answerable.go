package exec

import (
	"slices"

	"github.com/minisql/minisql/internal/prune"
)

// maxBranches is the number of branches of an OR past which each keeps just one test, so that their keys merge into few lists.
const maxBranches = 32

// answerable reduces a predicate to its tests for equality on indexed columns.
func (l *lookup) answerable(p *prune.Predicate) *prune.Predicate {
	switch {
	case p == nil:
		return nil
	case p.Op == prune.And:
		return prune.Join(p.Op, p.Terms, l.answerable)
	case p.Op == prune.Or:
		return mergeLists(prune.Join(p.Op, p.Terms, func(term *prune.Predicate) *prune.Predicate {
			if term = l.answerable(term); term != nil && term.Op == prune.And && len(p.Terms) > maxBranches {
				return term.Terms[0]
			}
			return term
		}))
	case p.Op == prune.In && slices.ContainsFunc(l.indexes, func(use *indexUse) bool { return use.column == p.Column }):
		return p
	default:
		return nil
	}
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

// groups returns the row groups of a stripe that may satisfy p. They are nil if all may.
func (l *lookup) groups(p *prune.Predicate, file, stripe int) (groups []bool, anyMay bool) {
	if p == nil {
		return nil, true
	}
	if p.Op == prune.Or {
		for _, term := range p.Terms {
			more, may := l.groups(term, file, stripe)
			if may && more == nil {
				return nil, true
			} else if may {
				groups = combine(groups, more, true)
			}
		}
		return groups, groups != nil
	}
	for _, term := range p.Terms {
		more, may := l.groups(term, file, stripe)
		if !may {
			return nil, false
		}
		groups = combine(groups, more, false)
	}
	for _, a := range l.answers[p] {
		if probe := a.probes[a.typeOf[file]]; probe != nil {
			more := probe.Groups(a.records[file], stripe)
			if more == nil {
				return nil, false
			}
			groups = combine(groups, more, false)
		}
	}
	return groups, groups == nil || slices.Contains(groups, true)
}

// combine returns the union or the intersection of two sets of row groups, or the one that is not nil.
func combine(a, b []bool, union bool) []bool {
	if a == nil {
		return b
	}
	result := slices.Clone(a)
	for i, member := range b {
		if member == union {
			result[i] = union
		}
	}
	return result
}
