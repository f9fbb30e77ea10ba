package parse

import (
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
)

// literal reads a constant, if one comes next. A minus sign counts as part of a number.
func (c *cursor) literal() (Literal, bool) {
	first := c.peek()
	var l Literal
	switch second := c.ahead(1); {
	case first.kind == tokenNumber:
		l = c.number(c.source(c.next()), first.span())
	case first.kind == tokenString:
		l = Literal{Type: types.Of(types.Varchar), Value: types.Value{Text: c.content(c.next())}}
	case second.kind == tokenNumber && c.accept("-"):
		l = c.number("-"+c.source(c.next()), second.span())
	case c.is(first, "?"):
		l = c.parameter()
	case c.accept("NULL"):
		l = Literal{Type: types.Of(types.Unknown), Value: types.Value{Null: true}}
	case c.is(first, "TRUE", "FALSE"):
		l = Literal{Type: types.Of(types.Boolean), Value: types.Value{Int: types.Bool(c.is(c.next(), "TRUE"))}}
	case c.is(first, "INTERVAL") && (second.kind == tokenString || second.kind == tokenNumber || c.is(second, "-", "+") && c.ahead(2).kind == tokenString):
		l = c.interval()
	case second.kind == tokenString && (c.is(first, "X", "TIME") || first.kind == tokenWord && typeNamed(strings.ToLower(c.source(first))) != nil):
		l = c.typedLiteral()
	default:
		return l, false
	}
	l.Span = c.since(first)
	if c.err != nil {
		l.Type = types.Of(types.Unknown)
	}
	return l, true
}

func (c *cursor) number(text string, span fault.Span) Literal {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Integer(n)
	}
	if strings.ContainsAny(text, "eE") {
		f, err := strconv.ParseFloat(text, 64)
		if err != nil {
			c.fail(span, fault.ErrValue, "the number is too large for a double")
		}
		return Literal{Type: types.Of(types.Double), Value: types.Value{Float: f}}
	}
	return c.decimal(text, span)
}

// Integer returns n with the type that it has when it is written out.
func Integer(n int64) Literal {
	if t := types.Of(types.Integer); t.Holds(n) {
		return Literal{Type: t, Value: types.Value{Int: n}}
	}
	return Literal{Type: types.Of(types.BigInt), Value: types.Value{Int: n}}
}

func (c *cursor) decimal(text string, span fault.Span) Literal {
	x, t, ok := types.ParseDecimal(strings.TrimSpace(text))
	if !ok {
		c.fail(span, fault.ErrValue, "this is not a decimal of at most %d digits", types.MaxPrecision)
	}
	return Literal{Type: t, Value: types.Value{Wide: x}}
}

func (c *cursor) typedLiteral() Literal {
	prefix, quoted := c.next(), c.next()
	name, text := strings.ToLower(c.source(prefix)), c.content(quoted)
	switch name {
	case "time":
		c.unsupported(prefix.span(), "the type TIME")
		return Literal{}
	case "x":
		raw, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
		if err != nil {
			c.fail(quoted.span(), fault.ErrValue, "a binary literal needs pairs of hexadecimal digits")
		}
		return Literal{Type: types.Of(types.Binary), Value: types.Value{Text: string(raw)}}
	case "decimal":
		return c.decimal(text, quoted.span())
	case "char":
		t := &types.Type{Kind: types.Char, Length: len([]rune(text))}
		return Literal{Type: t, Value: types.Value{Text: strings.TrimRight(text, " ")}}
	}
	t, value, err := types.ParseLiteral(text, typeNamed(name))
	if err != nil {
		c.failWith(quoted.span(), err)
	}
	return Literal{Type: t, Value: value}
}

// count reads a small whole number.
func (c *cursor) count(what string) int {
	n, err := strconv.ParseInt(c.source(c.peek()), 10, 32)
	if err != nil {
		c.expected(what)
	}
	c.next()
	return int(n)
}
