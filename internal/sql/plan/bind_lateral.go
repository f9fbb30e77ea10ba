package plan

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
)

func isLateral(r parse.Relation) bool {
	if aliased, hasAlias := r.(*parse.Aliased); hasAlias {
		r = aliased.Relation
	}
	_, is := r.(*parse.Lateral)
	return is
}

// joinLateral binds a join whose right side names some columns of the left. They are lifted out of it, as out of a correlated subquery.
func (b binder) joinLateral(j *parse.Join, join *Join, left, right side, outer []*expr.Expr) (Node, *scope, error) {
	if j.Kind != parse.InnerJoin && j.Kind != parse.LeftJoin || j.Using != nil {
		return nil, nil, fault.At(j.Span, fault.ErrUnsupported, "a LATERAL that names the columns before it needs a comma, CROSS JOIN, or JOIN or LEFT JOIN with ON")
	}
	both := left.scope.beside(right.scope)
	on, err := b.inside(both).withoutJoins("the ON of a LATERAL").condition(j.On, "ON")
	if err != nil {
		return nil, nil, err
	}
	l := &lifter{binder: b, outer: setOf(outer), named: outer[0], late: definitions{}}
	// isMatch is true of the joined rows that have a right side, where the join itself does not see to that.
	var isMatch []*expr.Expr
	summary, above := summaryIn(right.node)
	if summary != nil {
		isMatch, err = l.liftSummary(join, summary, above)
		isMatch = append(isMatch, l.late.inAll(termsOf(on))...)
	} else {
		join.Right, join.Terms, err = l.lift(right.node)
		join.Terms = append(join.Terms, l.late.inAll(termsOf(on))...)
	}
	if err != nil {
		return nil, nil, err
	}
	var joined Node = join
	switch {
	case j.Kind == parse.InnerJoin:
		joined, isMatch = filtered(join, isMatch), nil
	case summary == nil && len(l.late) > 0:
		join.Right, isMatch = b.compute(join.Right, []*expr.Expr{truth(true, j.Span)})
	}
	columns := both.columns[len(left.scope.columns):]
	values := make([]*expr.Expr, len(columns))
	for i, column := range columns {
		values[i] = l.late.in(column.value)
		if isMatch != nil {
			values[i] = expr.KnownCase(expr.And(slices.Clone(isMatch)...), values[i], expr.NullOf(values[i].Type, j.Span))
		}
	}
	joined, values = b.compute(joined, values)
	for i := range columns {
		columns[i].value = values[i]
	}
	return joined, both, nil
}
