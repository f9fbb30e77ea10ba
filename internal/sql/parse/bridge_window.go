package parse

import (
	"math"

	"github.com/minisql/minisql/internal/base/fault"
)

// windowHead is the meaning of the first placeholder in a window's brackets: all of it but its expressions.
type windowHead struct {
	name  Name // in the WINDOW clause
	base  Name // of the window that it starts from, if any
	bare  bool // OVER base, without brackets
	frame *Frame
}

// windowWord translates OVER, or the frame of a window.
func (b *bridge) windowWord(word string) bool {
	switch {
	case b.last == endsCall && b.is(b.ahead(2), "OVER") && b.lastCall != nil && b.nullTreatment(b.lastCall):
	case b.last == endsCall && word == "OVER" && (b.is(b.ahead(1), "(") || b.isPlainName(b.ahead(1))):
		b.over()
	case b.top().window != nil && b.hasOperand() && b.is(b.peek(), "ROWS", "RANGE", "GROUPS"):
		b.top().window.frame = b.frame()
	default:
		return false
	}
	return true
}

func (b *bridge) over() {
	span := b.next().span()
	b.infix(levelPostfix, operator{form: overForm, span: span})
	b.emit("RANK ( ) OVER", span, endsNothing)
	if b.is(b.peek(), "(") {
		b.windowInBrackets(new(windowHead))
		return
	}
	head := &windowHead{base: b.name("a window"), bare: true}
	b.emit("( "+b.placeholder(head, head.base.Span)+" )", head.base.Span, endsOperand)
}

func (b *bridge) namedWindow() {
	head := &windowHead{name: b.name("a name for the window")}
	b.expect("AS")
	b.emit(b.placeholder(filler{}, head.name.Span)+" AS", head.name.Span, endsNothing)
	b.windowInBrackets(head)
}

func (b *bridge) windowInBrackets(head *windowHead) {
	span := b.peek().span()
	b.expect("(")
	b.emit("( "+b.placeholder(head, span), span, endsOperand)
	inside := roundBracket(inWindow)
	inside.window = head
	b.open(span, inside)
	if b.isPlainName(b.peek()) && b.is(b.ahead(1), ")", "PARTITION", "ORDER", "ROWS", "RANGE", "GROUPS") {
		head.base = b.name("a window")
	}
	partition := b.peek()
	if b.accept("PARTITION") {
		b.expect("BY")
		b.boundary("PARTITION BY", b.since(partition))
	}
}

// boundSide is where a bound of a frame lies, in the order of rows.
type boundSide uint8

const (
	unboundedPreceding boundSide = iota
	preceding
	currentRow
	following
	unboundedFollowing
)

type frameBound struct {
	side     boundSide
	offset   int64
	distance *Literal
}

// frame reads the frame that ends a window's brackets.
func (c *cursor) frame() *Frame {
	unit := c.next()
	if c.is(unit, "GROUPS") {
		c.unsupportedBut(unit.span(), "a GROUPS frame", "number the groups with dense_rank() in a subquery, and write a RANGE over that")
	}
	isRange := c.is(unit, "RANGE")
	hasEnd := c.accept("BETWEEN")
	from, to := c.frameBound(isRange), frameBound{side: currentRow}
	if hasEnd {
		c.expect("AND")
		to = c.frameBound(isRange)
	}
	switch {
	case from.side == unboundedFollowing:
		c.fail(c.since(unit), fault.ErrInvalid, "a frame cannot start at UNBOUNDED FOLLOWING")
	case to.side == unboundedPreceding:
		c.fail(c.since(unit), fault.ErrInvalid, "a frame cannot end at UNBOUNDED PRECEDING")
	case from.side > to.side:
		c.fail(c.since(unit), fault.ErrInvalid, "this frame ends before it starts")
	case c.is(c.peek(), "EXCLUDE"):
		c.unsupported(c.peek().span(), "EXCLUDE in a frame")
	case !c.is(c.peek(), ")"):
		c.expected(")")
	}
	return &Frame{Range: isRange, From: from.offset, To: to.offset, FromDistance: from.distance, ToDistance: to.distance}
}

func (c *cursor) frameBound(isRange bool) frameBound {
	switch {
	case c.accept("UNBOUNDED", "PRECEDING"):
		return frameBound{side: unboundedPreceding, offset: math.MinInt64}
	case c.accept("UNBOUNDED", "FOLLOWING"):
		return frameBound{side: unboundedFollowing, offset: math.MaxInt64}
	case c.accept("CURRENT", "ROW"):
		return frameBound{side: currentRow}
	case c.atEnd() || c.is(c.peek(), "UNBOUNDED", "CURRENT", "AND", ")"):
		c.expected("UNBOUNDED PRECEDING, UNBOUNDED FOLLOWING, CURRENT ROW or a number of rows")
	}
	bound := frameBound{side: following, offset: 1}
	if isRange {
		bound.distance = c.frameDistance()
	} else {
		bound.offset = c.frameOffset()
	}
	if c.accept("PRECEDING") {
		bound.side, bound.offset = preceding, -bound.offset
	} else if !c.accept("FOLLOWING") {
		c.expected("PRECEDING or FOLLOWING", "PRECEDING", "FOLLOWING")
	}
	return bound
}

func (c *cursor) frameLiteral() (_ Literal, hasValue bool) {
	first := c.peek()
	l, ok := c.literal()
	if !ok || c.peek().kind == tokenSign && !c.is(c.peek(), ")") {
		c.unsupported(first.span(), "an expression as a frame's offset")
	}
	return l, c.err == nil && (!l.Parameter || !c.lacksValues)
}

func (c *cursor) frameDistance() *Literal {
	l, hasValue := c.frameLiteral()
	v := l.Value
	if hasValue && (!l.Type.IsNumber() && !l.Type.IsInterval() || v.Null || v.Int < 0 || v.Wide.Hi < 0 || v.Float < 0 || math.IsNaN(v.Float)) {
		c.fail(l.Span, fault.ErrInvalid, "the offset of a RANGE must be a number or an interval, 0 or more")
	}
	return &l
}

// farthestOffset is past the end of any partition, and can be added to a row's number without overflow.
const farthestOffset = 1 << 62

func (c *cursor) frameOffset() int64 {
	l, hasValue := c.frameLiteral()
	if hasValue && (!l.Type.IsInteger() || l.Value.Null || l.Value.Int < 0) {
		c.fail(l.Span, fault.ErrInvalid, "a frame's offset must be a whole number, 0 or more")
	}
	return min(l.Value.Int, farthestOffset)
}
