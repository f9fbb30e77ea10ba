package parse

import (
	"encoding/hex"
	"maps"
	"math"
	"slices"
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
	case second.kind == tokenString && (c.is(first, "X", "TIME") || first.kind == tokenWord && typeNames[strings.ToLower(c.source(first))] != 0):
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
	t, value, err := types.ParseLiteral(text, types.Of(typeNames[name]))
	if err != nil {
		c.failWith(quoted.span(), err)
	}
	return Literal{Type: t, Value: value}
}

// intervalUnits are in months or in milliseconds.
var intervalUnits = map[string]struct {
	kind types.Kind
	size int64
}{
	"YEAR": {types.IntervalMonth, 12}, "MONTH": {types.IntervalMonth, 1},
	"DAY": {types.IntervalDay, 86_400_000}, "HOUR": {types.IntervalDay, 3_600_000},
	"MINUTE": {types.IntervalDay, 60_000}, "SECOND": {types.IntervalDay, 1000},
}

func (c *cursor) interval() Literal {
	c.next()
	negative := c.accept("-")
	c.accept("+")
	amount := c.next()
	unit, known := intervalUnits[c.upper(c.peek())]
	if !known {
		c.expected("YEAR, MONTH, DAY, HOUR, MINUTE or SECOND")
		return Literal{}
	}
	isSeconds := c.is(c.next(), "SECOND")
	if c.is(c.peek(), "TO") {
		c.unsupported(c.peek().span(), "an interval with two units")
	}
	t := types.Of(unit.kind)
	x, written, ok := types.ParseDecimal(strings.TrimSpace(c.content(amount)))
	var n int64
	ok = ok && (written.Scale == 0 || isSeconds && written.Scale <= 3)
	if ok {
		x, ok = x.Mul(types.Wide(unit.size))
		x, _ = x.Rescale(-written.Scale)
		var fits bool
		n, fits = x.Int64()
		ok = ok && fits && t.Holds(n) && n != math.MinInt64
	}
	if !ok {
		c.fail(amount.span(), fault.ErrValue, "this is not a valid length of an interval")
	}
	if negative {
		n = -n
	}
	return Literal{Type: t, Value: types.Value{Int: n}}
}

var typeNames = map[string]types.Kind{
	"boolean": types.Boolean, "tinyint": types.TinyInt, "smallint": types.SmallInt, "int": types.Integer,
	"integer": types.Integer, "bigint": types.BigInt, "real": types.Real, "double": types.Double,
	"decimal": types.Decimal, "date": types.Date, "timestamp": types.Timestamp, "varchar": types.Varchar,
	"char": types.Char, "varbinary": types.Binary,
}

// hiveTypeNames are what Hive and Spark call some types.
var hiveTypeNames = map[string]string{"string": "varchar", "float": "real", "long": "bigint", "binary": "varbinary"}

// typeName reads the target of a cast.
func (c *cursor) typeName() *types.Type {
	first := c.peek()
	name := strings.ToLower(c.name("a type").Text)
	t := &types.Type{Kind: typeNames[name]}
	if t.Kind == types.Unknown {
		hint := fault.Suggest(name, slices.Sorted(maps.Keys(typeNames)))
		if ours, ok := hiveTypeNames[name]; ok {
			hint = `; did you mean "` + ours + `"?`
		}
		c.fail(first.span(), fault.ErrUnsupported, "a cast to %q is not supported%s", name, hint)
	}
	c.accept("PRECISION")
	var sizes []int
	if c.accept("(") {
		for more := true; more; more = c.accept(",") {
			sizes = append(sizes, c.count("a size"))
		}
		c.expect(")")
	}
	valid := len(sizes) == 0
	switch t.Kind {
	case types.Decimal:
		valid, t.Precision = len(sizes) <= 2, types.MaxPrecision
		if len(sizes) > 0 {
			t.Precision = sizes[0]
		}
		if len(sizes) > 1 {
			t.Scale = sizes[1]
		}
		valid = valid && t.Precision >= 1 && t.Precision <= types.MaxPrecision && t.Scale <= t.Precision
	case types.Timestamp:
		t.Instant = c.accept("WITH", "TIME", "ZONE")
		if !t.Instant {
			c.accept("WITHOUT", "TIME", "ZONE")
		}
	case types.Varchar:
		if len(sizes) > 0 {
			t.Length = sizes[0]
		}
		valid = valid || len(sizes) == 1 && t.Length > 0
	case types.Char:
		t.Length = 1
		if len(sizes) > 0 {
			t.Length = sizes[0]
		}
		valid = len(sizes) <= 1 && t.Length > 0 && t.Length <= 1<<16
	}
	if !valid || c.is(c.peek(), "WITH") {
		c.fail(c.since(first), fault.ErrUnsupported, "the type %s is not supported with these parameters", name)
	}
	return t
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
