package scan

import (
	"maps"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/table"
)

// statistic is the range or the count of NULLs of one of a scan's columns.
type statistic struct {
	column  int
	isNulls bool
}

func statisticsNeeded(p *prune.Predicate) (needed []statistic) {
	seen := map[statistic]bool{}
	p.Leaves(func(test *prune.Predicate) {
		s := statistic{test.Column, test.Op == prune.IsNull || test.Op == prune.IsNotNull}
		if !seen[s] {
			seen[s] = true
			needed = append(needed, s)
		}
	})
	return needed
}

// addUnusedStatistics says which statistics that the filter needs are not used in some files that are read, and why.
func (d *description) addUnusedStatistics(s *Scan, files []*table.File) error {
	needed := statisticsNeeded(s.node.Prune)
	if len(needed) == 0 {
		return nil
	}
	reasons := make([][]string, len(files))
	err := work.Each(s.provider.ctx, len(files), s.Threads(), func(i int) (err error) {
		reasons[i], err = s.whyUnused(needed, files[i])
		return err
	})
	if err != nil {
		return err
	}
	for at, statistic := range needed {
		filesBy := map[string]int{}
		for _, ofFile := range reasons {
			filesBy[ofFile[at]]++
		}
		delete(filesBy, "")
		name := "min/max statistics"
		if statistic.isNulls {
			name = "counts of NULLs"
		}
		for _, reason := range slices.Sorted(maps.Keys(filesBy)) {
			d.addf("%s of %s: not used in %s: %s", name, s.node.Columns[statistic.column].Name, fault.Counted(filesBy[reason], "file"), reason)
		}
	}
	return nil
}

// whyUnused has a reason for each statistic, or "" if that is used in the file.
func (s *Scan) whyUnused(needed []statistic, f *table.File) (reasons []string, err error) {
	reasons = make([]string, len(needed))
	var tail *format.Tail
	for at, statistic := range needed {
		column := &s.node.Columns[statistic.column]
		stored := column.StoredIn(s.node.Schema, f)
		if stored == nil {
			continue
		}
		if !statistic.isNulls && column.FitOf(stored) == types.Converted {
			reasons[at] = "the declared type has another order than the stored one"
			continue
		}
		if tail == nil {
			if tail, err = s.provider.lake.checkedTail(s.provider.ctx, s.node.Table, f); err != nil {
				return nil, err
			}
		}
		reasons[at] = statistic.whyUnusedIn(tail, stored)
	}
	return reasons, nil
}

func (s statistic) whyUnusedIn(tail *format.Tail, c *format.Column) string {
	hasRange := func(b prune.Bounds) bool { return b.Type != nil || b.OnlyNulls }
	isBounded := s.isNulls || hasRange(tail.FileBounds(c))
	for stripe := range tail.Stripes {
		distrust := tail.Distrust(stripe, c)
		switch {
		case s.isNulls && distrust.Nulls != "":
			return distrust.Nulls
		case !s.isNulls && distrust.Range != "":
			return distrust.Range
		}
		isBounded = isBounded || hasRange(tail.StripeBounds(stripe, c))
	}
	if isBounded {
		return ""
	}
	return "they are missing, or do not bound every value"
}
