package parse

import "github.com/pingcap/tidb/pkg/parser/ast"

// aside is an expression in a construct that MySQL lacks, such as QUALIFY. The bridge reads the construct itself,
// and the expression becomes a statement SELECT of its own, after the query's. An aside is that statement's position.
type aside int

// aside translates an expression that ends before a comma, a closing bracket or a clause.
func (b *bridge) aside() aside {
	outer, span := b.pieces, b.peek().span()
	b.pieces = nil
	b.emit("; SELECT", span, endsNothing)
	b.open(span, bracket{})
	depth := len(b.brackets)
	for !b.atEnd() && (len(b.brackets) > depth || !b.hasOperand() || !b.endsAside()) {
		b.step()
	}
	if len(b.brackets) > depth || !b.hasOperand() {
		b.unexpected(b.peek().span())
	}
	b.brackets = b.brackets[:depth-1]
	b.asides = append(b.asides, b.pieces)
	b.pieces = outer
	return aside(len(b.asides))
}

func (b *bridge) endsAside() bool {
	return b.is(b.peek(), ",", ")", "WINDOW", "ORDER", "UNION", "INTERSECT", "EXCEPT") || b.startsLimit(0)
}

// asidesInBrackets translates a list of them, which may be empty.
func (b *bridge) asidesInBrackets() (list []aside) {
	b.expect("(")
	for more := !b.is(b.peek(), ")"); more && b.err == nil; more = b.accept(",") {
		list = append(list, b.aside())
	}
	b.expect(")")
	return list
}

func (c *converter) exprAside(at aside) *Expr {
	return c.exprOf(c.withoutAlias(c.statements[at].(*ast.SelectStmt).Fields.Fields[0]))
}
