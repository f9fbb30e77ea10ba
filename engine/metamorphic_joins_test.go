package engine

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/base/tuning"
)

// composer makes queries over several tables.
type composer struct {
	dice
	tables  []modelTable
	aliased int
}

// on returns dice whose conditions name the given relations.
func (c *composer) on(aliases ...string) dice {
	d := c.dice
	d.aliases = aliases
	return d
}

// from returns a query of the given depth for a FROM, and its alias.
func (c *composer) from(depth int) (modelTable, string) {
	const mostRows = 150
	t := c.query(depth)
	for len(t.rows) > mostRows {
		t = c.query(depth)
	}
	c.aliased++
	alias := fmt.Sprint("a", c.aliased)
	return t.as(alias), alias
}

func (c *composer) query(depth int) modelTable {
	if depth == 0 {
		return oneOf(c.dice, c.tables...)
	}
	depth = depth - 1 - c.IntN(2)*min(1, depth-1)
	switch c.IntN(9) {
	case 0:
		operation := oneOf(c.dice, "UNION", "INTERSECT", "EXCEPT") + oneOf(c.dice, "", " ALL")
		return c.query(depth).combined(operation, c.filtered(depth))
	case 1:
		return c.grouped(depth)
	case 2:
		return c.windowed(depth)
	case 3, 4:
		return c.withSubquery(depth)
	case 5:
		return c.filtered(depth)
	default:
		return c.joined(depth)
	}
}

// columns selects from some relations, with now and then a value that is not NULL where its column is.
func (c *composer) columns(aliases ...string) (terms []term) {
	d := c.on(aliases...)
	for _, name := range modelColumns {
		column := d.named(name)
		if c.chance(8) {
			column = coalesced(column, oneOf(d, d.named(name), constantTerm(d.valueFor(name))))
		}
		terms = append(terms, column)
	}
	return terms
}

func (c *composer) filtered(depth int) modelTable {
	t, alias := c.from(depth)
	return t.where(c.on(alias).condition(1)).selecting(c.columns(alias))
}

// link returns a condition between one relation and others: mostly an equality, and perhaps more.
func (c *composer) link(others []string, alias string) term {
	compare := func(operator string) term {
		name := oneOf(c.dice, "id", "id", "id", "s", "k", "p")
		return compared(c.on(others...).named(name), operator, c.on(alias).named(name))
	}
	link := compare("=")
	switch c.IntN(10) {
	case 0:
		return connected(link, "OR", compare("="))
	case 1, 2:
		return connected(link, "AND", compare(oneOf(c.dice, "=", "<", "<>")))
	case 3, 4:
		return connected(link, "AND", c.on(append(slices.Clone(others), alias)...).condition(1))
	default:
		return link
	}
}

func (c *composer) joined(depth int) modelTable {
	t, first := c.from(depth)
	aliases := []string{first}
	for len(aliases) == 1 || len(aliases) < 4 && len(t.rows) < 200 && c.chance(3) {
		right, alias := c.from(c.IntN(depth + 1))
		t = t.joined(oneOf(c.dice, "INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL"), right, c.link(aliases, alias))
		aliases = append(aliases, alias)
	}
	if c.chance(2) {
		t = t.where(c.on(aliases...).condition(1))
	}
	return t.selecting(c.columns(aliases...))
}

func (c *composer) numberSummary(alias string) summary {
	return summary{function: oneOf(c.dice, "count", "sum", "min", "max"), argument: c.on(alias).named(oneOf(c.dice, "id", "k"))}
}

func (c *composer) grouped(depth int) modelTable {
	t, alias := c.from(depth)
	columns := plainColumns(alias + ".")
	var keys []term
	for i, name := range modelColumns {
		switch {
		case keys == nil && name == "p" || c.chance(2):
			keys = append(keys, columns[i])
		case name == "s":
			columns[i] = summarised(summary{function: "min", argument: columns[i]})
		default:
			columns[i] = summarised(c.numberSummary(alias))
		}
	}
	return t.grouped(keys).selecting(columns)
}

func (c *composer) windowed(depth int) modelTable {
	t, alias := c.from(depth)
	columns := c.columns(alias)
	columns[2] = t.windowed(c.numberSummary(alias), c.on(alias).column(), c.on(alias).column())
	return t.selecting(columns)
}

func (c *composer) withSubquery(depth int) modelTable {
	t, outer := c.from(depth)
	inner, alias := c.from(c.IntN(depth + 1))
	condition := c.on(alias).condition(1)
	if c.chance(2) {
		condition = c.link([]string{outer}, alias)
	}
	columns := c.columns(outer)
	var test term
	switch c.IntN(4) {
	case 0:
		s := c.numberSummary(alias)
		value := inner.subquery("", s.sql(), condition, func(_ modelRow, rows []modelRow) any { return s.of(rows) })
		if c.chance(2) {
			columns[2] = value
			return t.selecting(columns)
		}
		test = compared(c.on(outer).named(oneOf(c.dice, "id", "k")), oneOf(c.dice, "=", "<", ">="), value)
	case 1:
		test = inner.subquery("EXISTS ", "*", condition, func(_ modelRow, rows []modelRow) any { return len(rows) > 0 })
	default:
		name := oneOf(c.dice, modelColumns...)
		sought, member := c.on(outer).named(name), c.on(alias).named(name)
		test = inner.subquery(sought.sql+" IN ", member.sql, condition, func(r modelRow, rows []modelRow) any {
			var list []any
			for _, row := range rows {
				list = append(list, member.value(row))
			}
			return isIn(sought.value(r), list)
		})
	}
	test = oneOf(c.dice, test, test, negated(test), negated(test), isNull(term{"(" + test.sql + ")", test.value}))
	if c.chance(2) {
		test = connected(c.on(outer).condition(0), oneOf(c.dice, "AND", "AND", "OR"), test)
	}
	return t.where(test).selecting(columns)
}

func TestQueriesOverSeveralTablesDoNotDependOnSettings(t *testing.T) {
	t.Parallel()
	var withIndexes, without, answered int64
	for seed := range uint64(rounds(8)) {
		c := &composer{dice: dice{Rand: rand.New(rand.NewPCG(seed, 11)), fileRows: []int{1, 9, 22}}}
		l := newLake(t, Config{})
		for _, name := range []string{"t", "u"} {
			rows := c.table(l, name)
			c.index(l, name)
			c.tables = append(c.tables, modelTable{"SELECT id, s, k, p FROM " + name, rows})
		}
		c.tables = append(c.tables, modelTable{"SELECT * FROM w", []modelRow{
			{"id": 17, "s": "w1", "k": 1, "p": 0}, {"id": 30, "s": "w2", "p": 2}, {"id": 30, "k": 3, "p": 7},
		}})
		const with = "WITH w (id, s, k, p) AS (VALUES (17, 'w1', 1, 0), (30, 'w2', NULL, 2), (30, NULL, 3, 7)) "
		engines := enginesOver(l)
		for range 120 {
			q := c.query(3)
			want := slices.Sorted(slices.Values(q.lines()))
			var first []string
			for turn := range 2 {
				e, ctx := engines[2*c.IntN(len(engines)/2)+turn], c.thresholds()
				got, err := collect(ctx, e.db, with+q.sql)
				if turn == 0 {
					first = got.rows
					withIndexes += got.RowGroupsRead
				} else {
					without += got.RowGroupsRead
				}
				// Even the order that SQL leaves open has to be the same.
				if err != nil || !slices.Equal(slices.Sorted(slices.Values(got.rows)), want) || !slices.Equal(got.rows, first) {
					t.Fatalf("seed %d, %d threads, NoIndex %v, %+v\n%s\n  got %.30q, %v\nfirst %.30q\n want %.30q",
						seed, e.config.Threads, e.config.NoIndex, *tuning.From(ctx), q.sql, got.rows, err, first, want)
				}
			}
			answered += int64(min(len(want), 1))
		}
	}
	if withIndexes > without*97/100 || answered < int64(rounds(400)) {
		t.Errorf("the test is too weak: %d row groups with indexes and %d without; %d answers have rows", withIndexes, without, answered)
	}
}
