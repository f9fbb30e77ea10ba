package parse

import (
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
)

// callee is the meaning of a placeholder before brackets: an expression still without what they hold.
type callee struct {
	*Expr
	reversed bool // the arguments are written last first, as in trim(characters FROM text)
}

// value translates a literal, a name or the start of a call.
func (b *bridge) value() {
	t := b.peek()
	l, isLiteral := b.literal()
	switch {
	case isLiteral:
		b.emitAtom(constant(l), l.Span)
	case b.hasOperand():
		b.alias()
	case b.is(b.ahead(1), "("):
		b.call(")")
	case b.is(t, "ARRAY") && b.is(b.ahead(1), "["):
		b.array()
	case b.acceptOneOf("CURRENT_DATE", "CURRENT_TIMESTAMP"):
		b.emitAtom(&Expr{Kind: Call, Name: strings.ToLower(b.source(t)), Span: t.span(), Started: &b.started}, t.span())
	default:
		e := &Expr{Kind: Column, Path: b.path("a value")}
		if b.accept(".", "*") {
			e.Kind = Star
		}
		e.Span = b.since(t)
		if e.Kind == Star {
			e.Excluded = b.excluded()
		}
		b.emitAtom(e, e.Span)
	}
}

func textLiteral(text string, span fault.Span) Literal {
	return Literal{Type: types.Of(types.Varchar), Value: types.Value{Text: text}, Span: span}
}

func constant(l Literal) *Expr { return &Expr{Kind: Constant, Literal: l, Span: l.Span} }

// subquery starts a query in brackets as the one argument of holder.
func (b *bridge) subquery(holder *callee, end ending) {
	span := b.peek().span()
	b.expect("(")
	b.emit(b.placeholder(holder, holder.Span)+" ( (", holder.Span, endsNothing)
	b.open(span, bracket{closer: ")", closing: ") )", ends: end, clause: beforeTerm, holdsQuery: true})
}

// members starts what follows IN. It takes a list of nothing but literals as one atom, since key lists are long.
func (b *bridge) members() {
	span := b.peek().span()
	holder := &callee{Expr: &Expr{Kind: In, Span: span}}
	if b.queryBrackets[b.at] {
		b.subquery(holder, endsTest)
		return
	}
	list := b.listBetween("(", ")", b.member)
	switch {
	case list != nil:
		b.emitList(list, span)
	case b.accept("(") && !b.is(b.peek(), ")"):
		b.emit(b.placeholder(holder, span)+" (", span, endsNothing)
		b.open(span, bracket{closer: ")", closing: ")", ends: endsTest})
	default:
		b.unexpected(b.peek().span())
	}
}
