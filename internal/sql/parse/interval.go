package parse

import (
	"math"
	"strings"
	"unicode"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/lazy"
	"github.com/minisql/minisql/internal/data/types"
)

// intervalUnit has a size in months or in milliseconds.
type intervalUnit struct {
	kind types.Kind
	size int64
}

// intervalUnitNamed takes the singular or the plural.
func intervalUnitNamed(name string) (_ intervalUnit, isKnown bool) {
	const second = 1000
	switch strings.TrimSuffix(strings.ToLower(name), "s") {
	case "year":
		return intervalUnit{types.IntervalMonth, 12}, true
	case "quarter":
		return intervalUnit{types.IntervalMonth, 3}, true
	case "month":
		return intervalUnit{types.IntervalMonth, 1}, true
	case "week":
		return intervalUnit{types.IntervalDay, 7 * types.SecondsPerDay * second}, true
	case "day":
		return intervalUnit{types.IntervalDay, types.SecondsPerDay * second}, true
	case "hour":
		return intervalUnit{types.IntervalDay, 3600 * second}, true
	case "minute", "min":
		return intervalUnit{types.IntervalDay, 60 * second}, true
	case "second", "sec":
		return intervalUnit{types.IntervalDay, second}, true
	case "millisecond":
		return intervalUnit{types.IntervalDay, 1}, true
	default:
		return intervalUnit{}, false
	}
}

// times fails for a fraction, unless that is of a second and has whole milliseconds.
func (u intervalUnit) times(amount string) (_ int64, isValid bool) {
	x, written, isNumber := types.ParseDecimal(strings.TrimSpace(amount))
	if !isNumber || written.Scale > 0 && (u.size != 1000 || written.Scale > 3) {
		return 0, false
	}
	x, isExact := x.Mul(types.Wide(u.size))
	x, _ = x.Rescale(-written.Scale)
	n, fits := x.Int64()
	return n, isExact && fits && types.Of(u.kind).Holds(n) && n != math.MinInt64
}

func (c *cursor) interval() Literal {
	c.next()
	negative := c.accept("-")
	c.accept("+")
	amount := c.next()
	var l Literal
	if strings.ContainsFunc(c.content(amount), unicode.IsLetter) && amount.kind == tokenString {
		l = c.intervalInWords(amount)
	} else {
		l = c.intervalOfUnit(amount)
	}
	if negative {
		l.Value.Int = -l.Value.Int
	}
	return l
}

func (c *cursor) intervalOfUnit(amount token) Literal {
	unit, isKnown := intervalUnitNamed(c.source(c.peek()))
	if !isKnown {
		c.expected("YEAR, MONTH, DAY, HOUR, MINUTE or SECOND")
		return Literal{}
	}
	c.next()
	if c.is(c.peek(), "TO") {
		c.unsupportedBut(c.peek().span(), "an interval with two units", "write INTERVAL '1 hour 30 minutes'")
	}
	n, isValid := unit.times(c.content(amount))
	if !isValid {
		c.fail(amount.span(), fault.ErrValue, "this is not a valid length of an interval")
	}
	return Literal{Type: types.Of(unit.kind), Value: types.Value{Int: n}}
}

var intervalPart = lazy.Regexp(`^\s*([-+]?[\d.]+)\s*([A-Za-z]+)\s*`)

// intervalInWords reads a text such as '1 hour 30 minutes'.
func (c *cursor) intervalInWords(quoted token) (l Literal) {
	var total types.Int128
	for rest := c.content(quoted); rest != "" && c.err == nil; {
		part := intervalPart().FindStringSubmatch(rest)
		if part == nil {
			part = make([]string, 3)
		}
		unit, isKnown := intervalUnitNamed(part[2])
		n, isValid := unit.times(part[1])
		total, _ = total.Add(types.Wide(n))
		sum, fits := total.Int64()
		switch {
		case !isKnown || !isValid || !fits || !types.Of(unit.kind).Holds(sum):
			c.fail(quoted.span(), fault.ErrValue, "this is not a valid length of an interval, which is like '1 hour 30 minutes'")
		case l.Type != nil && l.Type.Kind != unit.kind:
			c.unsupportedBut(quoted.span(), "one interval of both months and days or less", "add two intervals in turn")
		}
		l = Literal{Type: types.Of(unit.kind), Value: types.Value{Int: sum}}
		rest = rest[len(part[0]):]
	}
	return l
}
