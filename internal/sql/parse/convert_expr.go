package parse

import (
	"slices"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
)

func null(span fault.Span) *Expr {
	return &Expr{Kind: Constant, Span: span, Literal: Literal{Type: types.Of(types.Unknown), Value: types.Value{Null: true}}}
}

// raise puts e above its parts, and enforces the limit on nesting.
func (c *converter) raise(e *Expr, parts ...*Expr) {
	for _, part := range parts {
		e.height = max(e.height, part.height+1)
	}
	if e.height > maxDepth {
		c.tooDeep(e.Span, "expressions")
	}
}

// withArgs adds arguments to e.
func (c *converter) withArgs(e *Expr, args ...*Expr) *Expr {
	e.Args = append(e.Args, args...)
	c.raise(e, args...)
	return e
}

func (c *converter) exprsOf(nodes []ast.ExprNode) []*Expr {
	exprs := make([]*Expr, len(nodes))
	for i, node := range nodes {
		exprs[i] = c.exprOf(node)
	}
	return exprs
}

func (c *converter) exprOf(node ast.ExprNode) *Expr {
	if node == nil {
		return nil
	}
	if c.err != nil {
		return null(fault.Span{})
	}
	switch n := node.(type) {
	case *ast.ColumnNameExpr:
		if e, ok := c.meaningOf(n).(*Expr); ok {
			c.markVariable(e)
			return e
		}
	case *ast.FuncCallExpr:
		if function, ok := c.meaningOf(n).(*callee); ok {
			return c.callOf(function, n.Args)
		}
	case *ast.ParenthesesExpr:
		return c.exprOf(n.Expr)
	case *ast.BinaryOperationExpr:
		return c.chainOf(n)
	case *ast.RowExpr:
		return c.withArgs(&Expr{Kind: Call, Name: "row", Span: c.placeOf(n)}, c.exprsOf(n.Values)...)
	}
	c.unexpected(c.placeOf(node))
	return null(fault.Span{})
}

// callOf completes a callee with what its brackets hold.
func (c *converter) callOf(function *callee, nodes []ast.ExprNode) *Expr {
	e := function.Expr
	if len(nodes) == 1 {
		switch n := nodes[0].(type) {
		case *ast.CaseExpr:
			return c.caseOf(e, n)
		case *ast.SubqueryExpr:
			if len(c.variables) > 0 {
				c.unsupported(e.Span, "a subquery in a lambda")
			}
			c.apart++
			e.Query = c.queryOf(n.Query)
			c.apart--
			if e.Kind == Scalar {
				e.Span = e.Query.Span
			}
			return e
		}
	}
	if e.Kind == Cast && len(nodes) != 1 {
		c.unexpected(e.Span)
	}
	args := c.argumentsOf(nodes)
	if function.reversed {
		slices.Reverse(args)
	}
	return c.withArgs(e, args...)
}

func (c *converter) argumentsOf(nodes []ast.ExprNode) (args []*Expr) {
	for i := 0; i < len(nodes); i++ {
		head, isLambda := c.meaningOf(nodes[i]).(lambdaHead)
		if !isLambda {
			args = append(args, c.exprOf(nodes[i]))
			continue
		}
		i++
		outer := c.variables
		c.variables = append(c.variables, head.Path...)
		args = append(args, c.withArgs(head.Expr, c.exprOf(nodes[i])))
		c.variables = outer
	}
	return args
}

// markVariable tells a lambda's parameter from a column, which it hides.
func (c *converter) markVariable(e *Expr) {
	isNamed := func(variable Name) bool { return strings.EqualFold(variable.Text, e.Path[0].Text) }
	if e.Kind == Column && slices.ContainsFunc(c.variables, isNamed) {
		e.Kind = Variable
	}
}

func (c *converter) caseOf(e *Expr, n *ast.CaseExpr) *Expr {
	if n.Value != nil {
		e.Kind = Switch
		c.withArgs(e, c.exprOf(n.Value))
	}
	for _, when := range n.WhenClauses {
		c.withArgs(e, c.exprOf(when.Expr), c.exprOf(when.Result))
	}
	if n.ElseClause == nil {
		return c.withArgs(e, null(e.Span))
	}
	return c.withArgs(e, c.exprOf(n.ElseClause))
}
