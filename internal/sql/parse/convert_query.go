package parse

import (
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/minisql/minisql/internal/base/fault"
)

func selectAll(from Relation, span fault.Span) *Select {
	return &Select{Span: span, Items: []Item{{Expr: star(span)}}, From: from}
}

// queryClauses are the clauses around a term or a set operation.
type queryClauses struct {
	with  *ast.WithClause
	order *ast.OrderByClause
	limit *ast.Limit
}

func (c *converter) queryOf(node ast.ResultSetNode) *Select {
	if terms, isSet := node.(*ast.SetOprStmt); isSet {
		clauses := queryClauses{terms.With, terms.OrderBy, terms.Limit}
		return c.within(clauses, func() *Select { return c.setOperationOf(terms.SelectList.Selects) })
	}
	term := node.(*ast.SelectStmt)
	return c.within(queryClauses{term.With, term.OrderBy, term.Limit}, func() *Select { return c.termOf(term) })
}

// within converts the body of a query with its WITH in scope, and adds the clauses to it.
func (c *converter) within(clauses queryClauses, body func() *Select) *Select {
	outerWindows := c.namedWindows
	c.namedWindows = nil
	with, shadowed := c.declare(clauses.with)
	query := body()
	hasOwnOrder := query.OrderBy != nil || query.Limit != nil || query.Offset != nil
	if hasOwnOrder && (clauses.order != nil || clauses.limit != nil) || query.With != nil && with != nil {
		query = selectAll(query, query.Span)
	}
	if with != nil {
		query.With = with
	}
	if clauses.order != nil {
		query.OrderBy = c.orderOf(clauses.order.Items)
	}
	if clauses.limit != nil {
		rows := c.atoms[clauses.limit.Count.(ast.ValueExpr).GetValue().(uint64)].meaning.(rowLimit)
		query.Limit, query.Offset = rows.limit, rows.offset
	}
	for name, outer := range shadowed {
		c.commonTables[name] = outer
	}
	c.namedWindows = outerWindows
	return query
}

// visibleTable is a WITH query in scope, with the levels that reading it adds.
type visibleTable struct {
	*CommonTable
	levels int
	// recursion is set while its own query is converted, under WITH RECURSIVE.
	recursion *recursion
}

// declare brings the queries of a WITH into scope one by one, and returns what their names meant before.
func (c *converter) declare(clause *ast.WithClause) (with []*CommonTable, shadowed map[string]visibleTable) {
	if clause == nil {
		return nil, nil
	}
	shadowed = map[string]visibleTable{}
	outerDeepest := c.deepest
	for _, node := range clause.CTEs {
		common := c.atomOf(node.Name.O).meaning.(*CommonTable)
		name := strings.ToLower(common.Name.Text)
		if _, isTaken := shadowed[name]; isTaken {
			c.fail(common.Name.Span, fault.ErrInvalid, "WITH has two queries named %q", fault.Shorten(common.Name.Text))
		}
		c.deepest = c.depth
		shadowed[name] = c.commonTables[name]
		c.apart++
		own := &recursion{apart: c.apart}
		if clause.IsRecursive {
			c.commonTables[name] = visibleTable{CommonTable: common, recursion: own}
		}
		common.Query = c.queryOf(node.Query.Query)
		c.apart--
		c.splitRecursive(common, own.uses)
		c.commonTables[name] = visibleTable{CommonTable: common, levels: c.deepest - c.depth}
		with = append(with, common)
	}
	c.deepest = outerDeepest
	return with, shadowed
}

func (c *converter) headOf(term *ast.SelectStmt) *termHead {
	return c.meaningOf(term.Fields.Fields[0].Expr).(*termHead)
}

// termOf converts a query without its WITH, ORDER BY and LIMIT.
func (c *converter) termOf(term *ast.SelectStmt) *Select {
	head := c.headOf(term)
	c.descend(1, head.span)
	defer c.ascend(1)
	switch head.form {
	case valuesTerm:
		return selectAll(c.valuesOf(term.Fields.Fields[1:], head.span), head.span)
	case bracketTerm:
		inner := c.queryOf(term.From.TableRefs.Left.(*ast.TableSource).Source)
		if inner.DistinctOn != nil { // an ORDER BY outside must not choose its rows
			return selectAll(inner, inner.Span)
		}
		return inner
	default:
		return c.selectOf(term, head)
	}
}

func (c *converter) selectOf(s *ast.SelectStmt, head *termHead) *Select {
	query := &Select{Span: head.span, Distinct: head.distinct}
	c.defineWindows(s.WindowSpecs)
	for _, field := range s.Fields.Fields[1:] {
		query.Items = append(query.Items, Item{c.exprOf(field.Expr), c.aliasOf(field.AsName).name.Text})
	}
	if s.From != nil {
		query.From = c.relationOf(s.From.TableRefs)
	}
	query.Where = c.exprOf(s.Where)
	if s.GroupBy != nil {
		c.groupBy(query, s.GroupBy.Items)
	}
	if s.Having != nil {
		query.Having = c.exprOf(s.Having.Expr)
	}
	if head.qualify != 0 {
		query.Qualify = c.exprAside(head.qualify)
	}
	for _, key := range head.distinctOn {
		query.DistinctOn = append(query.DistinctOn, c.exprAside(key))
	}
	return query
}

func (c *converter) keysOf(items []*ast.ByItem, clause string) (keys []*Expr) {
	for _, item := range items {
		keys = append(keys, c.exprOf(item.Expr))
		if !item.NullOrder {
			c.unsupported(c.placeOf(item), "ASC or DESC in "+clause)
		}
	}
	return keys
}

func (c *converter) orderOf(items []*ast.ByItem) (order []Order) {
	for _, item := range items {
		first, isPlacement := c.meaningOf(item.Expr).(nullsFirst)
		if isPlacement && item.NullOrder {
			order[len(order)-1].NullsFirst = bool(first)
			continue
		}
		order = append(order, Order{Expr: c.exprOf(item.Expr), Descending: item.Desc})
	}
	return order
}

// setOperationOf converts the terms of set operators, which TiDB lists without regard to precedence.
func (c *converter) setOperationOf(terms []ast.Node) *Select {
	var unions, intersections setChain
	var unionLink setLink
	for i, node := range terms {
		term := node.(*ast.SelectStmt)
		link := c.headOf(term).link
		if i > 0 && link.kind != Intersect {
			unions.add(unionLink, intersections.whole)
			unionLink, intersections = link, setChain{}
		}
		outerDeepest := c.deepest
		c.deepest = c.depth
		query := c.termOf(term)
		intersections.add(link, setOperand{query, c.deepest - c.depth})
		c.deepest = max(c.deepest, outerDeepest)
		c.namedWindows = nil
	}
	unions.add(unionLink, intersections.whole)
	whole := unions.whole
	c.descend(whole.levels, whole.query.From.(*SetOperation).Span)
	c.ascend(whole.levels)
	return whole.query
}

// setOperand is a query, with the levels of queries and joins in it.
type setOperand struct {
	query  *Select
	levels int
}

// setChain joins operands from left to right, with one node for each run of the same operator.
type setChain struct {
	whole setOperand
	last  *SetOperation // which whole reads, if it has more than one operand
}

func (s *setChain) add(link setLink, operand setOperand) {
	if s.whole.query == nil {
		s.whole = operand
		return
	}
	if s.last == nil || link.setOperator != (setOperator{s.last.Kind, s.last.All}) {
		s.last = &SetOperation{Kind: link.kind, All: link.all, Queries: []*Select{s.whole.query}, Span: link.span}
		s.whole = setOperand{selectAll(s.last, s.whole.query.Span), s.whole.levels + 1}
	}
	s.last.Queries = append(s.last.Queries, operand.query)
	s.whole.levels = max(s.whole.levels, operand.levels+1)
}
