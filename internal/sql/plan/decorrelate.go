package plan

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
	"github.com/minisql/minisql/internal/sql/parse"
)

// A subquery that names the columns of its query's rows becomes a join with those rows. Its conditions on
// them are lifted out of it (lift.go), and become the join's.

// attachSubquery joins a subquery to the rows so far, and returns its value. args are those of its stand-in.
func (a *attacher) attachSubquery(s *subquery, standIn *expr.Expr, args []*expr.Expr) (*expr.Expr, error) {
	join, err := a.newJoin(MarkJoin, a.top, s.root, "a subquery", standIn.Span)
	if err != nil {
		return nil, err
	}
	a.top = join
	var sought *expr.Expr
	if s.kind == parse.In {
		sought = args[len(s.outer)]
	}
	if s.outer == nil && s.isOfRows() {
		return a.inOfJoin(join, standIn, sought, s.value), nil
	}
	if s.outer == nil {
		join.Keys = []JoinKey{{Left: sought, Right: s.value}}
		join.NullAware = true
		return a.markOf(join, standIn), nil
	}
	grouped := define(s.outer, args)
	walk(s.root, grouped.applyTo)
	l := &lifter{binder: a.binder, outer: setOf(args[:len(s.outer)]), named: s.outer[0], late: definitions{}}
	if summary, above := summaryIn(s.root); summary != nil {
		return l.joinSummary(join, s, summary, above, sought)
	}
	if limit, isLimit := s.root.(*Limit); isLimit && s.kind == parse.Exists && limit.keepsFirstRow() {
		join.Right = limit.Input
	}
	join.Right, join.Terms, err = l.lift(join.Right)
	if err != nil {
		return nil, err
	}
	value := l.late.in(s.value)
	switch s.kind {
	case parse.Scalar:
		return a.aggregateOf(join, expr.Single(value, standIn.Span)), nil
	case parse.In:
		return a.inOfJoin(join, standIn, sought, value), nil
	default:
		return a.markOf(join, standIn), nil
	}
}

// inOfJoin returns whether sought is the value of one of a row's matches.
func (a *attacher) inOfJoin(join *Join, standIn, sought, value *expr.Expr) *expr.Expr {
	equal := expr.Known(expr.Equal, sought, value)
	if standIn == a.deciding {
		join.Terms = append(join.Terms, equal.Conjuncts()...)
		return a.markOf(join, standIn)
	}
	// Only a pair that is not unequal in a field matters. The join can search for those.
	if value.Type.Kind == types.Struct {
		ours, theirs := expr.FieldsOf(sought)[0], expr.FieldsOf(value)[0]
		if ours.Type.Layout() != types.Nested && theirs.Type.Layout() != types.Nested {
			join.Terms = append(join.Terms, expr.Known(expr.OrName, expr.Known(expr.Equal, ours, theirs), expr.Known(expr.IsNull, ours), expr.Known(expr.IsNull, theirs)))
		}
	}
	return a.threeValuedIn(join, equal)
}

func (b binder) markOf(join *Join, standIn *expr.Expr) *expr.Expr {
	join.Results = b.columns.addFor(standIn)
	return join.Results[0]
}

// aggregateOf makes join compute an aggregate over the matches of each row.
func (b binder) aggregateOf(join *Join, aggregate *expr.Expr) *expr.Expr {
	join.Kind = GroupJoin
	join.Aggregates = []*expr.Expr{aggregate}
	join.Results = b.columns.addFor(aggregate)
	return join.Results[0]
}

func wholeNumber(n int64) *expr.Expr {
	return expr.Constant(types.Of(types.BigInt), types.Value{Int: n}, fault.Span{})
}

// threeValuedIn is true if equal is for any of a row's matches, or else NULL if it is NULL for any.
func (b binder) threeValuedIn(join *Join, equal *expr.Expr) *expr.Expr {
	yes, unknown := wholeNumber(2), wholeNumber(1)
	rank := expr.KnownCase(equal, yes, expr.Known(expr.IsNull, equal), unknown, wholeNumber(0))
	best := b.aggregateOf(join, function.Known("max", rank))
	return expr.KnownCase(
		expr.Known(expr.Equal, best, yes), truth(true, equal.Span),
		expr.Known(expr.Equal, best, unknown), expr.Null(equal.Span),
		truth(false, equal.Span))
}

// summaryIn returns the aggregate without keys that gives a subquery its one row, and the nodes above it, or nil.
func summaryIn(n Node) (summary *Aggregate, above []Node) {
	for {
		switch node := n.(type) {
		case *Compute, *Filter, *Sort:
		case *Limit:
			if !node.keepsFirstRow() {
				return nil, nil
			}
		case *Aggregate:
			if len(node.Keys) > 0 {
				return nil, nil
			}
			return node, above
		default:
			return nil, nil
		}
		above = append(above, n)
		n = *n.inputs()[0]
	}
}

// liftSummary makes a join of a query whose aggregates give a row even where nothing matches. It returns the terms that this row must satisfy.
func (l *lifter) liftSummary(join *Join, summary *Aggregate, above []Node) (having []*expr.Expr, err error) {
	join.Right, join.Terms, err = l.lift(summary.Input)
	if err != nil {
		return nil, err
	}
	l.late.applyTo(summary)
	l.summarise(join, summary)
	for _, n := range slices.Backward(above) {
		switch n := n.(type) {
		case *Compute:
			for i, result := range n.Results {
				l.late[result.Column] = l.late.in(n.Exprs[i])
			}
		case *Filter:
			having = append(having, l.late.inAll(n.Terms)...)
		}
	}
	return having, nil
}

// joinSummary joins such a subquery.
func (l *lifter) joinSummary(join *Join, s *subquery, summary *Aggregate, above []Node, sought *expr.Expr) (*expr.Expr, error) {
	having, err := l.liftSummary(join, summary, above)
	if err != nil {
		return nil, err
	}
	value, ofNoRow := l.late.in(s.value), truth(false, s.value.Span)
	switch s.kind {
	case parse.Scalar:
		ofNoRow = expr.NullOf(value.Type, value.Span)
	case parse.In:
		value = expr.Known(expr.Equal, sought, value)
	}
	if having == nil {
		return value, nil
	}
	return expr.KnownCase(expr.And(having...), value, ofNoRow), nil
}

// summarise makes join give the results of summary. Where it can, it aggregates once for each key, not for each outer row.
func (l *lifter) summarise(join *Join, summary *Aggregate) {
	keys, others, canGroup := l.keysOf(join.Terms)
	if !canGroup || keys == nil || l.namesOuter(summary) {
		join.Kind, join.Aggregates, join.Results = GroupJoin, summary.Aggregates, summary.Results
		return
	}
	for i, aggregate := range summary.Aggregates {
		if none := aggregate.OfNoRows(); !none.Value.Null {
			l.late[summary.Results[i].Column] = function.Known("coalesce", summary.Results[i], none)
		}
	}
	summary.Input = join.Right
	join.Kind, join.Right, join.keepsOrder = LeftJoin, summary, true
	join.Terms = append(l.groupAlsoBy(summary, keys), others...)
}
