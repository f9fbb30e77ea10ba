package parse

import (
	"slices"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/minisql/minisql/internal/base/fault"
)

const mostGroupingSets = 4096

// groupingSets is the meaning of an entry of GROUP BY that is ROLLUP, CUBE, GROUPING SETS or ().
type groupingSets [][]aside

// groupingEntry translates such an entry, if one comes next.
func (b *bridge) groupingEntry() bool {
	first := b.peek()
	if !b.top().isInGroupBy || b.hasOperand() || !b.is(b.previous(), "BY", ",") || !b.startsGroupingSets() {
		return false
	}
	sets := b.groupingSets(0)
	b.emit(b.placeholder(sets, first.span()), b.since(first), endsTest)
	return true
}

func (c *cursor) startsGroupingSets() bool {
	first, second := c.peek(), c.ahead(1)
	return c.is(first, "ROLLUP", "CUBE") && c.is(second, "(") || c.is(first, "GROUPING") && c.is(second, "SETS") || c.is(first, "(") && c.is(second, ")")
}

func (b *bridge) groupingSets(depth int) (sets groupingSets) {
	first := b.peek()
	switch {
	case depth > maxDepth:
		b.tooDeep(first.span(), "grouping sets")
	case !b.startsGroupingSets():
		return groupingSets{{b.aside()}}
	case b.accept("(", ")"):
		return groupingSets{nil}
	case b.accept("ROLLUP"):
		keys := b.asidesInBrackets()
		for n := len(keys); n >= 0 && len(sets) <= mostGroupingSets; n-- {
			sets = append(sets, keys[:n])
		}
	case b.accept("CUBE"):
		sets = groupingSets{nil}
		for _, key := range b.asidesInBrackets() {
			sets = crossed(b.cursor, sets, groupingSets{{key}, nil}, first.span())
		}
	default:
		b.expect("GROUPING", "SETS", "(")
		for more := true; more && b.err == nil; more = b.accept(",") {
			sets = append(sets, b.groupingSets(depth+1)...)
			b.checkGroupingSets(len(sets), first.span())
		}
		b.expect(")")
	}
	b.checkGroupingSets(len(sets), first.span())
	return sets
}

func (c *cursor) checkGroupingSets(count int, span fault.Span) {
	if count > mostGroupingSets {
		c.fail(span, fault.ErrLimit, "a query can have at most %d grouping sets", mostGroupingSets)
	}
}

// crossed returns each of some sets joined with each of some others.
func crossed[Key any](c *cursor, sets, others [][]Key, span fault.Span) (all [][]Key) {
	c.checkGroupingSets(len(sets)*len(others), span)
	for i := 0; i < len(sets) && c.err == nil; i++ {
		for _, other := range others {
			c.take(bytesPerName + 8*(len(sets[i])+len(other)))
			all = append(all, slices.Concat(sets[i], other))
		}
	}
	return all
}

// groupBy gives a query its keys. A row in brackets stands for its fields.
func (c *converter) groupBy(query *Select, items []*ast.ByItem) {
	add := func(key *Expr) (positions []int) {
		keys := []*Expr{key}
		if key.Kind == Call && key.Name == "row" {
			keys = key.Args
		}
		for _, key := range keys {
			positions = append(positions, len(query.GroupBy))
			query.GroupBy = append(query.GroupBy, key)
		}
		return positions
	}
	var inAll []int
	for _, item := range items {
		written, areSets := c.meaningOf(item.Expr).(groupingSets)
		if !areSets {
			inAll = append(inAll, add(c.keysOf([]*ast.ByItem{item}, "GROUP BY")[0])...)
			continue
		}
		known := map[aside][]int{}
		sets := make([][]int, len(written))
		for i, set := range written {
			for _, key := range set {
				if known[key] == nil {
					known[key] = add(c.exprAside(key))
				}
				sets[i] = append(sets[i], known[key]...)
			}
		}
		if query.GroupingSets != nil {
			sets = crossed(c.cursor, query.GroupingSets, sets, c.placeOf(item))
		}
		query.GroupingSets = sets
	}
	if query.GroupingSets != nil {
		query.GroupingSets = crossed(c.cursor, query.GroupingSets, [][]int{inAll}, query.Span)
	}
}
