package scan

import (
	"slices"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
)

// probeValues is all that the = and IN of a scan look for in a stored column, in the type that the file has.
type probeValues struct {
	stored *format.Column
	values []types.Value
	// incomplete is set if the values are too many, or if a constant stands for several.
	incomplete bool
	lacking    []int // the row groups of the current stripe that have none of them
}

// applyFileFilters drops the row groups that the Bloom filters inside the file rule out.
func (r *scanner) applyFileFilters(kept keptStripe) error {
	node, f := r.scan.node, r.split.file
	indexHasPruned := kept.groups != nil && 2*len(r.groups) <= format.Groups(r.stripeRows, f.Stride)
	if r.scan.provider.options.NoIndex || indexHasPruned || len(r.groups) == 0 {
		return nil
	}
	probes := r.valuesToProbe()
	var failure error
	for _, column := range probes {
		if column.incomplete || len(r.groups) == 0 {
			continue
		}
		column.lacking, failure = r.stripe.GroupsLacking(column.stored, column.values, r.groups)
		if failure != nil {
			return failure
		}
		if len(column.lacking) == 0 {
			continue
		}
		r.groups = slices.DeleteFunc(r.groups, func(group int) bool {
			return !mayMatch(node, node.Prune, f, func(c *format.Column) prune.Bounds {
				bounds := r.groupBounds(group, c, &failure)
				bounds.LacksValues = lacks(probes, c, group)
				return bounds
			})
		})
		if failure != nil {
			return failure
		}
	}
	return nil
}

func valuesOf(probes []*probeValues, c *format.Column) *probeValues {
	for _, column := range probes {
		if column.stored == c {
			return column
		}
	}
	return nil
}

func lacks(probes []*probeValues, c *format.Column, group int) bool {
	column := valuesOf(probes, c)
	if column == nil {
		return false
	}
	_, found := slices.BinarySearch(column.lacking, group)
	return found
}

func (r *scanner) valuesToProbe() (probes []*probeValues) {
	node := r.scan.node
	// At the usual rate of false positives, a longer list passes nearly every filter.
	most := tuning.From(r.ctx).FreeKeys
	node.Prune.Leaves(func(test *prune.Predicate) {
		if test.Op != prune.In {
			return
		}
		stored := node.Columns[test.Column].StoredIn(node.Schema, r.split.file)
		if stored == nil || !r.stripe.HasFilters(stored) {
			return
		}
		column := valuesOf(probes, stored)
		if column == nil {
			column = &probeValues{stored: stored}
			probes = append(probes, column)
		}
		fits := len(column.values)+len(test.Values) <= most
		column.incomplete = column.incomplete || !fits || !column.add(test, node.Columns[test.Column].Type)
	})
	return probes
}

// add takes the constants of a test back through the table's type to the stored one. It reports whether that is exact.
func (s *probeValues) add(test *prune.Predicate, inTable *types.Type) bool {
	if types.FitOf(s.stored.Type, inTable) > types.Checked {
		return false
	}
	for _, constant := range test.Values {
		value, match := types.Narrow(constant, test.Type, inTable)
		if match == types.MatchOne {
			value, match = types.Narrow(value, inTable, s.stored.Type)
		}
		switch match {
		case types.MatchUnknown:
			return false
		case types.MatchOne:
			s.values = append(s.values, value)
		}
	}
	return true
}
