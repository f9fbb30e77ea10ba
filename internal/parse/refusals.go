package parse

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/fault"
)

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
