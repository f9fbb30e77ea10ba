package scan

import (
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

func (r *scanner) readStripe(file storage.File, tail *format.Tail, kept keptStripe) (err error) {
	r.stripeRows = tail.Stripes[kept.number].Rows
	r.stripe, err = tail.OpenStripe(file, kept.number, r.stripe)
	if err != nil {
		return err
	}
	for _, c := range r.columns {
		c.reader = nil
	}
	r.beginDeletes(kept.number)
	if err := r.pickGroups(kept); err != nil {
		return err
	}
	hadGroups := len(r.groups) > 0
	if err := r.applyFileFilters(kept); err != nil {
		return err
	}
	if hadGroups && len(r.groups) == 0 {
		return nil // as if an index had ruled it out
	}
	advance(&r.done.stripes, &r.split.furthest.stripes, 1, &r.counters.StripesRead)
	for ; len(r.groups) > 0; r.groups = r.groups[1:] {
		if err := r.readGroup(r.groups[0], kept.groups != nil); err != nil {
			return err
		}
		r.endGroup()
	}
	return nil
}

// pickGroups keeps the row groups that both the indexes and their own statistics allow.
func (r *scanner) pickGroups(kept keptStripe) error {
	r.groups = nil
	for group := range format.Groups(r.stripeRows, r.split.file.Stride) {
		if !kept.groups.Has(group) {
			continue
		}
		var failure error
		boundsOf := func(c *format.Column) prune.Bounds { return r.groupBounds(group, c, &failure) }
		if r.statisticsAllow(kept, group, boundsOf) {
			r.groups = append(r.groups, group)
		}
		if failure != nil {
			return failure
		}
	}
	return nil
}

// groupBounds leaves its error in failure, unless that holds an earlier one.
func (r *scanner) groupBounds(group int, c *format.Column, failure *error) prune.Bounds {
	bounds, err := r.stripe.GroupBounds(group, c)
	if *failure == nil {
		*failure = err
	}
	return bounds
}

func (r *scanner) statisticsAllow(kept keptStripe, group int, boundsOf func(*format.Column) prune.Bounds) bool {
	node, f := r.scan.node, r.split.file
	for _, escape := range kept.escapes {
		if !escape.groups.Has(group) && !mayMatch(node, escape.isNull, f, boundsOf) {
			return false
		}
	}
	// The statistics of an only row group are the stripe's, which have been tested.
	return format.Groups(r.stripeRows, f.Stride) == 1 || mayMatch(node, node.Prune, f, boundsOf)
}

func (r *scanner) readGroup(group int, pickedByIndex bool) error {
	advance(&r.done.groups, &r.split.furthest.groups, 1, &r.counters.RowGroupsRead)
	from, to := format.GroupRows(r.stripeRows, r.split.file.Stride, group)
	if r.spareThreads > 0 && pickedByIndex {
		if err := r.seekAhead(from); err != nil {
			return err
		}
	}
	readErr := r.readLiveRows(from, to)
	seekErr := r.ahead.finish()
	if readErr != nil {
		return readErr
	}
	return seekErr
}
