package parse

import "github.com/minisql/minisql/internal/base/fault"

// clause is the part of a query that the bridge is in.
type clause uint8

const (
	inExpression clause = iota // in brackets or a CASE that have no clauses
	beforeTerm                 // at the start of a query, or after a set operator
	afterCommonTable
	inItems
	inFrom
	inOn
	inConditions // WHERE, GROUP BY or HAVING
	afterNamedWindow
	afterQualify
	inValues
	afterTerm // after a query in brackets, or TABLE and its name
	inOrder
	inWindow // in the brackets of a window
)

// isComplete reports whether nothing more can belong to the clause.
func (c clause) isComplete() bool {
	return c == afterTerm || c == afterNamedWindow || c == afterQualify
}

// termForm is the form of a query without its set operators, ORDER BY and LIMIT.
type termForm uint8

const (
	selectTerm termForm = iota
	valuesTerm
	bracketTerm
)

// termHead is the meaning of the first placeholder after SELECT.
type termHead struct {
	form     termForm
	distinct bool
	span     fault.Span
	link     setLink // to the term before it

	distinctOn []aside
	qualify    aside // or 0
}

// setLink is a set operator, and its place.
type setLink struct {
	setOperator
	span fault.Span
}

type setOperator struct {
	kind SetKind
	all  bool
}

// term starts a query, or an operand of a set operator.
func (b *bridge) term() {
	t, top := b.peek(), b.top()
	head := &termHead{span: t.span(), link: top.link}
	top.head = head
	start := func(form termForm, next clause, ending string) {
		head.form, b.top().clause = form, next
		b.boundary("SELECT "+b.placeholder(head, head.span)+ending, head.span)
	}
	switch {
	case b.accept("SELECT", "DISTINCT", "ON"):
		head.distinctOn = b.asidesInBrackets()
		if head.distinctOn == nil {
			b.unexpected(b.previous().span())
		}
		start(selectTerm, inItems, " ,")
	case b.accept("SELECT"):
		head.distinct = b.accept("DISTINCT")
		if !head.distinct && !b.is(b.ahead(1), ",", "FROM") {
			b.accept("ALL")
		}
		start(selectTerm, inItems, " ,")
	case b.accept("VALUES"):
		start(valuesTerm, inValues, " ,")
		b.literalRows()
	case b.accept("TABLE"):
		start(selectTerm, afterTerm, " , "+b.placeholder(star(head.span), head.span)+" FROM")
		table := b.table()
		b.emitAtom(table, table.Span)
	case b.is(t, "("):
		start(bracketTerm, afterTerm, " FROM")
		b.queryInBrackets()
	case b.accept("WITH"):
		b.emit("WITH", t.span(), endsNothing)
		if !b.is(b.ahead(1), "AS", "(") && b.accept("RECURSIVE") {
			b.emit("RECURSIVE", t.span(), endsNothing)
		}
		b.commonTable()
	case b.is(t, "FROM"):
		b.unsupportedBut(t.span(), fromFirst, startWithSelect)
	default:
		b.expected("SELECT", "SELECT", "VALUES")
	}
}

func star(span fault.Span) *Expr { return &Expr{Kind: Star, Span: span} }

func (b *bridge) queryInBrackets() {
	span := b.peek().span()
	b.expect("(")
	b.emit("(", span, endsNothing)
	b.open(span, bracket{closer: ")", closing: ")", ends: endsOperand, clause: beforeTerm, holdsQuery: true})
}

func (b *bridge) commonTable() {
	common := &CommonTable{Name: b.name("a name for the query")}
	if b.is(b.peek(), "(") {
		common.Columns = b.columnNames()
	}
	b.expect("AS")
	b.emit(b.placeholder(common, common.Name.Span)+" AS", common.Name.Span, endsNothing)
	b.top().clause = afterCommonTable
	b.queryInBrackets()
}

func (b *bridge) afterCommonTable() {
	if !b.is(b.peek(), ",") {
		b.term()
		return
	}
	b.boundary(",", b.next().span())
	b.commonTable()
}

// clauseWord translates a word that starts a clause, or a comma that starts more than an expression.
func (b *bridge) clauseWord(word string) bool {
	top := b.top()
	inSelect := top.holdsQuery && top.clause >= inItems && top.clause <= inConditions
	switch word {
	case "FROM":
		b.startClause(word, inFrom, top.clause == inItems)
	case "WHERE", "GROUP", "HAVING":
		b.startClause(word, inConditions, inSelect)
	case "QUALIFY":
		return b.qualify(inSelect || top.clause == afterNamedWindow)
	case "WINDOW":
		if !b.hasOperand() || !isName(b.ahead(1)) || !b.is(b.ahead(2), "AS") {
			return false
		}
		b.startClause(word, afterNamedWindow, inSelect || top.clause == afterQualify)
		b.namedWindow()
	case "ORDER":
		if top.clause == inWindow {
			b.startClause(word, inWindow, true)
		} else {
			b.startClause(word, inOrder, top.holdsQuery)
		}
	case "UNION":
		b.setOperator(Union)
	case "INTERSECT":
		b.setOperator(Intersect)
	case "EXCEPT":
		b.setOperator(Except)
	case ",":
		return b.clauseComma()
	default:
		return b.limitClause()
	}
	return true
}

func (b *bridge) startClause(word string, next clause, allowed bool) {
	span := b.peek().span()
	if !allowed {
		b.unexpected(span)
		return
	}
	b.endFrom()
	if b.top().clause == inItems && next != inFrom {
		// Without FROM, MySQL has no WINDOW, and wants HAVING first.
		b.emit("FROM "+b.placeholder(filler{}, span), span, endsOperand)
	}
	b.next()
	b.boundary(word, span)
	b.top().clause, b.top().isInGroupBy = next, word == "GROUP"
}

// qualify translates QUALIFY, unless the word is a name.
func (b *bridge) qualify(isAllowed bool) bool {
	next := b.ahead(1)
	startsCondition := next.kind != tokenEnd && !b.is(next, ",", ")") && (!b.is(next, reserved...) || b.is(next, "NOT", "CASE") || b.is(b.ahead(2), "(") && b.is(next, "LEFT", "RIGHT"))
	if !b.hasOperand() || !startsCondition || b.startsLimit(1) || !isAllowed {
		return false
	}
	b.endFrom()
	span := b.next().span()
	if b.top().clause == inItems {
		b.emit("FROM "+b.placeholder(filler{}, span), span, endsOperand)
	}
	condition := b.aside()
	top := b.top()
	top.head.qualify, top.clause, top.isInGroupBy = condition, afterQualify, false
	return true
}

// excluded reads the EXCLUDE after a *, if there is one.
func (c *cursor) excluded() []Name {
	switch {
	case c.is(c.ahead(1), "(") && c.accept("EXCLUDE"):
		return c.columnNames()
	case c.isPlainName(c.ahead(1)) && c.accept("EXCLUDE"):
		return []Name{c.name("a column's name")}
	default:
		return nil
	}
}

func (b *bridge) clauseComma() bool {
	switch b.top().clause {
	case inFrom, inOn:
		b.commaJoin()
	case inValues:
		b.boundary(",", b.next().span())
		b.literalRows()
	case afterNamedWindow:
		b.boundary(",", b.next().span())
		b.namedWindow()
	default:
		return false
	}
	return true
}

func (b *bridge) setOperator(kind SetKind) {
	first, top := b.peek(), b.top()
	if top.clause == inOrder {
		b.fail(first.span(), fault.ErrSyntax, "a query with ORDER BY or LIMIT needs brackets before %s", kind)
	}
	b.startClause("UNION", beforeTerm, top.holdsQuery)
	all := b.accept("ALL")
	if !all {
		b.accept("DISTINCT")
	}
	if b.is(b.peek(), "CORRESPONDING") {
		b.unsupported(b.peek().span(), "CORRESPONDING")
	}
	top.link = setLink{setOperator{kind, all}, first.span()}
}
