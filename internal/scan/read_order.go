package scan

import (
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/plan"
)

// readOrder says when a scan needs each column. A column is read only if rows are left by then.
type readOrder struct {
	terms   []filterTerm
	outputs []int
	// fetched is the outputs, each once, and needed is those and the filter's columns.
	fetched, needed []int
	inFilter        []bool
}

// filterTerm is a term of the filter's AND, with the columns that no term before it needs.
type filterTerm struct {
	condition *expr.Expr
	columns   []int
	// hint is set for a test of a join's keys. The join repeats it, so the scan may leave it out.
	hint *keyTest
}

func termsOf(filter *expr.Expr) (terms []filterTerm) {
	for _, condition := range filter.Conjuncts() {
		terms = append(terms, filterTerm{condition: condition})
	}
	return terms
}

func newReadOrder(node *plan.Scan, terms []filterTerm, outputs []int) *readOrder {
	order := &readOrder{outputs: outputs, inFilter: make([]bool, len(node.Columns))}
	for _, term := range terms {
		for _, column := range expr.ColumnsOf(term.condition) {
			if !order.inFilter[column] {
				order.inFilter[column] = true
				term.columns = append(term.columns, column)
			}
		}
		order.terms = append(order.terms, term)
		order.needed = append(order.needed, term.columns...)
	}
	isFetched := make([]bool, len(node.Columns))
	for _, column := range outputs {
		if isFetched[column] {
			continue
		}
		isFetched[column] = true
		order.fetched = append(order.fetched, column)
		if !order.inFilter[column] {
			order.needed = append(order.needed, column)
		}
	}
	return order
}
