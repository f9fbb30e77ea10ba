package plan

import (
	"slices"

	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
)

// QUALIFY and DISTINCT ON are filters above windows. So a condition on their partitions passes below them like any other.

func (b binder) qualify(syntax *parse.Expr) (*expr.Expr, error) {
	if syntax == nil {
		return nil, nil
	}
	e, err := b.bind(syntax)
	if err != nil {
		return nil, err
	}
	return expr.Condition(e, "QUALIFY")
}

// qualified attaches the windows and subqueries of a query's values. They see the rows that QUALIFY goes on to drop.
func (b binder) qualified(input Node, q *selection) (Node, error) {
	if q.qualify == nil {
		return b.attachAll(input, q.values)
	}
	all := append(slices.Clip(q.values), q.qualify)
	n, err := b.attachAll(input, all)
	q.values = all[:len(q.values)]
	return filtered(n, termsOf(all[len(q.values)])), err
}

func (b binder) distinctOn(q *selection, keys []*parse.Expr) error {
	for _, syntax := range keys {
		key, err := b.positional(q, syntax)
		if err != nil {
			return err
		}
		q.distinctOn = append(q.distinctOn, len(q.values))
		q.values = append(q.values, key)
	}
	return nil
}

// firstOfEach keeps, of the rows with the same keys of DISTINCT ON, the first in the query's order.
func (b binder) firstOfEach(input Node, columns []*expr.Expr, q *selection) Node {
	var keys []*expr.Expr
	for _, position := range q.distinctOn {
		// A selected column with the same value is the one that a condition further up names.
		keys = append(keys, columns[slices.IndexFunc(q.values, q.values[position].Equal)])
	}
	window := b.numberRows(input, keys, sortKeysOf(columns, q.order))
	return filtered(window, []*expr.Expr{expr.Known(expr.Equal, window.Results[0], wholeNumber(1))})
}
