package plan

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
)

func isAggregate(e *expr.Expr) bool { return e.Op == expr.OpAggregate }

func hasAggregate(e *expr.Expr) bool { return e.Any(isAggregate) }

// grouping restates the expressions that come after GROUP BY on its keys and aggregates.
type grouping struct {
	binder
	*Aggregate
	own  columnSet // of the input; the others are those of a query around this one
	sets [][]int
	err  error

	keyFinder, aggregateFinder exprFinder
}

// group adds the query's GROUP BY and HAVING to input, if it has them or an aggregate.
func (b binder) group(input Node, q *selection) (Node, error) {
	if q.keys == nil && q.sets == nil && q.having == nil && !hasAggregate(q.qualify) && !slices.ContainsFunc(q.values, hasAggregate) {
		return input, nil
	}
	if q.sets != nil {
		q.keys = append(q.keys, b.columns.add("grouping set", setNumber, fault.Span{}))
	}
	g := &grouping{binder: b, Aggregate: &Aggregate{Keys: q.keys}, own: madeIn(input), sets: q.sets}
	g.Results = b.columns.addFor(q.keys...)
	for i, value := range q.values {
		q.values[i] = value.Rewrite(g.replace)
	}
	having := q.having.Rewrite(g.replace)
	q.qualify = q.qualify.Rewrite(g.replace)
	if g.err != nil {
		return nil, g.err
	}
	evaluated := slices.Concat(g.Keys, g.Aggregates)
	input, err := b.attachAll(input, evaluated)
	if err != nil {
		return nil, err
	}
	g.Input = input
	g.Aggregates = evaluated[len(g.Keys):]
	g.Keys = slices.Clone(evaluated[:len(g.Keys)])
	if g.sets != nil {
		g.repeatForSets()
	}
	return b.filter(g.Aggregate, having)
}

func (g *grouping) replace(e *expr.Expr) *expr.Expr {
	at := g.keyFinder.find(g.Keys, e)
	switch {
	case at >= 0:
	case isAggregate(e) && e.Name == function.Grouping:
		return g.groupingOf(e)
	case isAggregate(e):
		at = g.addAggregate(e)
	case g.own.has(e):
		return g.fieldOfKey(e)
	default:
		return withKeysAsTerms(e, g.Keys).Rewrite(g.replace)
	}
	return g.result(at, e.Span)
}

func (g *grouping) result(at int, span fault.Span) *expr.Expr {
	result := g.Results[at]
	return expr.Column(result.Column, result.Name, result.Type, span)
}

// addAggregate returns the position of an aggregate among the results.
func (g *grouping) addAggregate(e *expr.Expr) int {
	if g.own.avoids(e) && e.Any(g.own.lacks) {
		g.fail(fault.At(e.Span, fault.ErrUnsupported, "the aggregate %s names only columns of a query around its own, which is not supported", e.Name))
	}
	at := g.aggregateFinder.find(g.Aggregates, e)
	if at < 0 {
		at = len(g.Aggregates)
		g.Aggregates = append(g.Aggregates, e)
		g.Results = append(g.Results, g.columns.addFor(e)...)
	}
	return len(g.Keys) + at
}

func (g *grouping) fail(err error) {
	if g.err == nil {
		g.err = err
	}
}

// fieldOfKey returns a field that the scan reads by itself as a part of the key that holds it.
func (g *grouping) fieldOfKey(column *expr.Expr) *expr.Expr {
	for at, key := range g.Keys {
		fields, isWithin := g.columns.pathWithin(key, column)
		if !isWithin {
			continue
		}
		e := g.result(at, column.Span)
		for _, name := range fields {
			e, _ = expr.Field(e, name, column.Span) // the name was resolved before
		}
		return e
	}
	g.fail(fault.At(column.Span, fault.ErrInvalid, "the column %q must be in GROUP BY or inside an aggregate", column.Name))
	return column
}

// withKeysAsTerms undoes the flattening of an AND or OR that has all the terms of a key among its own.
// It returns nil if there is no such key.
func withKeysAsTerms(e *expr.Expr, keys []*expr.Expr) *expr.Expr {
	if e.Op != expr.OpAnd && e.Op != expr.OpOr {
		return nil
	}
	for _, key := range keys {
		isMissing := func(term *expr.Expr) bool { return !slices.ContainsFunc(e.Args, term.Equal) }
		if key.Op != e.Op || slices.ContainsFunc(key.Args, isMissing) {
			continue
		}
		regrouped := *e
		regrouped.Args = append([]*expr.Expr{key}, slices.DeleteFunc(slices.Clone(e.Args), func(term *expr.Expr) bool {
			return slices.ContainsFunc(key.Args, term.Equal)
		})...)
		return &regrouped
	}
	return nil
}
