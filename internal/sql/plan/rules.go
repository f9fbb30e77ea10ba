package plan

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
)

// rule rewrites a plan into one with the same rows. None looks at an index, so their order does not depend on one.
type rule struct {
	name    string
	rewrite func(*Query)
}

func onRoot(rewrite func(Node) Node) func(*Query) {
	return func(q *Query) { q.Root = rewrite(q.Root) }
}

// rules run once each, in this order.
var rules = []rule{
	{"factorOrs", onRoot(factorOrs)},
	{"pushFilters", onRoot(pushFilters)},
	{"pushSemiJoins", onRoot(pushSemiJoins)},
	{"orderJoins", onRoot(orderJoins)},
	{"findKeys", onRoot(findKeys)},
	{"chooseHeldSides", onRoot(chooseHeldSides)},
	{"dropUnusedColumns", dropUnusedColumns},
	{"finishScans", onRoot(finishScans)},
	{"stopAtLimits", onRoot(stopAtLimits)},
}

// finish applies the rules to a bound query.
func (b binder) finish(r relation) (*Query, error) {
	q := &Query{Root: r.node, Select: r.columns}
	for i, column := range r.columns {
		q.Columns = append(q.Columns, types.Field{Name: r.names[i], Type: column.Type})
	}
	b.noteHiddenNames(r, b.HidesNames)
	b.traced("bind", q)
	for _, rule := range rules {
		rule.rewrite(q)
		b.traced(rule.name, q)
	}
	if err := b.takeReaders(q); err != nil {
		return nil, err
	}
	return q, b.checkUsed(q)
}

func (p *planner) traced(step string, q *Query) {
	if p.trace != nil {
		p.trace(step, q)
	}
}

// checkUsed fails for an unreadable column that a * has selected, unless a query around it has left that out.
func (p *pass) checkUsed(q *Query) (err error) {
	check := func(e *expr.Expr) {
		if o, isScanned := p.columns.originOf(e); isScanned && o.clash != nil && err == nil {
			err = fault.Place(o.clash, e.Span)
		}
	}
	for _, column := range q.Select {
		check(column)
	}
	walk(q.Root, func(n Node) {
		for _, e := range expressionsOf(n) {
			e.Walk(check)
		}
	})
	return err
}

// findKeys makes keys of the terms of a join that equate its sides or, without any, searches.
func findKeys(n Node) Node {
	rewriteInputs(n, findKeys)
	join, isJoin := n.(*Join)
	if !isJoin {
		return n
	}
	right := madeIn(join.Right)
	var others []*expr.Expr
	for _, term := range join.Terms {
		if key, isKey := keyBetween(term, right); isKey {
			join.Keys = append(join.Keys, key)
		} else {
			others = append(others, term)
		}
	}
	join.Terms = others
	if len(join.Keys) == 0 {
		join.Searches = searchesOfAll(others, right)
	}
	return n
}

// chooseHeldSides keeps the smaller side of each join in memory.
func chooseHeldSides(n Node) Node {
	rewriteInputs(n, chooseHeldSides)
	join, isJoin := n.(*Join)
	if !isJoin || join.Kind == GroupJoin || join.keepsOrder {
		return n
	}
	left, right := roughSize(join.Left).rows, roughSize(join.Right).rows
	if join.Kind == MarkJoin {
		// Of its right side it holds only the keys, and not many repeats of them.
		const weightOfRows = 4
		left *= weightOfRows
	}
	join.HoldsLeft = left < right
	return n
}

func finishScans(n Node) Node {
	if scan, isScan := n.(*Scan); isScan {
		scan.setFilter()
	}
	return rewriteInputs(n, finishScans)
}

// stopAtLimits tells a sort, a scan or a DISTINCT that only its first rows are read.
func stopAtLimits(n Node) Node {
	rewriteInputs(n, stopAtLimits)
	switch limit, isLimit := n.(*Limit); {
	case isLimit && limit.End == limit.Offset:
		for _, scan := range nodesOf[*Scan](n) {
			scan.Wanted = 0
		}
	case isLimit && limit.End < AllRows:
		wantFirst(limit.Input, limit.End)
	}
	return n
}

func wantFirst(n Node, rows int64) {
	switch n := n.(type) {
	case *Sort:
		n.Wanted = rows
	case *Scan:
		n.Wanted = rows
	case *Aggregate:
		// Grouping runs on all cores, so this is better only because it can be stopped.
		n.Streams = len(n.Keys) > 0 && len(n.Aggregates) == 0 && n.TotalSets == nil
	case *Compute, *Union:
		for _, input := range Inputs(n) {
			wantFirst(input, rows)
		}
	}
}
