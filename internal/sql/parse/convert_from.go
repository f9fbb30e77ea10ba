package parse

import (
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/minisql/minisql/internal/base/fault"
)

// relationOf returns nil for the filler in a FROM that the query does not have.
func (c *converter) relationOf(node ast.ResultSetNode) Relation {
	switch n := node.(type) {
	case *ast.Join:
		return c.joinOf(n)
	case *ast.TableSource:
		relation := c.relationOf(n.Source)
		a := c.aliasOf(n.AsName)
		if a.name.Text != "" {
			relation = &Aliased{Relation: relation, Name: a.name, Columns: a.columns}
		}
		if a.sample != nil {
			relation = &Sampled{relation, *a.sample}
		}
		return relation
	case *ast.TableName:
		return c.tableOf(n)
	case *ast.SelectStmt:
		switch head := c.meaningOf(n.Fields.Fields[0].Expr).(type) {
		case joinBrackets:
			return c.relationOf(n.From.TableRefs)
		case *Lateral:
			head.Query = c.queryOf(n.From.TableRefs.Left.(*ast.TableSource).Source)
			return head
		case *Table:
			head.AsOf.Value = c.exprOf(c.withoutAlias(n.Fields.Fields[1]))
			c.checkConstant(head.AsOf)
			return c.inScope(head)
		case *Unnest:
			for _, field := range n.Fields.Fields[1:] {
				head.Args = append(head.Args, c.exprOf(c.withoutAlias(field)))
			}
			return head
		}
	}
	return c.queryOf(node)
}

func (c *converter) tableOf(node *ast.TableName) Relation {
	switch table := c.meaningOf(node).(type) {
	case filler:
		return nil
	case *Table:
		return c.inScope(table)
	default:
		c.unexpected(c.placeOf(node))
		return new(Table)
	}
}

// inScope gives a table the WITH query that its name means, if there is one.
func (c *converter) inScope(table *Table) *Table {
	if len(table.Path) == 1 {
		visible := c.commonTables[strings.ToLower(table.Path[0].Text)]
		table.Common = visible.CommonTable
		if visible.recursion != nil {
			c.noteRecursion(visible.recursion, table)
		}
		c.descend(visible.levels, table.Span)
		c.ascend(visible.levels)
	}
	if table.Common != nil && table.AsOf != nil {
		c.failWith(table.Span, table.RefuseAsOf())
	}
	return table
}

func (c *converter) joinOf(node *ast.Join) Relation {
	var join *Join
	left := node.Left
	switch {
	case node.Right == nil:
		return c.relationOf(left)
	case node.On != nil:
		join = c.meaningOf(node.On.Expr).(*Join)
	case node.Using != nil:
		join = c.atomOf(node.Using[0].Name.O).meaning.(*Join)
	default:
		comma := left.(*ast.Join)
		join, left = c.meaningOf(comma.Right.(*ast.TableSource).Source).(*Join), comma.Left
	}
	c.descend(1, join.Span)
	defer c.ascend(1)
	join.Left = c.relationOf(left)
	join.Right = c.relationOf(node.Right)
	if node.On != nil {
		join.On = c.exprOf(node.On.Expr.(*ast.FuncCallExpr).Args[0])
	}
	return join
}

func (c *converter) withoutAlias(field *ast.SelectField) ast.ExprNode {
	if field.AsName.O != "" {
		c.unexpected(c.atomOf(field.AsName.O).span)
	}
	return field.Expr
}

func (c *converter) valuesOf(fields []*ast.SelectField, span fault.Span) *Values {
	values := &Values{Span: span}
	for _, field := range fields {
		node := c.withoutAlias(field)
		rows, areLiterals := c.meaningOf(node).(Rows)
		if !areLiterals {
			row := c.rowOf(node)
			rows = Rows{Exprs: row, Width: len(row), Span: row[0].Span}
		}
		values.Rows = append(values.Rows, rows)
		if width := values.Rows[0].Width; rows.Width != width {
			c.fail(rows.Span, fault.ErrInvalid, "this row of VALUES has %s, but the first has %d", fault.Counted(rows.Width, "value"), width)
		}
	}
	return values
}

func (c *converter) rowOf(node ast.ExprNode) []*Expr {
	switch n := node.(type) {
	case *ast.ParenthesesExpr:
		return c.rowOf(n.Expr)
	case *ast.RowExpr:
		return c.exprsOf(n.Values)
	case *ast.FuncCallExpr:
		function, ok := c.meaningOf(n).(*callee)
		if ok && function.Name == "row" && !function.Distinct && len(n.Args) > 0 {
			return c.exprsOf(n.Args)
		}
	}
	return []*Expr{c.exprOf(node)}
}
