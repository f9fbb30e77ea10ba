package parse

import "strings"

// nullsFirst is the meaning of an entry of ORDER BY that says where the NULLs of the entry before it go.
type nullsFirst bool

// rowLimit is the meaning of the number after LIMIT.
type rowLimit struct{ limit, offset *Literal }

// orderWord translates what may follow an expression in ORDER BY.
func (b *bridge) orderWord(word string) bool {
	first := b.peek()
	clause := b.top().clause
	switch {
	case word == "ASC" || word == "DESC":
		b.emit(word, b.next().span(), endsOperand)
	case word == "NULLS" && b.is(b.ahead(1), "FIRST", "LAST"):
		b.next()
		placement := nullsFirst(b.is(b.next(), "FIRST"))
		if clause != inOrder && clause != inWindow {
			b.unexpected(b.since(first))
		}
		b.emit(",", b.since(first), endsNothing)
		b.emitAtom(placement, b.since(first))
		if b.is(b.peek(), "NULLS") {
			b.unexpected(b.peek().span())
		}
	default:
		return false
	}
	return true
}

// startsLimit reports whether the token at an offset starts LIMIT, OFFSET or FETCH, given that an operand precedes it.
// They are not reserved, so that a column can be named offset.
func (c *cursor) startsLimit(offset int) bool {
	return c.is(c.ahead(offset), "LIMIT", "OFFSET", "FETCH") && !c.is(c.ahead(offset+1), ",", "FROM")
}

// limitClause translates LIMIT, OFFSET and FETCH, in any order, which end a query.
func (b *bridge) limitClause() bool {
	first, top := b.peek(), b.top()
	if !b.hasOperand() || !b.startsLimit(0) {
		return false
	}
	if !top.holdsQuery {
		b.unexpected(first.span())
	}
	b.endFrom()
	limit := b.rowLimit()
	span := b.since(first)
	b.emit("LIMIT "+strings.TrimPrefix(b.placeholder(limit, span), placeholderPrefix), span, endsOperand)
	top.clause = inOrder
	next := b.peek()
	if !b.atEnd() && !b.is(next, ")", "UNION", "INTERSECT", "EXCEPT") && !b.refuse(b.upper(next)) {
		b.unexpected(next.span())
	}
	return true
}

func (c *cursor) rowLimit() (rows rowLimit) {
	for hasLimit := false; ; {
		switch {
		case rows.offset == nil && c.accept("OFFSET"):
			rows.offset = c.rowCount()
		case !hasLimit && c.accept("LIMIT", "ALL"):
			hasLimit = true
		case !hasLimit && c.accept("LIMIT"):
			rows.limit, hasLimit = c.rowCount(), true
		case !hasLimit && (c.accept("FETCH", "FIRST") || c.accept("FETCH", "NEXT")):
			rows.limit, hasLimit = c.fetchCount(), true
		default:
			return rows
		}
	}
}

func (c *cursor) fetchCount() *Literal {
	count := new(Integer(1))
	if !c.acceptOneOf("ROW", "ROWS") {
		count = c.rowCount()
	}
	with := c.peek()
	if c.accept("WITH", "TIES") {
		c.unsupported(c.since(with), "FETCH WITH TIES")
	}
	c.expect("ONLY")
	return count
}

func (c *cursor) rowCount() *Literal {
	l, ok := c.literal()
	if !ok {
		c.expected("a number of rows")
	}
	c.acceptOneOf("ROW", "ROWS")
	return &l
}
