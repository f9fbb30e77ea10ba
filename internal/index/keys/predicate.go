package keys

import (
	"slices"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/plan"
)

// Predicate weakens a condition on a scan's columns to tests that indexes can answer. In the result, each leaf is an In
// whose Column is a position in placed, and whose values ProbeKeys turns into that index's keys.
func Predicate(condition *expr.Expr, placed []*Placed) *prune.Predicate {
	return reducer{placed: placed}.reduce(condition, false)
}

type reducer struct {
	placed []*Placed
	// element, if set, is what the parameter of the lambda around the condition stands for.
	element *index.Subject
	// observe, if set, is told of each condition that was offered to an index, and whether the index can answer it.
	observe func(c index.Condition, answered bool)
}

func (r reducer) reduce(condition *expr.Expr, negated bool) *prune.Predicate {
	return plan.Reduce(condition, negated, r.test)
}

func (r reducer) test(e *expr.Expr, negated bool) *prune.Predicate {
	never := &prune.Predicate{Op: prune.Or}
	if e.Op == expr.OpConstant && e.Value != (types.Value{Int: types.Bool(!negated)}) {
		return never
	}
	var terms []*prune.Predicate
	if body, bodyNegated := e.OfSomeElement(negated); body != nil && !expr.HasFreeVariable(e) {
		inner := r
		inner.element = new(index.ElementsOf(e.Args[0]))
		terms = append(terms, inner.reduce(body, bodyNegated))
	}
	for _, c := range conditionsOf(e, negated) {
		if c.IsEquality() && len(c.Values) == 0 {
			return never
		}
		terms = r.appendAnswerable(terms, c)
	}
	return prune.Join(prune.And, terms, func(term *prune.Predicate) *prune.Predicate { return term })
}

func (r reducer) appendAnswerable(terms []*prune.Predicate, c index.Condition) []*prune.Predicate {
	if r.element != nil && c.Of == nil && expr.HasFreeVariable(c.Value) {
		c.Subject = r.element.Then(c.Value)
	} else if r.element != nil && c.Of != nil && expr.HasFreeVariable(c.Of) {
		return terms
	}
	if c.Value == nil {
		return terms
	}
	// A long list that an index holds as it is need not be turned into the keys of others too.
	const longList = 1000
	isHeld := func(p *Placed) bool { return p.holds(c.Subject) }
	onlyHolders := len(c.Values) > longList && slices.ContainsFunc(r.placed, isHeld)
	for number, p := range r.placed {
		if onlyHolders && !isHeld(p) {
			continue
		}
		predicate := p.kind.Predicate(p.subject, c)
		predicate.Leaves(func(leaf *prune.Predicate) { leaf.Column = number })
		terms = append(terms, predicate)
		if r.observe != nil {
			r.observe(c, predicate != nil)
		}
	}
	return terms
}
