package parse

import (
	"sort"
	"strings"

	"github.com/minisql/minisql/internal/fault"
)

// refuse fails if the next token, which is word, starts something outside our SQL.
func (b *bridge) refuse(word string) bool {
	what := b.refusedAnywhere(word)
	if what == "" && b.hasOperand() {
		what = b.refusedAfterOperand(word)
	}
	if what != "" {
		b.unsupported(b.peek().span(), what)
	}
	return what != ""
}

func (b *bridge) refusedAnywhere(word string) string {
	inRelation := b.top().clause == inFrom && !b.hasOperand()
	switch word {
	case "ROLLUP", "CUBE", "CURRENT_TIME":
		return word
	case "LOCALTIME", "LOCALTIMESTAMP":
		if b.is(b.ahead(1), "(") {
			return word
		}
	case "JSON", "UUID", "IPADDRESS":
		if !b.hasOperand() && b.ahead(1).kind == tokenString {
			return "the type " + word
		}
	case "JSON_VALUE", "JSON_QUERY", "JSON_EXISTS", "JSON_OBJECT", "JSON_ARRAY", "JSON_TABLE", "LISTAGG":
		// These have a syntax of their own, so they would not come as far as binding.
		if b.is(b.ahead(1), "(") {
			return "the function " + strings.ToLower(word)
		}
	case "INTO":
		return "SELECT INTO"
	case "->":
		return "a lambda that is no argument of a function"
	case "GROUPING":
		if b.is(b.ahead(1), "SETS") {
			return "GROUPING SETS"
		}
		return word
	case "UNNEST":
		if !inRelation {
			return "UNNEST outside FROM"
		}
	case "LATERAL":
		if inRelation && b.is(b.ahead(1), "(", "UNNEST") {
			return word
		}
	case "TABLE":
		if inRelation && b.is(b.ahead(1), "(") {
			return "a table function"
		}
	}
	return ""
}

func (b *bridge) refusedAfterOperand(word string) string {
	second, function := b.ahead(1), b.top().function
	switch {
	case word == "NATURAL":
		return "NATURAL JOIN"
	case second.kind == tokenEnd || b.is(second, ",", "FROM"):
		return "" // it is an alias
	case word == "TABLESAMPLE", word == "LATERAL", word == "ILIKE", word == "RLIKE", word == "REGEXP", word == "COLLATE":
		return word
	case word == "MATCH_RECOGNIZE" && b.is(second, "("):
		return word
	case word == "IGNORE" && b.is(second, "NULLS"):
		return "IGNORE NULLS"
	case word == "WITHIN" && b.is(second, "GROUP"):
		return "WITHIN GROUP"
	case word == "FOR" && function == nil:
		return "FOR " + b.upper(second)
	default:
		return ""
	}
}

func (c *cursor) unexpected(span fault.Span) {
	if c.err != nil {
		return
	}
	if span.Start == span.End {
		c.fail(span, fault.ErrSyntax, "the statement ends too early")
		return
	}
	word := c.text[span.Start:span.End]
	c.fail(span, fault.ErrSyntax, `syntax error at "%s"%s`, fault.Shorten(word), c.nearKeyword(span))
}

var oftenMistyped = []string{
	"FROM", "WHERE", "GROUP", "ORDER", "HAVING", "LIMIT", "DISTINCT", "BETWEEN", "LIKE",
	"JOIN", "USING", "UNION", "INTERSECT", "EXCEPT", "OVER", "PARTITION", "WINDOW",
}

// nearKeyword finds a mistyped keyword at span, or just before it, where it was taken for an alias.
func (c *cursor) nearKeyword(span fault.Span) string {
	at := sort.Search(c.tokens.count, func(i int) bool { return int(c.tokens.at(i).start) >= span.Start })
	for _, t := range []token{c.tokens.at(max(at-1, 0)), c.tokens.at(at)} {
		word := c.source(t)
		if t.kind != tokenWord || len(word) <= 3 || c.is(t, oftenMistyped...) || c.is(t, reserved...) {
			continue
		}
		if hint := fault.Suggest(word, oftenMistyped); hint != "" {
			return strings.TrimSuffix(hint, "?") + ` for "` + word + `"?`
		}
	}
	return ""
}
