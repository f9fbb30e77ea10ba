package parse

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
)

// operatorWords name operators in the tree, so that a function of such a name would pass for one.
var operatorWords = []string{"and", "or", "not", "between", "like", "negate"}

var trimSides = map[string]string{"LEADING": "ltrim", "TRAILING": "rtrim", "BOTH": "trim"}

// call gives every function MySQL's form for one that its grammar does not know.
func (b *bridge) call(closer string) {
	name := b.name("a function")
	function := &callee{Expr: &Expr{Kind: Call, Name: strings.ToLower(name.Text), Span: name.Span, Started: &b.started}}
	if slices.Contains(operatorWords, function.Name) || lengthWhile(name.Text, isWordPart) < len(name.Text) {
		b.fail(name.Span, fault.ErrNotFound, "unknown function %q", fault.Shorten(name.Text))
	}
	b.emitAtom(function, name.Span)
	b.emit("(", b.next().span(), endsNothing)
	b.open(name.Span, bracket{closer: closer, closing: ")", ends: endsCall, function: function})
	switch function.Name {
	case "cast", "try_cast":
		function.Kind = Cast
		b.top().ends = endsOperand
	case "extract":
		unit := b.name("a unit")
		function.Name, function.Span = strings.ToLower(unit.Text), unit.Span
		b.expect("FROM")
	case "trim":
		side := trimSides[b.upper(b.peek())]
		if side != "" && !b.is(b.ahead(1), ",", ")") {
			b.next()
			function.Name = side
			b.accept("FROM")
		}
	default:
		function.Distinct = b.accept("DISTINCT")
		if !function.Distinct && b.is(b.peek(), "ALL") && b.isPlainName(b.ahead(1)) {
			b.next()
		}
	}
}

// argumentWord translates a keyword that belongs to the syntax of a call.
func (b *bridge) argumentWord(word string) bool {
	function := b.top().function
	switch {
	case function == nil:
		return false
	case word == "AS" && function.Kind == Cast:
		b.next()
		function.Literal.Type = b.typeName()
		if !b.is(b.peek(), ")") {
			b.expected(")")
		}
	case (word == "FROM" || word == "FOR") && function.Name == "substring":
		b.emit(",", b.next().span(), endsNothing)
	case word == "FROM" && strings.HasSuffix(function.Name, "trim") && b.hasOperand():
		function.reversed = true
		b.emit(",", b.next().span(), endsNothing)
	case word == "IN" && function.Name == "position":
		b.boundary(",", b.next().span())
	case function.Name == "normalize" && b.followsComma() && b.is(b.peek(), "NFC", "NFD", "NFKC", "NFKD"):
		span := b.next().span()
		b.emitAtom(constant(textLiteral(word, span)), span)
	case word == "ORDER" && function.Kind == Call && b.top().closer == ")":
		b.orderedCall()
	default:
		return false
	}
	return true
}

func (b *bridge) followsComma() bool { return b.is(b.previous(), ",") }

// orderedCall ends a call's arguments at ORDER BY, and goes on as in a window.
func (b *bridge) orderedCall() {
	span, top := b.peek().span(), b.top()
	if !b.hasOperand() {
		b.unexpected(span)
	}
	b.emit(")", span, endsOperand)
	b.infix(levelPostfix, operator{form: orderedForm, span: span})
	b.emit("RANK ( ) OVER ( "+b.placeholder(filler{}, span), span, endsOperand)
	top.function, top.clause = nil, inWindow
}

// postfixWord translates FILTER or AT TIME ZONE.
func (b *bridge) postfixWord(word string) bool {
	first := b.peek()
	switch {
	case word == "FILTER" && b.last == endsCall && b.accept("FILTER", "("):
		b.expect("WHERE")
		b.infix(levelPostfix, operator{form: filterForm, span: first.span()})
		b.emit("(", first.span(), endsNothing)
		b.open(first.span(), bracket{closer: ")", closing: ")", ends: endsCall})
	case word == "AT" && b.hasOperand() && b.accept("AT", "TIME"):
		b.expect("ZONE")
		b.infix(levelPostfix, operator{name: "at time zone", span: b.since(first)})
	default:
		return false
	}
	return true
}

// lambdaHead is the meaning of an argument that makes the next one the body of a lambda.
type lambdaHead struct{ *Expr }

// lambda translates the parameters and the arrow of a lambda, if they come next.
func (b *bridge) lambda() bool {
	if b.top().function == nil || b.hasOperand() || !b.startsLambda() {
		return false
	}
	if !b.followsComma() && !b.is(b.previous(), "(") {
		b.unexpected(b.peek().span())
	}
	var parameters Path
	if b.is(b.peek(), "(") {
		parameters = b.columnNames()
	} else {
		parameters = Path{b.name("a parameter")}
	}
	arrow := b.next().span()
	b.boundary(b.placeholder(lambdaHead{&Expr{Kind: Lambda, Path: parameters, Span: arrow}}, arrow)+" ,", arrow)
	return true
}

func (c *cursor) startsLambda() bool {
	if !c.is(c.peek(), "(") {
		return isName(c.peek()) && c.is(c.ahead(1), "->")
	}
	at := 1
	for isName(c.ahead(at)) && c.is(c.ahead(at+1), ",") {
		at += 2
	}
	return isName(c.ahead(at)) && c.is(c.ahead(at+1), ")") && c.is(c.ahead(at+2), "->")
}
