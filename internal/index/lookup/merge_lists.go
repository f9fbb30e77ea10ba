package lookup

import (
	"slices"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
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
	// An index that spans columns is given the same values for each.
	lastAdded := map[int][]types.Value{}
	for _, term := range p.Terms {
		at := slices.IndexFunc(merged.Terms, func(other *prune.Predicate) bool {
			return term.Op == prune.In && other.Op == prune.In && term.Column == other.Column && term.Type.Equal(other.Type)
		})
		if at < 0 {
			own := *term
			own.Values = slices.Clip(own.Values)
			at = len(merged.Terms)
			merged.Terms = append(merged.Terms, &own)
		} else if !slices.Equal(lastAdded[at], term.Values) {
			merged.Terms[at].Values = append(merged.Terms[at].Values, term.Values...)
		}
		lastAdded[at] = term.Values
	}
	return merged
}
