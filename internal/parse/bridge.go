package parse

import (
	"slices"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/fault"
)

// bridge writes the skeleton of a query for TiDB's parser.
//
// No text of the user's reaches that parser, so none of MySQL's rules for quotes, comments,
// numbers or reserved words can apply. A name, a literal or a function becomes the placeholder _N,
// where N is its position in atoms.
type bridge struct {
	*cursor
	pieces    []piece
	atoms     []atom
	operators []operator // in the order of the text, which is that of a walk of the tree
	frames    []frame
	operand   bool // whether the last piece ends an operand
}

// piece is a token of the skeleton, with the place in the statement that it stands for.
type piece struct {
	text string
	span fault.Span
}

// atom is what a placeholder stands for: mostly an expression, or a function still without arguments.
type atom struct {
	*Expr
	role          role
	limit, offset *Literal
}

type role uint8

const (
	roleValue role = iota
	roleFunction
	roleList
	roleNullsFirst
	roleNullsLast
	roleLimit
)

type operator struct {
	name    string
	negated bool
	span    fault.Span
	path    Path // of a field access
}

func (b *bridge) emit(text string, span fault.Span, endsOperand bool) {
	b.pieces = append(b.pieces, piece{text, span})
	b.operand = endsOperand
}

func (b *bridge) emitAtom(a atom) {
	b.emit("_"+strconv.Itoa(len(b.atoms)), a.Span, true)
	b.atoms = append(b.atoms, a)
}

func (b *bridge) emitOperator(text string, op operator) {
	b.operators = append(b.operators, op)
	b.emit(text, op.span, false)
	b.countOperator(op.span)
}

// run translates the tokens up to the end of the statement, or until stop says so outside all brackets.
func (b *bridge) run(stop func() bool) {
	b.frames = append(b.frames, frame{})
	for !b.atEnd() && (len(b.frames) > 1 || !stop()) {
		if !b.refuse() && !b.keyword() && (!b.operand || !b.afterOperand()) && !b.sign() {
			b.value()
		}
	}
}

// refused are reserved words that start something outside our SQL.
var refused = map[string]string{
	"JOIN": "JOIN", "INNER": "JOIN", "LEFT": "JOIN", "RIGHT": "JOIN", "FULL": "JOIN", "CROSS": "JOIN", "NATURAL": "JOIN",
	"UNION": "UNION", "INTERSECT": "INTERSECT", "EXCEPT": "EXCEPT", "WITH": "WITH", "VALUES": "VALUES",
	"EXISTS": "EXISTS", "UNNEST": "UNNEST", "INTO": "SELECT INTO", "ROLLUP": "ROLLUP", "CUBE": "CUBE",
	"GROUPING": "GROUPING", "CURRENT_TIMESTAMP": "CURRENT_TIMESTAMP", "CURRENT_TIME": "CURRENT_TIME",
}

func (b *bridge) refuse() bool {
	t, second := b.peek(), b.ahead(1)
	if t.kind != tokenWord {
		return false
	}
	word := strings.ToUpper(b.source(t))
	what := refused[word]
	switch {
	case what == "JOIN" && !b.operand:
		return false // left(...) and right(...), or a column of such a name
	case !b.operand && (word == "ANY" || word == "ALL" || word == "SOME") && b.is(second, "(") && b.is(b.ahead(2), "SELECT"):
		what = "a comparison with " + word
	case !b.operand || second.kind == tokenEnd || b.is(second, ",", "FROM"):
	case word == "OVER" || word == "WINDOW":
		what = "a window function (" + word + ")"
	case word == "FILTER" && b.is(second, "("), word == "TABLESAMPLE", word == "LATERAL", word == "ILIKE",
		word == "RLIKE", word == "REGEXP", word == "COLLATE":
		what = word
	case word == "AT" && b.is(second, "TIME"):
		what = "AT TIME ZONE"
	case word == "FOR" && b.top().function == nil:
		what = "FOR " + strings.ToUpper(b.source(second))
	}
	if what != "" {
		b.unsupported(t.span(), what)
	}
	return what != ""
}

// keyword translates a reserved word.
func (b *bridge) keyword() bool {
	t, top := b.peek(), b.top()
	if t.kind != tokenWord {
		return false
	}
	word := strings.ToUpper(b.source(t))
	switch {
	case word == "AS" && top.function != nil && top.function.Kind == Cast:
		b.next()
		if top.function.Literal.Type = b.typeName(); !b.is(b.peek(), ")") {
			b.expected(")")
		}
	case (word == "FROM" || word == "FOR") && top.function != nil && top.function.Name == "substring":
		b.emit(",", b.next().span(), false)
	case word == "FROM" && top.function != nil && strings.HasSuffix(top.function.Name, "trim") && b.operand:
		top.function.reversed = true
		b.emit(",", b.next().span(), false)
	case word == "AS":
		b.emit(word, b.next().span(), false)
		alias := b.name("a name")
		b.emitAtom(atom{Expr: &Expr{Kind: Column, Path: Path{alias}, Span: alias.Span}})
	case word == "AND" || word == "OR":
		b.connective(word, b.next().span())
	case word == "CASE":
		b.emitOperator(word, operator{span: b.next().span()})
		b.open(t.span(), frame{closer: "END"})
	case word == "END":
		b.close(word, word)
	case word == "NOT" && !b.operand:
		b.emitOperator(word, operator{name: "not", span: b.next().span()})
	case word == "SELECT":
		b.boundary(word, b.next().span())
		if b.is(b.peek(), "ALL") && !b.is(b.ahead(1), ",", "FROM") {
			b.next()
		}
	case b.is(t, "DISTINCT", "FROM", "WHERE", "GROUP", "ORDER", "BY", "HAVING", "WHEN", "THEN", "ELSE"):
		b.boundary(word, b.next().span())
	case !b.operand && b.is(t, "IN", "IS", "LIKE", "BETWEEN", "ESCAPE", "ON", "JOIN"):
		b.unexpected(t.span())
	default:
		return b.limitClause()
	}
	return true
}

// afterOperand translates the words and signs that can follow only an operand.
func (b *bridge) afterOperand() bool {
	t := b.peek()
	negated := b.is(b.ahead(1), "IN", "LIKE", "BETWEEN") && b.accept("NOT")
	op := func(name string) operator { return operator{name: name, negated: negated, span: b.since(t)} }
	switch {
	case b.accept("IN"):
		b.emitOperator("IN", op("in"))
		b.literalList()
	case b.accept("BETWEEN"):
		b.emitOperator("BETWEEN", op("between"))
		b.top().betweens++
	case b.accept("LIKE"):
		// MySQL's LIKE takes no operator on its right.
		b.emitOperator("=", op("like"))
	case b.accept("ESCAPE"):
		b.emitOperator("=", op("escape"))
	case b.accept("IS"):
		b.isTest(t)
	case b.is(t, "NOT", "ON"):
		b.unexpected(t.span())
	case b.is(t, "ASC", "DESC"):
		b.emit(strings.ToUpper(b.source(t)), b.next().span(), true)
	case b.accept("NULLS", "FIRST"):
		b.marker(roleNullsFirst, b.since(t))
	case b.accept("NULLS", "LAST"):
		b.marker(roleNullsLast, b.since(t))
	case b.accept("["):
		// ^ is MySQL's tightest operator.
		b.emitOperator("^", op("[]"))
		b.emit("(", t.span(), false)
		b.open(t.span(), frame{closer: "]"})
	case b.accept("."):
		field := op(".")
		field.path = b.path("a field's name")
		b.emitOperator("^", field)
		b.emitAtom(atom{Expr: &Expr{Kind: Constant, Span: field.span}})
	default:
		return false
	}
	return true
}

func (b *bridge) isTest(is token) {
	negated := b.accept("NOT")
	switch {
	case b.accept("NULL"):
		b.emitOperator("IS NULL", operator{name: "is null", negated: negated, span: b.since(is)})
		b.operand = true
	case b.accept("DISTINCT", "FROM"):
		b.emitOperator("=", operator{name: "is distinct from", negated: negated, span: b.since(is)})
	case b.is(b.peek(), "TRUE", "FALSE"):
		b.emitOperator("=", operator{name: "is distinct from", negated: !negated, span: b.since(is)})
	default:
		b.expected("NULL or DISTINCT FROM")
	}
}

// marker adds an entry to ORDER BY that says where the NULLs of the entry before it go.
func (b *bridge) marker(r role, span fault.Span) {
	b.emit(",", span, false)
	b.emitAtom(atom{Expr: &Expr{Span: span}, role: r})
	if b.is(b.peek(), "NULLS") {
		b.unexpected(b.peek().span())
	}
}

// literalList takes a list of nothing but literals as one atom, since key lists are long.
func (b *bridge) literalList() {
	start, open := b.at, b.peek()
	var list []Literal
	for more := b.accept("("); more; more = b.accept(",") {
		l, ok := b.literal()
		if !ok {
			break
		}
		if list = append(list, l); b.accept(")") {
			b.emit("(", open.span(), false)
			b.emitAtom(atom{Expr: &Expr{List: list, Span: open.span()}, role: roleList})
			b.emit(")", open.span(), true)
			return
		}
	}
	if b.err == nil {
		b.at = start
	}
}

func (b *bridge) sign() bool {
	t := b.peek()
	text := b.source(t)
	if t.kind != tokenSign || text == "?" || text == "-" && !b.operand && b.ahead(1).kind == tokenNumber {
		return false
	}
	switch {
	case text == "(":
		b.emit(text, b.next().span(), false)
		b.open(t.span(), frame{closer: ")"})
	case text == ")" || text == "]":
		b.close(text, ")")
	case text == ",":
		b.boundary(text, b.next().span())
	case text == "*" && !b.operand:
		b.emitAtom(atom{Expr: &Expr{Kind: Star, Span: b.next().span()}})
	case text == "||":
		// MySQL binds || tighter than +; its | sits where Trino's || does.
		b.emitOperator("|", operator{name: text, span: b.next().span()})
	case text == "!=":
		b.emitOperator(text, operator{name: "<>", span: b.next().span()})
	case text == "[" || text == "." || text == ";":
		b.unexpected(t.span())
	default:
		b.emitOperator(text, operator{name: text, span: b.next().span()})
	}
	return true
}

// value translates a literal, a name or the start of a call.
func (b *bridge) value() {
	t := b.peek()
	if l, ok := b.literal(); ok {
		b.emitAtom(atom{Expr: &Expr{Kind: Constant, Literal: l, Span: l.Span}})
		return
	}
	switch {
	case b.is(b.ahead(1), "(") && !b.operand:
		b.call(")")
	case b.is(t, "ARRAY") && b.is(b.ahead(1), "["):
		b.call("]")
	case b.accept("CURRENT_DATE"):
		b.emitAtom(atom{Expr: &Expr{Kind: Call, Name: "current_date", Span: t.span()}})
	default:
		e := &Expr{Kind: Column, Path: b.path("a value")}
		if b.accept(".", "*") {
			e.Kind = Star
		}
		e.Span = b.since(t)
		b.emitAtom(atom{Expr: e})
	}
}

// operatorWords name operators in the tree, so that a function of such a name would pass for one.
var operatorWords = []string{"and", "or", "not", "between", "like", "negate"}

var trimSides = map[string]string{"LEADING": "ltrim", "TRAILING": "rtrim", "BOTH": "trim"}

// call gives every function MySQL's form for one that its grammar does not know.
func (b *bridge) call(closer string) {
	name := b.name("a function")
	function := &Expr{Kind: Call, Name: strings.ToLower(name.Text), Span: name.Span}
	if slices.Contains(operatorWords, function.Name) || lengthWhile(name.Text, isWordPart) < len(name.Text) {
		b.fail(name.Span, fault.ErrNotFound, "unknown function %q", fault.Shorten(name.Text))
	}
	b.emitAtom(atom{Expr: function, role: roleFunction})
	b.emit("(", b.next().span(), false)
	b.open(name.Span, frame{closer: closer, function: function})
	switch function.Name {
	case "cast", "try_cast":
		function.Kind = Cast
	case "extract":
		unit := b.name("a unit")
		function.Name, function.Span = strings.ToLower(unit.Text), unit.Span
		b.expect("FROM")
	case "trim":
		if side := trimSides[strings.ToUpper(b.source(b.peek()))]; side != "" && !b.is(b.ahead(1), ",", ")") {
			b.next()
			function.Name = side
			b.accept("FROM")
		}
	default:
		function.Distinct = b.accept("DISTINCT")
	}
}

// limitClause reads LIMIT, OFFSET and FETCH in any order. They are not reserved, so that a column can be named offset.
func (b *bridge) limitClause() bool {
	first := b.peek()
	if !b.operand || !b.is(first, "LIMIT", "OFFSET", "FETCH") || b.is(b.ahead(1), ",", "FROM") {
		return false
	}
	clause, hasLimit := atom{role: roleLimit}, false
	for {
		switch {
		case clause.offset == nil && b.accept("OFFSET"):
			clause.offset = b.rowCount()
		case !hasLimit && b.accept("LIMIT", "ALL"):
			hasLimit = true
		case !hasLimit && b.accept("LIMIT"):
			clause.limit, hasLimit = b.rowCount(), true
		case !hasLimit && (b.accept("FETCH", "FIRST") || b.accept("FETCH", "NEXT")):
			if b.accept("ROW") || b.accept("ROWS") {
				clause.limit, hasLimit = new(Integer(1)), true
			} else {
				clause.limit, hasLimit = b.rowCount(), true
			}
			b.expect("ONLY")
		default:
			if !b.atEnd() && !b.is(b.peek(), ")") {
				if !b.refuse() {
					b.unexpected(b.peek().span())
				}
			}
			b.emit("LIMIT "+strconv.Itoa(len(b.atoms)), b.since(first), true)
			b.atoms = append(b.atoms, clause)
			return true
		}
	}
}

func (b *bridge) rowCount() *Literal {
	l, ok := b.literal()
	if !ok {
		b.expected("a number of rows")
	}
	_ = b.accept("ROWS") || b.accept("ROW")
	return &l
}

func (b *bridge) unexpected(span fault.Span) {
	if span.Start == span.End {
		b.fail(span, fault.ErrSyntax, "the statement ends too early")
		return
	}
	word := b.text[span.Start:span.End]
	b.fail(span, fault.ErrSyntax, `syntax error at "%s"%s`, fault.Shorten(word), b.nearKeyword(span))
}

// nearKeyword finds a mistyped keyword at span, or just before it, where it was taken for an alias.
func (b *bridge) nearKeyword(span fault.Span) string {
	keywords := []string{"FROM", "WHERE", "GROUP", "ORDER", "HAVING", "LIMIT", "DISTINCT", "BETWEEN", "LIKE"}
	at, _ := slices.BinarySearchFunc(b.tokens, span.Start, func(t token, start int) int { return int(t.start) - start })
	for _, t := range b.tokens[max(at-1, 0) : at+1] {
		if word := b.source(t); t.kind == tokenWord && len(word) > 3 && !b.is(t, keywords...) {
			if hint := fault.Suggest(word, keywords); hint != "" {
				return strings.TrimSuffix(hint, "?") + ` for "` + word + `"?`
			}
		}
	}
	return ""
}
