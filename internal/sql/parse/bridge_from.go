package parse

import (
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
)

// alias is the meaning of a placeholder after an item or a relation.
type alias struct {
	name    Name
	columns []Name
	sample  *Literal // the percentage of a TABLESAMPLE
}

// joinBrackets is the meaning of the placeholder in (SELECT _ FROM relation). MySQL gives an alias only to a query.
type joinBrackets struct{}

func (b *bridge) alias() {
	a := alias{name: b.name("a name")}
	if b.top().clause == inFrom && b.is(b.peek(), "(") {
		a.columns = b.columnNames()
	}
	b.emitAtom(a, a.name.Span)
}

func (c *cursor) columnNames() (names []Name) {
	c.expect("(")
	for more := true; more; more = c.accept(",") {
		names = append(names, c.name("a column's name"))
	}
	c.expect(")")
	return names
}

// relationName translates a table, the start of UNNEST, or an alias without AS.
func (b *bridge) relationName() {
	t := b.peek()
	switch {
	case b.hasOperand() && b.is(t, "TABLESAMPLE") && b.is(b.ahead(1), "BERNOULLI", "SYSTEM"):
		b.tableSample()
	case b.hasOperand() && isName(t):
		b.alias()
	case b.hasOperand():
		b.unexpected(t.span())
	case b.queryBrackets[b.at+1] && b.accept("LATERAL"):
		b.emit("( SELECT "+b.placeholder(new(Lateral), t.span())+" FROM (", b.next().span(), endsNothing)
		b.open(t.span(), bracket{closer: ")", closing: ") )", ends: endsOperand, clause: beforeTerm, holdsQuery: true})
	case b.accept("UNNEST") || b.accept("LATERAL", "UNNEST"):
		arguments := roundBracket(inExpression)
		arguments.unnest = &Unnest{Span: t.span()}
		b.expect("(")
		b.emit("( SELECT "+b.placeholder(arguments.unnest, t.span())+" ,", t.span(), endsNothing)
		b.open(t.span(), arguments)
	default:
		table := b.table()
		if b.startsAsOf() {
			b.tableAsOf(table)
		} else {
			b.emitAtom(table, table.Span)
		}
	}
}

// tableSample gives the percentage to the relation's alias, which may be one without a name.
func (b *bridge) tableSample() {
	first := b.next()
	b.next() // both methods take each row by chance
	b.expect("(")
	percent, isLiteral := b.literal()
	if !isLiteral {
		b.expected("a percentage")
	}
	b.expect(")")
	last := &b.atoms[len(b.atoms)-1]
	if named, hasAlias := last.meaning.(alias); hasAlias && b.err == nil && b.pieces[len(b.pieces)-1].span == last.span && named.sample == nil {
		named.sample = &percent
		last.meaning = named
		return
	}
	b.emitAtom(alias{sample: &percent}, first.span())
}

func (b *bridge) relationInBrackets() {
	if b.queryBrackets[b.at] {
		b.queryInBrackets()
		return
	}
	span := b.next().span()
	b.emit("( SELECT "+b.placeholder(joinBrackets{}, span)+" FROM", span, endsNothing)
	b.open(span, roundBracket(inFrom))
}

var outerJoins = map[string]JoinKind{"LEFT": LeftJoin, "RIGHT": RightJoin, "FULL": FullJoin}

// joinWord translates the keywords of a join. Where no operand precedes them, they are names.
func (b *bridge) joinWord(word string) bool {
	if !b.hasOperand() {
		return false
	}
	switch word {
	case "JOIN", "INNER", "CROSS", "LEFT", "RIGHT", "FULL":
		b.join(word)
	case "OUTER":
		if !b.is(b.ahead(1), "JOIN") {
			return false
		}
		b.fail(b.peek().span(), fault.ErrSyntax, "OUTER JOIN needs LEFT, RIGHT or FULL before it")
	case "ON":
		b.on()
	case "USING":
		if !b.is(b.ahead(1), "(") {
			return false
		}
		b.using()
	default:
		return false
	}
	return true
}

func (b *bridge) join(word string) {
	first, top := b.peek(), b.top()
	if top.clause != inFrom && top.clause != inOn {
		b.unexpected(first.span())
	}
	b.endRelation()
	kind, isOuter := outerJoins[word]
	if word != "JOIN" {
		b.next()
	}
	if isOuter {
		b.accept("OUTER")
	}
	b.expect("JOIN")
	join := &Join{Kind: kind, Span: b.since(first)}
	if word == "CROSS" {
		top.crossJoin = join
	} else {
		top.openJoins = append(top.openJoins, join)
	}
	// TiDB rearranges other joins, but takes a LEFT JOIN as it is written.
	b.boundary("LEFT JOIN", join.Span)
	b.countJoin(join.Span)
}

func (b *bridge) commaJoin() {
	b.endFrom()
	span := b.next().span()
	b.boundary(", "+b.placeholder(&Join{Span: span}, span)+" ,", span)
	b.countJoin(span)
}

// takeOpenJoin reads ON or USING, and returns the join that it belongs to.
func (b *bridge) takeOpenJoin() *Join {
	b.endRelation()
	top := b.top()
	span := b.next().span()
	if len(top.openJoins) == 0 {
		b.unexpected(span)
		return new(Join)
	}
	last := len(top.openJoins) - 1
	join := top.openJoins[last]
	top.openJoins = top.openJoins[:last]
	return join
}

func (b *bridge) on() {
	span := b.peek().span()
	b.boundary("ON "+b.placeholder(b.takeOpenJoin(), span)+" (", span)
	b.top().clause = inOn
}

func (b *bridge) using() {
	span := b.peek().span()
	join := b.takeOpenJoin()
	join.Using = b.columnNames()
	seen := map[string]bool{}
	for _, column := range join.Using {
		key := strings.ToLower(column.Text)
		if seen[key] {
			b.fail(column.Span, fault.ErrInvalid, "the column %q is in USING twice", fault.Shorten(column.Text))
		}
		seen[key] = true
	}
	b.emitUsing(join, span)
}

func (b *bridge) emitUsing(join *Join, span fault.Span) {
	b.emit("USING ( "+b.placeholder(join, span)+" )", span, endsOperand)
}

// endRelation closes the ON or the CROSS JOIN that the next token ends.
func (b *bridge) endRelation() {
	top, span := b.top(), b.peek().span()
	switch {
	case top.clause != inFrom && top.clause != inOn:
	case !b.hasOperand():
		b.unexpected(span)
	case top.clause == inOn:
		b.emit(")", span, endsOperand)
		top.clause = inFrom
	case top.crossJoin != nil:
		b.emitUsing(top.crossJoin, span)
		top.crossJoin = nil
	}
}

// endFrom ends an entry of FROM, if the bridge is in one.
func (b *bridge) endFrom() {
	b.endRelation()
	if open := b.top().openJoins; len(open) > 0 {
		b.fail(open[len(open)-1].Span, fault.ErrSyntax, "this JOIN needs ON or USING; CROSS JOIN pairs all rows")
	}
}
