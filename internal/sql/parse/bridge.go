package parse

import (
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
)

// bridge writes the skeleton of a query for TiDB's parser.
//
// No text of the user's reaches that parser, so none of MySQL's rules for quotes, comments,
// numbers or reserved words can apply. All that the converter must know of a name, a literal, an
// operator or a clause is an atom, and the skeleton has the placeholder pN for the Nth atom.
// So the converter may visit the tree in any order. With _ for a placeholder:
//
//	a + b, -a                  a & _ & b, _ * a           (see level)
//	f(a), CASE ... END         _(a), _(CASE ... END)
//	a IN (b, c), (query)       a = _ = _(b, c), _((query))
//	f(a) OVER (w ORDER BY b)   _(a) ^ _ ^ RANK() OVER (_ ORDER BY b)
//	f(a ORDER BY b)            _(a) ^ _ ^ RANK() OVER (_ ORDER BY b)
//	f(a) FILTER (WHERE b)      _(a) ^ _ ^ (b)
//	f(a, x -> b)               _(a, _, b)
//	SELECT a, VALUES a         SELECT _, a
//	(query) EXCEPT ALL query   SELECT _ FROM (query) UNION query
//	a FULL JOIN b ON c         a LEFT JOIN b ON _(c)
//	a CROSS JOIN b, c          a LEFT JOIN b USING (_), _, c
//	(a JOIN b ...), UNNEST(a)  (SELECT _ FROM a LEFT JOIN b ...), (SELECT _, a)
//	t FOR VERSION AS OF a      (SELECT _, a)
//	QUALIFY a, ROLLUP (a)      ; SELECT a                (see aside)
//
// Few words are reserved. Any other is a keyword only where no name could stand, which the bridge
// tells from the clause that it is in and from whether an operand has just ended.
type bridge struct {
	*cursor
	pieces   []piece
	asides   [][]piece
	atoms    []atom
	brackets []bracket
	last     ending
	// lastCall is the call whose brackets were closed last.
	lastCall *callee
	// skeletonBytes are the part of the budget that is given back once the query is converted.
	skeletonBytes int

	queryBrackets map[int]bool // the positions among tokens of the brackets that hold a query
	shortChainEnd int          // the token up to which equalities are known to be too few for a list
}

// piece is a part of the skeleton, with the place in the statement that it stands for.
type piece struct {
	text string
	span fault.Span
}

// atom is what a placeholder stands for. The type of its meaning says where it may stand.
type atom struct {
	meaning any
	span    fault.Span
}

// filler is the meaning of a placeholder that only MySQL's grammar needs.
type filler struct{}

// ending is what a piece is the end of.
type ending uint8

const (
	endsNothing ending = iota
	endsOperand
	endsCall // which OVER may follow
	endsTest // IS NULL or IN (...), which no tighter operator may follow
)

func newBridge(c *cursor) *bridge {
	return &bridge{cursor: c, brackets: []bracket{{}}, queryBrackets: c.findQueryBrackets()}
}

func (b *bridge) hasOperand() bool { return b.last != endsNothing }

func (b *bridge) emit(text string, span fault.Span, end ending) {
	b.takeForSkeleton(skeletonBytesPerPiece)
	if b.err == nil {
		b.pieces = append(b.pieces, piece{text, span})
	}
	b.last = end
}

// placeholderPrefix is no underscore, after which TiDB would look for a character set, slowly.
const placeholderPrefix = "p"

func (b *bridge) placeholder(meaning any, span fault.Span) string {
	if _, isAlias := meaning.(alias); !isAlias { // which is no node in either tree
		b.take(bytesPerAtom)
		b.takeForSkeleton(skeletonBytesPerAtom)
	}
	b.atoms = append(b.atoms, atom{meaning, span})
	return placeholderPrefix + strconv.Itoa(len(b.atoms)-1)
}

func (b *bridge) emitAtom(meaning any, span fault.Span) {
	b.emit(b.placeholder(meaning, span), span, endsOperand)
}

// step translates the next token, with those that belong to it.
func (b *bridge) step() {
	t := b.peek()
	var word string
	if t.kind == tokenWord || t.kind == tokenSign {
		word = strings.ToUpper(b.source(t))
	}
	switch {
	case b.top().clause == beforeTerm:
		b.term()
	case b.top().clause == afterCommonTable:
		b.afterCommonTable()
	case b.endAsOf(), b.misplacedAsOf(), b.groupingEntry(), b.refuse(word), b.lambda(), b.argumentWord(word), b.clauseWord(word):
	case b.top().clause.isComplete() && word != ")":
		b.unexpected(t.span())
	case b.joinWord(word), b.windowWord(word), b.postfixWord(word), b.keyword(word), b.operatorWord(word), b.sign(word):
	case b.top().clause == inFrom:
		b.relationName()
	default:
		b.value()
	}
}

// reserved are the words that cannot be told from a name by what follows them.
var reserved = []string{
	"AND", "AS", "BETWEEN", "BY", "CASE", "CROSS", "DISTINCT", "ELSE", "END", "ESCAPE", "EXCEPT", "FROM", "FULL", "GROUP",
	"HAVING", "IN", "INNER", "INTERSECT", "IS", "JOIN", "LEFT", "LIKE", "NATURAL", "NOT", "ON", "OR", "ORDER", "RIGHT",
	"SELECT", "THEN", "UNION", "VALUES", "WHEN", "WHERE", "WITH",
}

func (c *cursor) isPlainName(t token) bool { return isName(t) && !c.is(t, reserved...) }

// keyword translates a word of an expression that is never a name.
func (b *bridge) keyword(word string) bool {
	t := b.peek()
	switch word {
	case "AS":
		b.emit(word, b.next().span(), endsNothing)
		b.alias()
	case "AND":
		b.and(b.next().span())
	case "OR":
		b.or(b.next().span())
		b.equalities()
	case "CASE":
		b.next()
		b.emit(b.placeholder(&callee{Expr: &Expr{Kind: Case, Span: t.span()}}, t.span())+" ( CASE", t.span(), endsNothing)
		b.open(t.span(), bracket{closer: "END", closing: "END )", ends: endsOperand})
	case "END":
		b.close(word)
	case "WHEN", "THEN", "ELSE", "BY":
		b.boundary(word, b.next().span())
	case "EXISTS":
		b.next()
		b.subquery(&callee{Expr: &Expr{Kind: Exists, Span: t.span()}}, endsOperand)
	case "SELECT", "DISTINCT", "WITH", "VALUES", "ON", "JOIN":
		b.unexpected(t.span())
	default:
		return false
	}
	return true
}

// sign translates punctuation or an operator's sign.
func (b *bridge) sign(text string) bool {
	t := b.peek()
	startsNumber := text == "-" && !b.hasOperand() && b.ahead(1).kind == tokenNumber
	if t.kind != tokenSign || text == "?" || startsNumber {
		return false
	}
	switch {
	case text == "(":
		b.openingBracket()
	case text == ")" || text == "]":
		b.close(text)
	case text == ",":
		b.boundary(text, b.next().span())
	case b.hasOperand():
		b.infixSign(text)
	case text == "*":
		b.next()
		b.emitAtom(&Expr{Kind: Star, Span: t.span(), Excluded: b.excluded()}, t.span())
	case text == "-":
		b.prefix(levelSign, "negate")
	case text == "+":
		b.prefix(levelSign, "unary plus")
	default:
		b.unexpected(t.span())
	}
	return true
}

func (b *bridge) openingBracket() {
	t := b.peek()
	switch {
	case b.hasOperand():
		b.unexpected(t.span()) // TiDB would take it for a call
	case b.top().clause == inFrom:
		b.relationInBrackets()
	case b.queryBrackets[b.at]:
		b.subquery(&callee{Expr: &Expr{Kind: Scalar, Span: t.span()}}, endsOperand)
	default:
		b.emit("(", b.next().span(), endsNothing)
		b.open(t.span(), roundBracket(inExpression))
	}
}
