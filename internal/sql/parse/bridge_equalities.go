package parse

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
)

// Programs write key lists as chains such as id = 1 OR id = 2 OR ..., in which a term would cost
// kilobytes in three trees. The bridge reads a long chain as one IN for each operand instead.
const (
	longChain      = 64 // equalities; a shorter chain stays as it was written
	longestOperand = 32 // tokens
)

// equality is operand = literal, either way round.
type equality struct {
	from, to int // the operand's tokens
	sign     fault.Span
	literal  Literal
}

// keyList is equalities that mean the same as an IN, with the first of them.
type keyList struct {
	equality
	literals *Literals
}

// equalities translates the equalities that come next after an OR, each with the OR that follows it.
func (b *bridge) equalities() {
	start := b.mark()
	if start.at < b.shortChainEnd {
		return
	}
	lists, count := b.keyLists()
	if b.err != nil {
		return
	}
	end, or := b.at, b.previous().span()
	if count < longChain {
		b.backTo(start)
		b.shortChainEnd = end
		return
	}
	for _, list := range lists {
		if b.err != nil {
			return
		}
		b.at = list.from
		for b.at < list.to && b.err == nil {
			b.step()
		}
		if b.err != nil {
			return
		}
		b.infix(levelCompare, operator{form: inForm, span: list.sign})
		b.emitList(list.literals, list.sign)
		b.or(or)
	}
	if b.err == nil {
		b.at = end
	}
}

// keyLists reads equalities for as long as an OR follows each, and counts them.
func (c *cursor) keyLists() (lists []*keyList, count int) {
	// An IN brings its members to one type, so literals of different kinds stay apart.
	type subject struct {
		operand string
		kind    types.Kind
	}
	known := map[subject]*keyList{}
	for ; ; count++ {
		start := c.mark()
		e, ok := c.equality()
		if !ok || !c.accept("OR") {
			c.backTo(start)
			return lists, count
		}
		key := subject{c.text[c.tokens.at(e.from).start:c.tokens.at(e.to-1).end], e.literal.Type.Kind}
		list := known[key]
		if list == nil {
			list = &keyList{e, c.newList()}
			known[key] = list
			lists = append(lists, list)
		}
		c.keep(list.literals, e.literal)
	}
}

// equality reads one, in any number of brackets. If it fails, the cursor may have moved.
func (c *cursor) equality() (e equality, ok bool) {
	brackets := 0
	for c.accept("(") {
		brackets++
	}
	var literalFirst bool
	e.literal, literalFirst = c.literal()
	if literalFirst {
		e.sign = c.peek().span()
		if !c.accept("=") {
			return e, false
		}
	}
	e.from = c.at
	if !c.skipOperand() {
		return e, false
	}
	e.to = c.at
	if !literalFirst {
		e.sign = c.peek().span()
		if !c.accept("=") {
			return e, false
		}
		e.literal, ok = c.literal()
		if !ok {
			return e, false
		}
	}
	for brackets > 0 && c.accept(")") {
		brackets--
	}
	return e, brackets == 0
}

// skipOperand passes a column or a short call, which has the same value wherever it has the same text.
func (c *cursor) skipOperand() bool {
	if !c.isPlainName(c.peek()) {
		return false
	}
	limit := c.at + longestOperand
	c.next()
	for c.is(c.peek(), ".") && isName(c.ahead(1)) {
		c.at += 2
	}
	if !c.accept("(") {
		return true
	}
	for depth := 1; depth > 0; {
		switch t := c.next(); {
		case t.kind == tokenEnd || c.at > limit || c.is(t, "?", "OR"):
			return false
		case c.is(t, "("):
			depth++
		case c.is(t, ")"):
			depth--
		}
	}
	return true
}
