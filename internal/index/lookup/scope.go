package lookup

import (
	"slices"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/table"
)

// IsWholeTable reports whether the scope of an index takes in every partition, whatever its keys.
func IsWholeTable(scope []hindex.Rule) bool { return len(scope) == 1 && scope[0] == hindex.Rule{} }

// ScopeFilter keeps the partitions that an index covers. latest, if set, is the condition of the
// last rule as it stands in the statement, so that an error can point at it.
func ScopeFilter(scope []hindex.Rule, latest *parse.Condition) table.Filter {
	if IsWholeTable(scope) {
		return nil
	}
	return func(keys []types.Field, partitions []*table.Partition, final bool) ([]bool, error) {
		all := slices.Repeat([]bool{true}, len(partitions))
		keep := make([]bool, len(partitions))
		for i, rule := range scope {
			var err error
			matches := all
			switch {
			case latest != nil && i == len(scope)-1:
				matches, err = plan.TestPartitions(latest.Expr, keys, partitions)
			case rule.Condition != "" && len(partitions) > 0:
				matches, err = testStoredRule(rule.Condition, keys, partitions)
			}
			if err != nil && !final {
				return all, nil // it may name a key that lies deeper
			}
			if err != nil {
				return nil, err
			}
			for p, match := range matches {
				if match {
					keep[p] = !rule.Drop
				}
			}
		}
		return keep, nil
	}
}

// reaches reports whether the scope of an index may take in any of the partitions of t.
func reaches(entry *hindex.Entry, t *table.Table) bool {
	if IsWholeTable(entry.Scope) {
		return true
	}
	inScope, err := t.Pruned(ScopeFilter(entry.Scope, nil))
	return err != nil || len(inScope.Partitions) > 0
}

func testStoredRule(condition string, keys []types.Field, partitions []*table.Partition) (matches []bool, err error) {
	e, err := parse.Expression(condition)
	if err == nil {
		matches, err = plan.TestPartitions(e, keys, partitions)
	}
	if err != nil {
		return nil, fault.New(fault.ErrInvalid, "the index's WHERE %s no longer fits the table (%v); drop the index and create it again", condition, err)
	}
	return matches, nil
}
