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
		function.Literal.Type = b.castTarget(0)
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
	case function.Name == "listagg" && b.accept("ON", "OVERFLOW"):
		if !b.accept("ERROR") {
			b.unsupportedBut(b.peek().span(), "ON OVERFLOW TRUNCATE", "put substr around the result")
		}
	case b.hasOperand() && b.nullTreatment(function):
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
	top.call, top.function, top.clause = top.function, nil, inWindow
}

// nullTreatment reads IGNORE NULLS or RESPECT NULLS, if one comes next.
func (c *cursor) nullTreatment(function *callee) bool {
	if c.accept("IGNORE", "NULLS") {
		function.IgnoresNulls = true
		return true
	}
	return c.accept("RESPECT", "NULLS")
}

// postfixWord translates FILTER, WITHIN GROUP or AT TIME ZONE.
func (b *bridge) postfixWord(word string) bool {
	first := b.peek()
	switch {
	case word == "FILTER" && b.last == endsCall && b.accept("FILTER", "("):
		b.expect("WHERE")
		b.infix(levelPostfix, operator{form: filterForm, span: first.span()})
		b.emit("(", first.span(), endsNothing)
		b.open(first.span(), bracket{closer: ")", closing: ")", ends: endsCall, call: b.lastCall})
	case word == "WITHIN" && b.last == endsCall && b.accept("WITHIN", "GROUP"):
		b.expect("(")
		if !b.is(b.peek(), "ORDER") {
			b.expected("ORDER BY")
		}
		b.infix(levelPostfix, operator{form: orderedForm, span: first.span()})
		b.emit("RANK ( ) OVER ( "+b.placeholder(filler{}, first.span()), first.span(), endsOperand)
		b.open(first.span(), bracket{closer: ")", closing: ")", ends: endsCall, clause: inWindow, call: b.lastCall})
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

// TakesLambda reports whether a function has one among its arguments.
func TakesLambda(function string) bool {
	switch function {
	case "any_match", "all_match", "none_match", "filter", "transform", "reduce", "zip_with", "map_filter", "transform_keys", "transform_values":
		return true
	default:
		return false
	}
}

// lambda translates the parameters and the arrow of a lambda, if they come next.
func (b *bridge) lambda() bool {
	if b.top().function == nil || b.hasOperand() || !b.startsLambda() || !b.followsComma() && !b.is(b.previous(), "(") {
		return false
	}
	// Elsewhere, x -> 'key' takes a member out of JSON.
	mayBeLambda := b.followsComma() && TakesLambda(b.top().function.Name)
	if key := b.ahead(2); !mayBeLambda && isName(b.peek()) && (key.kind == tokenString || key.kind == tokenNumber || b.is(key, "?", "-")) {
		return false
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
