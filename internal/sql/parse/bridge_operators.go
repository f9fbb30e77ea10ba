package parse

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
)

// level is a precedence of Trino's, written as a left-associative operator of MySQL's that no other level uses.
// An operator's placeholder is a term of its level's chain: between two operands, or before one.
type level string

// The levels, from the loosest to the tightest.
const (
	levelOr      level = "OR"
	levelAnd     level = "XOR"
	levelNot     level = "AND"
	levelCompare level = "="
	levelConcat  level = "|"
	levelSum     level = "&"
	levelProduct level = "+"
	levelSign    level = "*"
	levelPostfix level = "^"
)

// operatorForm is the way in which an operator takes its operands.
type operatorForm uint8

const (
	binaryForm     operatorForm = iota
	connectiveForm              // AND or OR: one call for the whole chain
	nullForm                    // IS NULL; its right operand is a filler
	inForm                      // its right operand is members
	likeForm                    // an escapeForm may come next
	escapeForm
	betweenForm // an upperBoundForm must come next
	upperBoundForm
	fieldForm // its right operand is a filler
	castForm  // likewise
	overForm  // its right operand is a window
	filterForm
	orderedForm // its right operand is a window with just an ORDER BY
)

// operator is the meaning of an operator's placeholder.
type operator struct {
	form    operatorForm
	name    string // of its Call
	negated bool
	span    fault.Span
	path    Path        // of a field
	target  *types.Type // of a cast
}

func (b *bridge) infix(at level, op operator) {
	isTighterThanTest := at != levelOr && at != levelAnd && at != levelCompare
	if !b.hasOperand() || b.last == endsTest && isTighterThanTest {
		b.unexpected(op.span)
	}
	b.emit(string(at)+" "+b.placeholder(op, op.span)+" "+string(at), op.span, endsNothing)
	b.countOperator(op.span)
}

func (b *bridge) prefix(at level, name string) {
	span := b.next().span()
	b.emit(b.placeholder(operator{name: name, span: span}, span)+" "+string(at), span, endsNothing)
	b.countOperator(span)
}

var signLevels = map[string]level{
	"=": levelCompare, "<>": levelCompare, "<": levelCompare, "<=": levelCompare, ">": levelCompare, ">=": levelCompare,
	"||": levelConcat, "->": levelConcat, "->>": levelConcat,
	"+": levelSum, "-": levelSum, "*": levelProduct, "/": levelProduct, "%": levelProduct,
}

func (b *bridge) infixSign(text string) {
	span := b.next().span()
	if text == "!=" {
		text = "<>"
	}
	at, known := signLevels[text]
	switch {
	case text == "[":
		b.infix(levelPostfix, operator{name: "[]", span: span})
		b.emit("(", span, endsNothing)
		b.open(span, bracket{closer: "]", closing: ")", ends: endsOperand})
	case text == ".":
		b.infix(levelPostfix, operator{form: fieldForm, span: span, path: b.path("a field's name")})
		b.emitAtom(filler{}, span)
	case text == "::":
		b.infix(levelPostfix, operator{form: castForm, span: span, target: b.castTarget(0)})
		b.emitAtom(filler{}, span)
	case !known:
		b.unexpected(span)
	case at == levelCompare && b.is(b.peek(), "ANY", "SOME", "ALL") && b.is(b.ahead(1), "("):
		b.quantified(text, span)
	default:
		b.infix(at, operator{name: text, span: span})
	}
}

// quantified translates the comparisons with ANY, SOME or ALL that mean IN or NOT IN.
func (b *bridge) quantified(sign string, signSpan fault.Span) {
	quantifier := b.next()
	all := b.is(quantifier, "ALL")
	isIn := sign == "=" && !all || sign == "<>" && all
	if !isIn || !b.queryBrackets[b.at] {
		b.unsupported(quantifier.span(), "a comparison with "+b.upper(quantifier))
		return
	}
	b.infix(levelCompare, operator{form: inForm, negated: all, span: fault.Span{Start: signSpan.Start, End: int(quantifier.end)}})
	b.members()
}

// operatorWord translates an operator that is a word, or a word that can follow only an operand.
func (b *bridge) operatorWord(word string) bool {
	first := b.peek()
	if word == "NOT" && !b.hasOperand() {
		b.prefix(levelNot, "not")
		return true
	}
	negated := word == "NOT" && b.is(b.ahead(1), "IN", "LIKE", "ILIKE", "BETWEEN")
	if negated {
		b.next()
		word = b.upper(b.peek())
	}
	compare := func(form operatorForm, name string) {
		b.next()
		b.infix(levelCompare, operator{form: form, name: name, negated: negated, span: b.since(first)})
	}
	switch word {
	case "IN":
		compare(inForm, "")
		b.members()
	case "BETWEEN":
		compare(betweenForm, "between")
		b.top().betweens++
	case "LIKE":
		compare(likeForm, "like")
	case "ILIKE":
		isAlias := b.ahead(1).kind == tokenEnd || b.is(b.ahead(1), ",", "FROM") || b.top().clause == inFrom
		if !negated && (!b.hasOperand() || isAlias) {
			return false
		}
		compare(likeForm, "ilike")
	case "ESCAPE":
		compare(escapeForm, "")
	case "IS":
		b.isTest()
	case "NOT":
		b.unexpected(first.span())
	default:
		return b.hasOperand() && b.orderWord(word)
	}
	return true
}

func (b *bridge) isTest() {
	is := b.next()
	if !b.hasOperand() {
		b.unexpected(is.span())
	}
	negated := b.accept("NOT")
	switch {
	case b.accept("NULL"):
		span := b.since(is)
		b.infix(levelCompare, operator{form: nullForm, name: "is null", negated: negated, span: span})
		b.emit(b.placeholder(filler{}, span), span, endsTest)
	case b.accept("DISTINCT", "FROM"):
		b.infix(levelCompare, operator{name: "is distinct from", negated: negated, span: b.since(is)})
	case b.is(b.peek(), "TRUE", "FALSE"):
		b.infix(levelCompare, operator{name: "is distinct from", negated: !negated, span: b.since(is)})
	default:
		b.expected("NULL or DISTINCT FROM")
	}
}

func (b *bridge) and(span fault.Span) {
	top := b.top()
	if top.betweens > 0 {
		top.betweens--
		b.infix(levelCompare, operator{form: upperBoundForm, span: span})
		return
	}
	b.connective(levelAnd, &top.ands, operator{form: connectiveForm, name: "and", span: span})
}

func (b *bridge) or(span fault.Span) {
	top := b.top()
	top.ands = chain{}
	b.connective(levelOr, &top.ors, operator{form: connectiveForm, name: "or", span: span})
}
