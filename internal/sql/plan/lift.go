package plan

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/expr"
)

// lifter takes all that names an outer column out of a subquery.
type lifter struct {
	binder
	outer columnSet
	// named is one of the outer columns as it is written, for an error to point at.
	named *expr.Expr
	// late are the columns that can be computed only after the join.
	late definitions
}

func unsupportedCorrelation(column *expr.Expr, why string) error {
	return fault.At(column.Span, fault.ErrUnsupported, "the correlation through %q cannot become a join, because %s", column.Name, why)
}

// refuse points at an outer column in exprs, if there is one.
func (l *lifter) refuse(exprs []*expr.Expr, why string) error {
	column := l.named
	for _, e := range slices.Backward(exprs) {
		e.Walk(func(part *expr.Expr) {
			if l.outer.has(part) {
				column = part
			}
		})
	}
	return unsupportedCorrelation(column, why)
}

func (l *lifter) namesOuter(n Node) bool {
	return slices.ContainsFunc(expressionsOf(n), func(e *expr.Expr) bool { return !l.outer.avoids(e) })
}

func (l *lifter) divide(terms []*expr.Expr) (inner, lifted []*expr.Expr) {
	for _, term := range termsOf(terms...) {
		for _, part := range factored(term) {
			if l.outer.avoids(part) {
				inner = append(inner, part)
			} else {
				lifted = append(lifted, part)
			}
		}
	}
	return inner, lifted
}

// lift returns a node that names no outer column, and terms. For each outer row, those of the
// node's rows that satisfy the terms are the rows of n.
func (l *lifter) lift(n Node) (_ Node, terms []*expr.Expr, err error) {
	if limit, isLimit := n.(*Limit); isLimit {
		return l.liftLimit(limit)
	}
	for i, input := range n.inputs() {
		outer := outerColumns(*input)
		if outer == nil {
			continue
		}
		if why := barrier(n, i); why != "" {
			return nil, nil, l.refuse(outer, why)
		}
		var lifted []*expr.Expr
		if *input, lifted, err = l.lift(*input); err != nil {
			return nil, nil, err
		}
		terms = append(terms, lifted...)
	}
	l.late.applyTo(n)
	switch n := n.(type) {
	case *Filter:
		inner, lifted := l.divide(n.Terms)
		return filtered(n.Input, inner), append(terms, lifted...), nil
	case *Compute:
		l.postpone(n)
	case *Sort:
		return n.Input, terms, nil
	}
	if l.namesOuter(n) {
		return nil, nil, l.refuse(expressionsOf(n), "it stands in "+placeOf(n))
	}
	switch n.(type) {
	case *Aggregate, *Window:
		terms, err = l.liftThroughGroups(n, terms)
	}
	return n, terms, err
}

// barrier says why no term can be lifted out of one of n's inputs, or returns "".
func barrier(n Node, input int) string {
	switch n := n.(type) {
	case *Union:
		return "it stands in a UNION"
	case *Join:
		if n.Kind == FullJoin || n.Kind != InnerJoin && input == 1 {
			return "it stands in " + placeOf(n)
		}
	case *Aggregate:
		if len(n.Keys) == 0 || n.TotalSets != nil {
			return "it stands below an aggregate whose row is used further"
		}
	}
	return ""
}

func placeOf(n Node) string {
	switch n := n.(type) {
	case *Join:
		if n.Kind == MarkJoin || n.Kind == GroupJoin || n.keepsOrder {
			return n.Name + " within the subquery"
		}
		return "the ON or the padded side of an outer join"
	case *Aggregate:
		return "DISTINCT, GROUP BY or one of its aggregates"
	case *Window:
		return "a window"
	case *Unnest:
		return "UNNEST"
	default:
		return "VALUES"
	}
}

// postpone takes the expressions that name an outer column out of n.
func (l *lifter) postpone(n *Compute) {
	all, columns := n.Exprs, n.Results
	n.Exprs, n.Results = nil, nil
	for i, e := range all {
		if l.outer.avoids(e) {
			n.Exprs = append(n.Exprs, e)
			n.Results = append(n.Results, columns[i])
		} else {
			l.late[columns[i].Column] = e
		}
	}
}

// keysOf divides terms into equalities, whose Right is outer, and those that name only outer columns. It fails for any other.
func (l *lifter) keysOf(terms []*expr.Expr) (keys []JoinKey, others []*expr.Expr, ok bool) {
	for _, term := range terms {
		key, isKey := keyBetween(term, l.outer)
		switch {
		case isKey:
			keys = append(keys, key)
		case l.outer.covers(term):
			others = append(others, term)
		default:
			return nil, nil, false
		}
	}
	return keys, others, true
}

// liftThroughGroups lifts terms past an Aggregate or a Window, by making it treat each outer value apart.
func (l *lifter) liftThroughGroups(n Node, terms []*expr.Expr) ([]*expr.Expr, error) {
	keys, others, ok := l.keysOf(terms)
	if !ok {
		return nil, l.refuse(terms, "only an equality can stand below GROUP BY, DISTINCT, LIMIT or a window")
	}
	if aggregate, isAggregate := n.(*Aggregate); isAggregate {
		return append(l.groupAlsoBy(aggregate, keys), others...), nil
	}
	window := n.(*Window)
	for _, key := range keys {
		var columns []*expr.Expr
		window.Input, columns = l.compute(window.Input, []*expr.Expr{key.Left})
		window.PartitionBy = append(window.PartitionBy, columns[0])
		key.Left = columns[0]
		others = append(others, key.asTerm())
	}
	return others, nil
}

// groupAlsoBy adds the inner sides of some equalities to n's keys, and returns the equalities on its results.
func (l *lifter) groupAlsoBy(n *Aggregate, keys []JoinKey) (terms []*expr.Expr) {
	for _, key := range keys {
		result := l.columns.addFor(key.Left)[0]
		n.Results = slices.Insert(slices.Clone(n.Results), len(n.Keys), result)
		n.Keys = append(n.Keys, key.Left)
		key.Left = result
		terms = append(terms, key.asTerm())
	}
	return terms
}

// liftLimit numbers the rows for each outer value, and filters by that.
func (l *lifter) liftLimit(n *Limit) (Node, []*expr.Expr, error) {
	window := l.numberRows(n.Input, nil, nil)
	if sort, isSort := n.Input.(*Sort); isSort {
		window.Input, window.OrderBy = sort.Input, sort.Keys
	}
	number := window.Results[0]
	within := []*expr.Expr{expr.Known(">", number, wholeNumber(n.Offset)), expr.Known("<=", number, wholeNumber(n.End))}
	return l.lift(filtered(window, within))
}
