package parse

import (
	"strconv"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/minisql/minisql/internal/base/fault"
)

// converter turns TiDB's tree of a skeleton into ours. After a failure it goes on with stand-ins, never with nil.
type converter struct {
	*cursor
	atoms      []atom
	statements []ast.StmtNode

	commonTables  map[string]visibleTable // by name in lower case
	namedWindows  map[string]namedWindow  // of the current query, likewise
	inNamedWindow bool
	// apart counts the subqueries in expressions, and the WITH queries, around the current place.
	apart     int
	variables []Name // of the lambdas around the current expression

	depth, deepest int // in queries and joins: now, and at most since a WITH query began
}

func newConverter(c *cursor, atoms []atom, statements []ast.StmtNode) *converter {
	return &converter{cursor: c, atoms: atoms, statements: statements, commonTables: map[string]visibleTable{}}
}

func (c *converter) atomOf(placeholder string) atom {
	number, _ := strconv.Atoi(strings.TrimPrefix(placeholder, placeholderPrefix))
	return c.atoms[number]
}

// meaningOf returns the meaning of a node that is a placeholder, alone or before brackets, and else nil.
func (c *converter) meaningOf(node ast.Node) any {
	switch n := node.(type) {
	case *ast.ColumnNameExpr:
		return c.atomOf(n.Name.Name.O).meaning
	case *ast.FuncCallExpr:
		return c.atomOf(n.FnName.O).meaning
	case *ast.TableName:
		return c.atomOf(n.Name.O).meaning
	default:
		return nil
	}
}

// placeOf returns the place of the first placeholder in node.
func (c *converter) placeOf(node ast.Node) fault.Span {
	finder := placeFinder{converter: c}
	node.Accept(&finder)
	return finder.span
}

type placeFinder struct {
	*converter
	span fault.Span
}

func (f *placeFinder) Enter(node ast.Node) (ast.Node, bool) {
	switch n := node.(type) {
	case *ast.ColumnName:
		f.span = f.atomOf(n.Name.O).span
	case *ast.TableName:
		f.span = f.atomOf(n.Name.O).span
	case *ast.FuncCallExpr:
		f.span = f.atomOf(n.FnName.O).span
		return node, true
	}
	return node, false
}

func (f *placeFinder) Leave(node ast.Node) (ast.Node, bool) { return node, f.span == fault.Span{} }

// aliasOf returns the alias that a placeholder stands for, which has no name if there is no placeholder.
func (c *converter) aliasOf(placeholder ast.CIStr) alias {
	if placeholder.O == "" {
		return alias{}
	}
	a := c.atomOf(placeholder.O)
	named, ok := a.meaning.(alias)
	if !ok {
		c.unexpected(a.span)
	}
	return named
}

// descend enforces the limit on nesting for some more levels of queries and joins.
func (c *converter) descend(levels int, span fault.Span) {
	c.depth += levels
	c.deepest = max(c.deepest, c.depth)
	if c.depth > maxDepth+1 {
		c.tooDeep(span, "queries and joins")
	}
}

func (c *converter) ascend(levels int) { c.depth -= levels }
