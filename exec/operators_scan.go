package exec

import (
	"context"
	"slices"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/op"
	"github.com/minisql/minisql/internal/sql/plan"
)

// toldKeys are the keys of the side of a join that ran first, on their way to the scans of the other.
type toldKeys struct {
	// lists has an entry for each key that a scan wants. The entry is nil until the join tells its keys, which it may never do.
	lists map[int]*scan.KeyList
	// searched has the lists of each of the join's searches, if it has told them.
	searched [][]*scan.KeyList
}

func (t *toldKeys) set(ctx context.Context, columns []*vector.Vector) {
	for key := range t.lists {
		t.lists[key] = scan.NewKeyList(ctx, columns[key])
	}
}

func (t *toldKeys) setSought(ctx context.Context, searches []op.Sought) {
	t.searched = make([][]*scan.KeyList, len(searches))
	for i, sought := range searches {
		for _, column := range sought.Keys {
			t.searched[i] = append(t.searched[i], scan.NewKeyList(ctx, column))
		}
		if sought.Patterns != nil {
			t.searched[i] = append(t.searched[i], scan.NewPatternList(ctx, sought.Patterns))
		}
	}
}

// searchedKeys returns the keys of a route for all of a join's searches.
func (t *toldKeys) searchedKeys(route plan.KeyRoute) scan.Keys {
	operands := route.Operand.Args
	groups := make([][]scan.Keys, len(t.searched))
	for i, lists := range t.searched {
		for j, list := range lists {
			groups[i] = append(groups[i], scan.Keys{Operand: operands[j], List: list, NullsMatch: route.Join.Searches[i].NullsMatch[j]})
		}
		operands = operands[len(lists):]
	}
	return scan.AnyOf(route.Operand, groups)
}

// scanOperator makes a task of each split of a scan.
type scanOperator struct {
	*scan.Scan
	columns []*types.Type
	routes  []plan.KeyRoute
	keys    map[*plan.Join]*toldKeys
}

func (a *assembler) scan(n *plan.Scan) stage {
	s := &scanOperator{Scan: a.scans[n], routes: n.Routes, keys: a.keys}
	for _, route := range n.Routes {
		if a.keys[route.Join] == nil {
			a.keys[route.Join] = &toldKeys{lists: map[int]*scan.KeyList{}}
		}
		if route.Key != plan.AllSearches {
			a.keys[route.Join].lists[route.Key] = nil
		}
	}
	var columns []int
	for _, position := range n.Outputs {
		s.columns = append(s.columns, n.Results[position].Type)
		columns = append(columns, n.Results[position].Column)
	}
	return stage{s, columns}
}

// Types implements op.Operator.
func (s *scanOperator) Types() []*types.Type { return s.columns }

// Open implements op.Operator.
func (s *scanOperator) Open(context.Context) (op.Tasks, error) {
	var keys []scan.Keys
	for _, route := range s.routes {
		if told := s.keys[route.Join]; told.searched != nil {
			keys = append(keys, told.searchedKeys(route))
		}
		if list := s.keys[route.Join].lists[route.Key]; list != nil {
			nullsMatch := route.Join.Keys[route.Key].NullsMatch
			keys = append(keys, scan.Keys{Operand: route.Operand, List: list, NullsMatch: nullsMatch, NullAware: route.Join.NullAware})
		}
	}
	if err := s.Narrow(keys); err != nil {
		return op.Tasks{}, err
	}
	return op.Tasks{Count: s.Splits(), Threads: s.Threads()}, nil
}

// Close implements op.Operator.
func (s *scanOperator) Close() {}

// countsFromFooters returns the result of an aggregate that only counts the rows of a table, or nil.
func (a *assembler) countsFromFooters(n *plan.Aggregate) op.Operator {
	input, isScan := n.Input.(*plan.Scan)
	readsValues := func(aggregate *expr.Expr) bool { return len(aggregate.Args) > 0 }
	if !isScan || len(n.Keys) > 0 || slices.ContainsFunc(n.Aggregates, readsValues) {
		return nil
	}
	rows, known := a.scans[input].CountRows()
	if !known {
		return nil
	}
	var row []*expr.Expr
	for _, count := range n.Aggregates {
		row = append(row, expr.Constant(count.Type, number(rows), count.Span))
	}
	return op.OneRow(row)
}
