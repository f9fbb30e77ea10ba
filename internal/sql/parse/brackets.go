package parse

import (
	"cmp"

	"github.com/minisql/minisql/internal/base/fault"
)

// bracket is an open bracket or CASE, or the statement itself. Brackets bound the depth of the tree before
// TiDB's parser builds it, because that parser walks it recursively and a stack overflow cannot be recovered.
type bracket struct {
	closer  string // in the statement
	closing string // in the skeleton
	ends    ending

	// At most one of these says what the bracket holds.
	holdsQuery bool
	holdsAsOf  bool
	function   *callee
	unnest     *Unnest
	window     *windowHead
	// call is the one whose FILTER or ORDER BY it holds.
	call *callee

	clause      clause
	head        *termHead // of the current query
	isInGroupBy bool
	link        setLink // the last set operator
	openJoins   []*Join // that still await ON or USING
	crossJoin   *Join   // whose right side is being read
	betweens    int     // that still await their AND

	operators, inner int // in the current term: its operators, and the height of its deepest bracket
	height, joins    int
	ands, ors        chain
}

func roundBracket(start clause) bracket {
	return bracket{closer: ")", closing: ")", ends: endsOperand, clause: start}
}

// chain counts the links of a run of ANDs or of ORs.
type chain struct {
	links     int
	lastGroup int // the piece after which the next group starts
}

// chainGroup is the number of terms that get a pair of brackets, to keep a long chain's tree low.
const chainGroup = 500

func (b *bridge) top() *bracket { return &b.brackets[len(b.brackets)-1] }

func (c *cursor) tooDeep(span fault.Span, what string) {
	c.fail(span, fault.ErrLimit, "%s are nested past the limit of %d levels", what, maxDepth)
}

func (b *bridge) open(span fault.Span, opened bracket) {
	b.brackets = append(b.brackets, opened)
	if len(b.brackets) > maxDepth+1 {
		b.tooDeep(span, "expressions")
	}
}

func (b *bridge) close(closer string) {
	span, closed := b.peek().span(), *b.top()
	switch {
	case closed.closer != closer:
		b.unexpected(span)
		return
	case closed.function != nil && closed.function.Kind == Cast && closed.function.Literal.Type == nil:
		b.fail(span, fault.ErrSyntax, "expected AS and a type")
		return
	}
	b.endFrom()
	b.next()
	b.leave(span, closed.closing, closed.ends)
	b.lastCall = cmp.Or(closed.function, closed.call)
	if closed.unnest != nil {
		closed.unnest.Ordinality = b.accept("WITH", "ORDINALITY")
	}
}

// leave ends the innermost bracket in the skeleton.
func (b *bridge) leave(span fault.Span, closing string, end ending) {
	height := b.top().height + b.top().joins
	b.brackets = b.brackets[:len(b.brackets)-1]
	b.top().inner = max(b.top().inner, height)
	b.emit(closing, span, end)
	b.measure(span)
}

func (b *bridge) countOperator(span fault.Span) {
	b.top().operators++
	b.measure(span)
}

func (b *bridge) countJoin(span fault.Span) {
	top := b.top()
	top.joins++
	if top.joins > maxDepth {
		b.tooDeep(span, "queries and joins")
	}
}

// measure overestimates, so it allows more than the limit. The converter counts exactly.
func (b *bridge) measure(span fault.Span) {
	top := b.top()
	top.height = max(top.height, top.operators+top.inner)
	if top.height > 10*maxDepth {
		b.tooDeep(span, "expressions")
	}
}

// boundary translates a word or sign that ends an expression.
func (b *bridge) boundary(text string, span fault.Span) {
	top := b.top()
	top.operators, top.inner, top.betweens, top.ands, top.ors = 0, 0, 0, chain{}, chain{}
	b.emit(text, span, endsNothing)
}

func (b *bridge) connective(at level, links *chain, op operator) {
	top := b.top()
	top.operators, top.inner = 0, 0
	b.infix(at, op)
	links.links++
	if links.links%chainGroup != 0 || b.err != nil {
		return
	}
	last := len(b.pieces) - 1
	if links.links > chainGroup {
		b.pieces[links.lastGroup].text += " ("
		b.pieces[last].text = ") " + b.pieces[last].text
	}
	links.lastGroup = last
}

// findQueryBrackets returns the positions of the brackets ahead that hold a query. A query may start with one
// in brackets, like an expression or a join, so only what follows the inner bracket tells them apart.
func (c *cursor) findQueryBrackets() map[int]bool {
	holdsQuery := map[int]bool{}
	var open []int
	for scout := *c; !scout.atEnd() && len(open) <= maxDepth+1; {
		at := scout.at
		switch t := scout.next(); {
		case t.kind != tokenSign:
		case c.text[t.start] == '(':
			open = append(open, at)
			if scout.startsQuery() {
				holdsQuery[at] = true
			}
		case c.text[t.start] == ')' && len(open) > 0:
			inner := open[len(open)-1]
			open = open[:len(open)-1]
			isFirstInOuter := len(open) > 0 && open[len(open)-1] == inner-1
			if isFirstInOuter && holdsQuery[inner] && scout.continuesQuery() {
				holdsQuery[inner-1] = true
			}
		}
	}
	return holdsQuery
}

func (c *cursor) startsQuery() bool {
	if c.is(c.peek(), "TABLE") {
		return c.isPlainName(c.ahead(1)) || c.ahead(1).kind == tokenString || c.is(c.ahead(1), "?")
	}
	return c.is(c.peek(), "SELECT", "WITH", "VALUES")
}

func (c *cursor) continuesQuery() bool {
	return c.is(c.peek(), ")", "UNION", "INTERSECT", "EXCEPT", "ORDER") || c.startsLimit(0)
}
