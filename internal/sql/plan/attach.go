package plan

import "github.com/minisql/minisql/internal/sql/expr"

// deferred is a window, a subquery or, with neither, a call of random(), which an expression has only a stand-in for.
//
// The stand-in's arguments are all that it needs of its query's rows. So grouping can restate them like any
// others, before it is attached: given the node that computes it.
type deferred struct {
	window   *windowCall
	subquery *subquery
}

func (b binder) deferredOf(e *expr.Expr) deferred {
	if e.Op != expr.OpDeferred {
		return deferred{}
	}
	return b.deferred[e.Value.Int]
}

func isDeferred(e *expr.Expr) bool { return e.Op == expr.OpDeferred }

// attacher puts nodes on top of one another until it has a value for each stand-in.
type attacher struct {
	binder
	top              Node
	standIns, values []*expr.Expr
	finder           exprFinder
	// deciding is a stand-in that is a whole term of a filter, so that NULL and false are alike to it.
	deciding *expr.Expr
	windows  []sharedWindow
	err      error
}

// attachAll replaces the stand-ins in exprs, in place, and returns input with the nodes that this takes.
func (b binder) attachAll(input Node, exprs []*expr.Expr) (Node, error) {
	a := &attacher{binder: b, top: input}
	for i, e := range exprs {
		exprs[i] = a.attach(e)
	}
	return a.top, a.err
}

// filter returns the rows of input that satisfy a condition, which may be nil.
func (b binder) filter(input Node, condition *expr.Expr) (Node, error) {
	a := &attacher{binder: b, top: input}
	var terms []*expr.Expr
	for _, term := range termsOf(condition) {
		if term.Any(isDeferred) {
			a.top, terms = filtered(a.top, terms), nil
		}
		a.deciding = term
		terms = append(terms, a.attach(term))
	}
	return filtered(a.top, terms), a.err
}

// termsOf returns the terms of the AND of some conditions, less those that are just TRUE.
func termsOf(conditions ...*expr.Expr) (terms []*expr.Expr) {
	for _, condition := range conditions {
		for _, term := range condition.Conjuncts() {
			if term.Op != expr.OpConstant || term.Value.Null || term.Value.Int == 0 {
				terms = append(terms, term)
			}
		}
	}
	return terms
}

func (a *attacher) attach(e *expr.Expr) *expr.Expr {
	if !e.Any(isDeferred) {
		return e
	}
	return e.Rewrite(func(part *expr.Expr) *expr.Expr {
		if !isDeferred(part) || a.err != nil {
			return nil
		}
		if at := a.finder.find(a.standIns, part); at >= 0 {
			return a.values[at]
		}
		value := a.valueOf(part)
		a.standIns = append(a.standIns, part)
		a.values = append(a.values, value)
		return value
	})
}

func (a *attacher) valueOf(standIn *expr.Expr) *expr.Expr {
	args := make([]*expr.Expr, len(standIn.Args))
	for i, arg := range standIn.Args {
		args[i] = a.attach(arg)
	}
	d := a.deferredOf(standIn)
	if a.err != nil {
		return standIn
	}
	if d.window != nil {
		return a.attachWindow(d.window, standIn, args)
	}
	if d.subquery == nil {
		n := a.random(a.top, standIn.Span)
		a.top = n
		return n.Results[0]
	}
	value, err := a.attachSubquery(d.subquery, standIn, args)
	if err != nil {
		a.err = err
		return standIn
	}
	return value
}
