package plan

import (
	"errors"
	"slices"
)

// A key list starts with the header that its rows suggest. If the statement names a cell of
// another row instead, that row becomes the header, and the statement is resolved afresh.

var errHeaderChanged = errors.New("a list has another header")

// changeHeader gives one list a header that suits the names so far better, if it has one.
func (p *planner) changeHeader(hasFailed bool) (changed bool) {
	changed = slices.ContainsFunc(p.lists, func(t *VirtualTable) bool { return t.List.ChangeHeader(p.ctx, t.use, hasFailed) })
	if changed {
		for _, t := range p.lists {
			*t = *NewList(t.Name, t.List)
		}
	}
	return changed
}

// checkLists comes before a subquery reads them.
func (p *planner) checkLists() error {
	if p.changeHeader(false) {
		return errHeaderChanged
	}
	return p.flawOfLists(false)
}

// flawOfLists is told in place of any other error, as it may be the cause.
func (p *planner) flawOfLists(hasFailed bool) error {
	for _, t := range p.lists {
		if flaw := t.List.Flaw(t.use, hasFailed); flaw != nil {
			return flaw
		}
	}
	return nil
}

// confirmHeaders refuses a header that may be a key, and notes the rows that are skipped.
func (p *planner) confirmHeaders() (all []string, err error) {
	for _, t := range p.lists {
		notes, err := t.List.Confirm(t.use)
		if err != nil {
			return nil, err
		}
		all = append(all, notes...)
	}
	return all, nil
}
