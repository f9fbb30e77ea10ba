package parse

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pingcap/tidb/pkg/parser"
	"github.com/pingcap/tidb/pkg/parser/ast"
	_ "github.com/pingcap/tidb/pkg/parser/test_driver" // the parser needs a type for the number after LIMIT

	"github.com/minisql/minisql/internal/base/fault"
)

var parsers = sync.Pool{New: func() any { return parser.New() }}

// mostPooledAtoms keeps large trees out of the pool, since a parser holds on to its last one.
const mostPooledAtoms = 1000

// query reads a query that runs to the end of the statement.
func (c *cursor) query() *Select { return c.queryUpTo() }

// queryUpTo reads one that may also end before one of some signs.
func (c *cursor) queryUpTo(ends ...string) *Select {
	b := newBridge(c)
	b.top().holdsQuery = true
	b.term()
	for !b.atEnd() && (len(b.brackets) > 1 || !b.is(b.peek(), ends...)) {
		b.step()
	}
	b.endAsOf()
	if len(b.brackets) == 1 {
		b.endFrom()
	}
	query := b.parse()
	if query != nil {
		query.Source = &Source{size: len(c.text), started: c.started}
	}
	return query
}

// condition reads an expression that runs to WITH or to the end of the statement.
func (c *cursor) condition() *Condition {
	return c.expressionUpTo("an index's condition", "WITH", "GROUP", "HAVING", "ORDER", "LIMIT", "OFFSET", "FETCH")
}

// expressionUpTo reads an expression that runs to one of some words or to the end of the statement. place names it in errors.
func (c *cursor) expressionUpTo(place string, ends ...string) *Condition {
	b, start, span := newBridge(c), c.at, c.peek().span()
	b.emit("SELECT "+b.placeholder(&termHead{span: span}, span)+" WHERE", span, endsNothing)
	for !b.atEnd() && !b.endsExpression(ends) {
		b.step()
	}
	query := b.parse()
	if c.err != nil {
		return nil
	}
	query.Where.Walk(func(e *Expr) {
		if e.Query != nil || e.Over != nil {
			c.unsupported(e.Span, "a subquery or a window in "+place)
		}
	})
	return &Condition{Expr: query.Where, Text: c.restate(start, c.at)}
}

func (b *bridge) endsExpression(ends []string) bool {
	return len(b.brackets) == 1 && b.hasOperand() && b.is(b.peek(), ends...)
}

// restate returns some tokens as text without comments or parameters.
func (c *cursor) restate(from, to int) string {
	var text strings.Builder
	for at := from; at < to; at++ {
		t := c.tokens.at(at)
		if at > from && t.start > c.tokens.at(at-1).end {
			text.WriteByte(' ')
		}
		if c.is(t, "?") {
			text.WriteString(c.restateParameter(at))
		} else {
			text.WriteString(c.source(t))
		}
	}
	return text.String()
}

// parse has TiDB parse the skeleton, and converts its tree.
func (b *bridge) parse() *Select {
	if b.err != nil {
		b.preferEarlierError()
		return nil
	}
	b.pieces = append(b.pieces, slices.Concat(b.asides...)...)
	p := parsers.Get().(*parser.Parser)
	if len(b.atoms) <= mostPooledAtoms {
		defer parsers.Put(p)
	}
	defer b.releaseSkeleton()
	statements, _, err := p.ParseSQL(b.skeleton())
	if err != nil {
		b.unexpected(b.placeOfError(err.Error()))
		return nil
	}
	return newConverter(b.cursor, b.atoms, statements).queryOf(statements[0].(ast.ResultSetNode))
}

func (b *bridge) takeForSkeleton(size int) {
	b.take(size)
	b.skeletonBytes += size
}

func (b *bridge) releaseSkeleton() { b.budget.ReturnTo(b.budget.Used() - b.skeletonBytes) }

// preferEarlierError looks for a syntax error before the one at which the bridge stopped, as its likely cause.
func (b *bridge) preferEarlierError() {
	if !errors.Is(b.err, fault.ErrSyntax) {
		return
	}
	_, _, err := parser.New().ParseSQL(b.skeleton())
	if err == nil {
		return
	}
	if span := b.placeOfError(err.Error()); span.Start < b.errStart {
		b.err = nil
		b.unexpected(span)
	}
}

func (b *bridge) skeleton() string {
	var text strings.Builder
	for _, p := range b.pieces {
		text.WriteString(p.text)
		text.WriteByte(' ')
	}
	return text.String()
}

// placeOfError reads a message that quotes the rest of the skeleton or, if that is long, gives its length.
func (b *bridge) placeOfError(message string) fault.Span {
	_, quoted, _ := strings.Cut(message, `"`)
	rest, after, _ := strings.Cut(quoted, `"`)
	left := len(rest)
	if _, length, isLong := strings.Cut(after, "(total length "); isLong {
		left, _ = strconv.Atoi(strings.TrimRight(length, ") "))
	}
	span := b.peek().span()
	for i := len(b.pieces) - 1; i >= 0 && left > 1; i-- {
		span, left = b.pieces[i].span, left-len(b.pieces[i].text)-1
	}
	return span
}
