package parse

import (
	"slices"

	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/opcode"

	"github.com/minisql/minisql/internal/base/fault"
)

// link is an infix operator with its right operand.
type link struct {
	operator
	right ast.ExprNode
}

// chainOf converts a run of the operators of one level.
func (c *converter) chainOf(last *ast.BinaryOperationExpr) *Expr {
	terms := termsOf(last)
	if last.Op == opcode.LogicAnd || last.Op == opcode.Mul { // levelNot and levelSign
		return c.prefixed(terms[:len(terms)-1], last.R)
	}
	links := make([]link, len(terms)/2)
	for i := range links {
		links[i] = link{c.meaningOf(terms[2*i+1]).(operator), terms[2*i+2]}
	}
	e := c.exprOf(terms[0])
	for len(links) > 0 {
		e, links = c.applyFirst(e, links)
	}
	return e
}

// termsOf returns the operands and the operators' placeholders of a chain, in the order of the text.
func termsOf(last *ast.BinaryOperationExpr) (terms []ast.ExprNode) {
	for node := last; ; {
		terms = append(terms, node.R)
		before, ok := node.L.(*ast.BinaryOperationExpr)
		if !ok || before.Op != last.Op {
			terms = append(terms, node.L)
			slices.Reverse(terms)
			return terms
		}
		node = before
	}
}

func (c *converter) prefixed(prefixes []ast.ExprNode, operand ast.ExprNode) *Expr {
	e := c.exprOf(operand)
	for _, node := range slices.Backward(prefixes) {
		op, ok := c.meaningOf(node).(operator)
		if !ok {
			// This is NOT after a tighter operator, and converting its chain says so.
			return c.exprOf(node)
		}
		e = c.apply(op, e)
	}
	return e
}

// applyFirst applies the first of some links to left, and returns those that it has not used.
func (c *converter) applyFirst(left *Expr, links []link) (*Expr, []link) {
	first, rest := links[0], links[1:]
	comesNext := func(form operatorForm) bool { return len(rest) > 0 && rest[0].form == form }
	switch {
	case first.form == likeForm && comesNext(escapeForm), first.form == betweenForm && comesNext(upperBoundForm):
		return c.apply(first.operator, left, c.exprOf(first.right), c.exprOf(rest[0].right)), rest[1:]
	case first.form == betweenForm:
		c.fail(first.span, fault.ErrSyntax, "BETWEEN needs two values with AND between them")
	case first.form == escapeForm, first.form == upperBoundForm:
		c.unexpected(first.span)
	default:
		return c.infixOf(left, first), rest
	}
	return left, nil
}

func (c *converter) infixOf(left *Expr, l link) *Expr {
	switch l.form {
	case connectiveForm:
		return c.connect(l.operator, left, c.exprOf(l.right))
	case nullForm:
		return c.apply(l.operator, left)
	case fieldForm:
		return c.withArgs(&Expr{Kind: Field, Path: l.path, Span: l.span}, left)
	case castForm:
		// In DuckDB, whose spelling this is, JSON and its text are the same. For CAST, a text is a JSON string.
		if name := l.target.String(); name == "json" || name == "varchar" {
			return c.apply(operator{name: "::" + name, span: l.span}, left)
		}
		return c.withArgs(&Expr{Kind: Cast, Name: "cast", Literal: Literal{Type: l.target}, Span: l.span}, left)
	case inForm:
		return c.negateIf(l.operator, c.inOf(left, l))
	case overForm:
		return c.over(left, l.right.(*ast.WindowFuncExpr).Spec)
	case filterForm:
		if left.Filter != nil {
			c.unexpected(l.span)
		}
		left.Filter = c.exprOf(l.right)
		c.raise(left, left.Filter)
		return left
	case orderedForm:
		if left.OrderBy != nil {
			c.unexpected(l.span)
		}
		left.OrderBy = c.orderOf(l.right.(*ast.WindowFuncExpr).Spec.OrderBy.Items)
		for _, order := range left.OrderBy {
			c.raise(left, order.Expr)
		}
		return left
	default:
		return c.apply(l.operator, left, c.exprOf(l.right))
	}
}

// connect makes one call of all the terms of AND or of OR, whatever brackets they are in.
func (c *converter) connect(op operator, left, right *Expr) *Expr {
	if left.Kind != Call || left.Name != op.name {
		left = c.apply(op, left)
	}
	if right.Kind == Call && right.Name == op.name {
		return c.withArgs(left, right.Args...)
	}
	return c.withArgs(left, right)
}

func (c *converter) inOf(value *Expr, l link) *Expr {
	in := c.withArgs(&Expr{Kind: In, Span: l.span}, value)
	if list, ok := c.meaningOf(l.right).(*Literals); ok {
		in.List = list
		return in
	}
	members := c.exprOf(l.right)
	in.Query = members.Query
	return c.withArgs(in, members.Args...)
}

func (c *converter) apply(op operator, args ...*Expr) *Expr {
	if op.name == "ilike" {
		op.name = "like"
		for i, arg := range args {
			args[i] = c.apply(operator{name: "lower", span: op.span}, arg)
		}
	}
	return c.negateIf(op, c.withArgs(&Expr{Kind: Call, Name: op.name, Span: op.span}, args...))
}

func (c *converter) negateIf(op operator, e *Expr) *Expr {
	if op.negated {
		return c.apply(operator{name: "not", span: op.span}, e)
	}
	return e
}
