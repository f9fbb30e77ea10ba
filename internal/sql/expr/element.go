package expr

import "slices"

// These let planning and indexes reason about the elements of an array.

// Applied returns a lambda's body with its parameter replaced, or nil if that would be wrong or large.
func Applied(body, argument *Expr) *Expr {
	const mostParts = 1000
	switch {
	case argument == nil || body == nil:
		return nil
	case argument.Op == OpVariable:
		return body
	case body.Any(func(e *Expr) bool { return e.Op == OpLambda }) || body.Size()*argument.Size() > mostParts*mostParts:
		return nil
	}
	return body.Rewrite(func(e *Expr) *Expr {
		if e.Op == OpVariable && e.Value.Int == 0 {
			return argument
		}
		return nil
	})
}

// HasFreeVariable reports whether e names the parameter of a lambda that is around it.
func HasFreeVariable(e *Expr) bool { return e.reachesPast(0) }

func (e *Expr) reachesPast(lambdas int64) bool {
	switch e.Op {
	case OpVariable:
		return e.Value.Int >= lambdas
	case OpLambda:
		lambdas++
	}
	return slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.reachesPast(lambdas) })
}

// OfSomeElement returns the body of a lambda that is true or, with bodyNegated, false of some element
// of Args[0] wherever e is true or, if negated, false. It returns nil if e says no such thing.
func (e *Expr) OfSomeElement(negated bool) (body *Expr, bodyNegated bool) {
	speaksOfSome := e.Name == AnyMatch && !negated || (e.Name == NoneMatch || e.Name == AllMatch) && negated
	if e.Op != OpEach || !speaksOfSome {
		return nil, false
	}
	return e.Args[1].Args[0], e.Name == AllMatch
}

// AnyElement returns any_match(array, x -> condition).
func AnyElement(array, condition *Expr) *Expr {
	lambda := Lambda("x", condition, condition.Span)
	return must(BindLambdaCall(&Call{Name: AnyMatch, Args: []*Expr{array, lambda}, Span: array.Span}))
}

const someElement = "some element"

// SomeElement returns a placeholder for the value of a lambda's body on any one element of an array. It cannot be evaluated.
func SomeElement(array, body *Expr) *Expr {
	return &Expr{Op: OpEach, Name: someElement, Type: body.Type, Args: []*Expr{array, Lambda("x", body, body.Span)}, Span: body.Span}
}

// AsSomeElement returns the parts of such a placeholder, or nil.
func (e *Expr) AsSomeElement() (array, body *Expr) {
	if e.Op != OpEach || e.Name != someElement {
		return nil, nil
	}
	return e.Args[0], e.Args[1].Args[0]
}
