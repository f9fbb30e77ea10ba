package parse

import "github.com/minisql/minisql/internal/base/fault"

// AsOf is FOR VERSION AS OF or FOR TIMESTAMP AS OF.
type AsOf struct {
	IsTime bool
	// Value has no column, subquery or window.
	Value *Expr
}

// String returns the keywords.
func (a *AsOf) String() string {
	if a.IsTime {
		return "FOR TIMESTAMP AS OF"
	}
	return "FOR VERSION AS OF"
}

// RefuseAsOf returns the error for a table that has only its present state.
func (t *Table) RefuseAsOf() error {
	what := ""
	if t.Common != nil {
		what = ", not for a WITH query"
	}
	return fault.At(t.Span, fault.ErrUnsupported, "%s is supported only for Iceberg and Delta tables%s", t.AsOf, what)
}

// startsAsOf also knows the spellings of Spark and Hive, which may lack FOR or have the words with SYSTEM.
func (c *cursor) startsAsOf() bool {
	units := []string{"VERSION", "TIMESTAMP", "SYSTEM_VERSION", "SYSTEM_TIME"}
	if c.is(c.peek(), "FOR") {
		return c.is(c.ahead(1), units...)
	}
	return c.is(c.peek(), units...) && c.is(c.ahead(1), "AS") && c.is(c.ahead(2), "OF")
}

func (c *cursor) asOfKeywords() *AsOf {
	c.accept("FOR")
	asOf := &AsOf{IsTime: c.is(c.next(), "TIMESTAMP", "SYSTEM_TIME")}
	c.expect("AS", "OF")
	return asOf
}

// tableAsOf opens a bracket for the value. The statement has none, so endAsOf closes it.
func (b *bridge) tableAsOf(table *Table) {
	table.AsOf = b.asOfKeywords()
	b.emit("( SELECT "+b.placeholder(table, table.Span)+" ,", table.Span, endsNothing)
	b.open(table.Span, bracket{holdsAsOf: true})
}

// endAsOf closes the value of an AS OF, if the bridge is in one and the next token is no part of it.
func (b *bridge) endAsOf() bool {
	if !b.top().holdsAsOf || !b.hasOperand() {
		return false
	}
	next := b.peek()
	if b.is(next, "+", "-", "*", "/", "%", "||", "[", ".") || b.is(next, "AT") && b.is(b.ahead(1), "TIME") {
		return false
	}
	b.leave(next.span(), ")", endsOperand)
	return true
}

// misplacedAsOf fails at an AS OF that follows an alias, a subquery or another AS OF.
func (b *bridge) misplacedAsOf() bool {
	followsRelation := b.top().clause == inFrom && b.hasOperand() || b.top().clause == afterTerm
	if !followsRelation || !b.startsAsOf() {
		return false
	}
	first := b.peek()
	asOf := b.asOfKeywords()
	b.fail(b.since(first), fault.ErrSyntax, "%s can stand only right after a table's name in FROM, before its alias", asOf)
	return true
}

func (c *converter) checkConstant(asOf *AsOf) {
	asOf.Value.Walk(func(e *Expr) {
		switch {
		case e.Kind == Column && !asOf.IsTime:
			c.fail(e.Span, fault.ErrInvalid, "%s needs a constant, not a column; the name of a branch or a tag goes in single quotes", asOf)
		case e.Kind == Column:
			c.fail(e.Span, fault.ErrInvalid, "%s needs a constant, not a column", asOf)
		case e.Query != nil || e.Over != nil:
			c.fail(e.Span, fault.ErrInvalid, "%s needs a constant, not a subquery or a window", asOf)
		}
	})
}
