package plan

import (
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
)

func (b binder) values(v *parse.Values) (_ relation, err error) {
	n := &Values{Rows: make([]expr.Rows, len(v.Rows))}
	b = b.inside(&scope{outer: b.scope}).withoutJoins("VALUES")
	for i, rows := range v.Rows {
		if rows.Literals != nil {
			n.Rows[i].Constants = membersOf(rows.Literals)
			err = b.Budget.Take(copiesOfText * rows.Literals.LongestText())
		} else {
			n.Rows[i].Exprs, err = b.scalars(rows.Exprs, "VALUES")
		}
		if err != nil {
			return relation{}, err
		}
	}
	n.Columns, err = expr.UnifyRows(n.Rows, v.Rows[0].Width)
	r := relation{node: n}
	for i, column := range n.Columns {
		r.names = append(r.names, unnamed(i))
		n.Results = append(n.Results, b.columns.add(unnamed(i), column.Type, v.Span))
	}
	r.columns = n.Results
	return r, err
}

func membersOf(list *parse.Literals) expr.Members {
	return expr.Members{Count: list.Len(), TextBytes: list.TextBytes(), All: func(yield func(expr.Member) bool) {
		for l := range list.All() {
			if !yield(expr.Member{Type: l.Type, Value: l.Value, Span: l.Span}) {
				return
			}
		}
	}}
}

// longArray binds an ARRAY whose elements are a list of literals.
func (b binder) longArray(e *parse.Expr) (*expr.Expr, error) {
	if err := b.Budget.Take(bytesPerElement*e.List.Len() + copiesOfText*e.List.TextBytes()); err != nil {
		return nil, err
	}
	elements := make([]*expr.Expr, 0, e.List.Len())
	for l := range e.List.All() {
		elements = append(elements, expr.Constant(l.Type, l.Value, l.Span))
	}
	return expr.Operator(e.Name, e.Span, elements...)
}
